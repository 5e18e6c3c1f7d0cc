import { invariant, OutOfMemoryError, Slice } from '@russet/bytes/internals';
import { type Context, Encoding, LooseCell } from '@russet/containers/internals';
import {
  dump,
  type ModuleId,
  type ModuleValue,
  type ModuleWriter,
  RdbError,
  readDump,
  readModuleValue,
  type StoredValue,
} from '@russet/rdb';
import type { TypeDefinition, TypedObject, ValueDigest } from '../catalog/value-type';
import type { ReadonlyEntry } from '../data/entry';
import type { Core } from '../runtime/core';
import type { ExtensionType } from './interface';

/** What the engine's own record of a value takes in V8. */
const OBJECT_BYTES = 64;

/** An extension's type, as the engine knows types. */
export class ExtensionDefinition implements TypeDefinition {
  readonly name: string;
  readonly encodings = [Encoding.Module];
  readonly code = 5;

  constructor(readonly type: ExtensionType<unknown, unknown>) {
    const { name, version } = type;
    if (!/^[\w-]{9}$/.test(name))
      throw new TypeError(
        `The name of a type must be nine of A-Z, a-z, 0-9, - and _, which '${name}' is not`,
      );
    if (!(Number.isInteger(version) && version >= 0 && version < 1024))
      throw new RangeError(`The version of the type ${name} must be from 0 to 1023`);
    this.name = name;
  }

  encodingName(entry: ReadonlyEntry): string {
    return this.type.encoding?.(heldBy(entry).value) ?? 'raw';
  }

  digest(entry: ReadonlyEntry, digest: ValueDigest): void {
    if (this.type.digest === undefined) digest.add(heldBy(entry).saved().body);
    else this.type.digest(heldBy(entry).value, digest);
  }

  describe(entry: ReadonlyEntry): object {
    return this.type.describe?.(heldBy(entry).value) ?? {};
  }

  load(stored: StoredValue, { context }: Pick<Core, 'context'>): ExtensionValue {
    const { name, version } = this.type;
    const storedVersion = stored.module?.version ?? 0;
    if (storedVersion > version)
      throw new RdbError('unsupported', `a ${name} value has version ${storedVersion}, above ${version}`);
    try {
      return readModuleValue(
        stored.body,
        (input) => new ExtensionValue(this, this.type.load(input, context.heap), context),
        (value) => value.release(Number.POSITIVE_INFINITY),
      );
    } catch (error) {
      if (error instanceof RdbError || error instanceof OutOfMemoryError) throw error;
      throw new RdbError('corrupt', `a ${name} value does not load: ${(error as Error).message}`);
    }
  }
}

function heldBy({ object }: ReadonlyEntry): ExtensionValue {
  return object as ExtensionValue;
}

/** What a key holds for an extension: its value, and the memory that has been counted for it. */
export class ExtensionValue implements ModuleValue, TypedObject {
  private countedBytes = 0;

  constructor(
    readonly definition: ExtensionDefinition,
    readonly value: unknown,
    private readonly context: Context,
  ) {
    this.measure();
  }

  get module(): ModuleId {
    return this.definition.type;
  }

  /** After a change. */
  measure(): void {
    const bytes = this.definition.type.memory(this.value);
    if (!(bytes >= 0 && bytes < Number.POSITIVE_INFINITY))
      throw new RangeError(`the memory of a ${this.definition.name} value cannot be ${bytes}`);
    this.count(Math.ceil(bytes) + OBJECT_BYTES);
  }

  inCell(): LooseCell {
    const cell = new LooseCell(this.context);
    cell.holdObject(Encoding.Module, this);
    return cell;
  }

  save(output: ModuleWriter): void {
    this.definition.type.save(this.value, output);
  }

  saved(): StoredValue {
    return readDump(new Slice(dump(this.inCell(), { compression: false }))).value;
  }

  memoryUsage(): number {
    return this.countedBytes + (this.definition.type.blocks?.bytes(this.value) ?? 0);
  }

  clone(): ExtensionValue {
    const { definition, context } = this;
    if (definition.type.copy === undefined) return definition.load(this.saved(), { context });
    return new ExtensionValue(definition, definition.type.copy(this.value, context.heap), context);
  }

  release(budget: number): boolean {
    this.count(0);
    return this.definition.type.blocks?.release(this.value, budget) ?? true;
  }

  compact(budget: number): boolean {
    return this.definition.type.blocks?.compact(this.value, budget) ?? true;
  }

  check(): void {
    const bytes = Math.ceil(this.definition.type.memory(this.value)) + OBJECT_BYTES;
    invariant(bytes === this.countedBytes, "an extension's value changes only through the write gate");
  }

  private count(bytes: number): void {
    const growth = bytes - this.countedBytes;
    this.context.heap.account(growth, growth);
    this.countedBytes = bytes;
  }
}
