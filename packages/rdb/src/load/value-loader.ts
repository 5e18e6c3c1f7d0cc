import {
  type Cell,
  Context,
  type ContextOptions,
  LooseCell,
  type TypeName,
} from '@russet/containers/internals';
import { corrupt, unsupported } from '../errors';
import type { StoredValue } from '../read/stored-value';
import {
  type Builder,
  HashBuilder,
  ListBuilder,
  SetBuilder,
  SortedSetBuilder,
  StreamValueBuilder,
  StringBuilder,
} from './builders';

const BUILDERS: Record<TypeName, new (cell: Cell, cutOff: number) => Builder> = {
  string: StringBuilder,
  hash: HashBuilder,
  list: ListBuilder,
  set: SetBuilder,
  zset: SortedSetBuilder,
  stream: StreamValueBuilder,
};

/** Builds stored values one after another in one cell. An object that it held before is the caller's to release. */
export class ValueLoader {
  private readonly builders: Partial<Record<TypeName, Builder>> = {};
  /** That of the latest value, which the next is likely to need too. */
  private typeName: TypeName = 'string';
  private builder: Builder;
  private coming = 0;

  /** A hash's fields with a deadline before `cutOff` are left out, even if that leaves none. */
  constructor(
    readonly cell: Cell,
    private readonly cutOff = Number.NEGATIVE_INFINITY,
  ) {
    this.builder = this.builderOf(this.typeName);
  }

  /** Builds a value that was read whole, or completes one whose pieces it has had. Throws `RdbError`. */
  load(value: StoredValue): void {
    if (value.isEmpty && !value.isOpaque) corrupt(`the ${value.typeName} is empty`);
    if (!value.isPiece) {
      this.open(value, value.length);
      this.add(value);
    }
    this.builder.close(value);
  }

  /** For `PieceLoader`. */
  open(value: StoredValue, stated: number): void {
    const { typeName } = value;
    if (typeName === 'module')
      unsupported(`values of the module type ${value.module?.name} are not supported`);
    if (typeName === 'array') unsupported('values of the array type are not supported');
    if (typeName !== this.typeName) this.builder = this.builderOf(typeName);
    this.typeName = typeName;
    this.coming = stated;
    this.cell.context.heap.ensureObjectRoom(0);
    this.builder.open(value, stated);
  }

  /** For `PieceLoader`. */
  add(piece: StoredValue): void {
    this.builder.add(piece, this.coming);
    this.coming -= piece.length;
  }

  private builderOf(typeName: TypeName): Builder {
    this.builders[typeName] ??= new BUILDERS[typeName](this.cell, this.cutOff);
    return this.builders[typeName];
  }
}

/** A stored value as one that the containers can wrap and change. Throws `RdbError` for an array or a module's value. */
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
