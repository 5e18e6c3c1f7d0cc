import {
  type Cell,
  Context,
  type ContextOptions,
  LooseCell,
  type TypeName,
} from '@russet/containers/internals';
import { corrupt, unsupported } from '../errors';
import type { StoredValue } from '../read/stored-value';
import { ArrayBuilder } from './array-builder';
import {
  type Builder,
  HashBuilder,
  ListBuilder,
  SetBuilder,
  SortedSetBuilder,
  StreamValueBuilder,
  StringBuilder,
} from './builders';

type NativeType = Exclude<TypeName, 'module'>;

const BUILDERS: Record<NativeType, new (cell: Cell, cutOff: number) => Builder> = {
  string: StringBuilder,
  hash: HashBuilder,
  list: ListBuilder,
  set: SetBuilder,
  zset: SortedSetBuilder,
  stream: StreamValueBuilder,
  array: ArrayBuilder,
};

/** Builds stored values one after another in one cell. An object that it held before is the caller's to release. */
export class ValueLoader {
  /** By `RdbType`, each made on first use. */
  private readonly builders: (Builder | undefined)[] = [];
  private coming = 0;

  /** A hash's fields with a deadline before `cutOff` are left out, even if that leaves none. */
  constructor(
    readonly cell: Cell,
    private readonly cutOff = Number.NEGATIVE_INFINITY,
  ) {}

  /** Builds a value that was read whole, or completes one whose pieces it has had. Throws `RdbError`. */
  load(value: StoredValue): void {
    const builder = this.builderOf(value);
    if (value.isEmpty) corrupt(`the ${value.typeName} is empty`);
    if (!value.isPiece) {
      // First, as asking for room may log, and so run code that uses the codecs, where the bytes may lie.
      const isCopied = builder.copy?.(value);
      this.cell.context.heap.ensureObjectRoom(0);
      if (isCopied) return;
      builder.open?.(value, value.length);
      builder.add?.(value, value.length);
    }
    builder.close?.(value);
  }

  /** For `PieceLoader`. */
  open(value: StoredValue, stated: number): void {
    this.cell.context.heap.ensureObjectRoom(0);
    this.coming = stated;
    this.builderOf(value).open?.(value, stated);
  }

  /** For `PieceLoader`. */
  add(piece: StoredValue): void {
    this.builderOf(piece).add?.(piece, this.coming);
    this.coming -= piece.length;
  }

  private builderOf(value: StoredValue): Builder {
    return this.builders[value.type] ?? this.createBuilder(value);
  }

  private createBuilder({ type, typeName, module }: StoredValue): Builder {
    if (typeName === 'module') unsupported(`values of the module type ${module?.name} are not supported`);
    this.builders[type] = new BUILDERS[typeName](this.cell, this.cutOff);
    return this.builders[type];
  }
}

/** A stored value as one that the containers can wrap and change. Throws `RdbError` for a module's value. */
export function toCell(value: StoredValue, context?: Context | ContextOptions): LooseCell {
  const cell = new LooseCell(Context.from(context));
  try {
    new ValueLoader(cell).load(value);
  } catch (error) {
    cell.release();
    throw error;
  }
  return cell;
}
