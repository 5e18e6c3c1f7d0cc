import { invariant, OutOfMemoryError, Slice, writeInt32 } from '@russet/bytes/internals';
import { type Cell, Encoding, LooseCell, type ReadonlyCell } from '@russet/containers/internals';
import {
  dump,
  type ModuleId,
  type ModuleImage,
  type ModuleValue,
  type ModuleWriter,
  RdbError,
  readDump,
  readModuleValue,
  type StoredValue,
} from '@russet/rdb';
import type { TypedObject } from '../catalog/value-type';
import { HANDLE_BYTES } from '../data/key-table';
import type { ExtensionDefinition } from './definition';
import type { Host } from './host';

/** What the engine's own record of a value takes in V8. */
const OBJECT_BYTES = 72;

/** A flat value is `| a handle of 0: 4 | its type's place in FlatTypes: 1 | bytes |`. */
const FLAT_HEADER = HANDLE_BYTES + 1;
const MAX_FLAT_TYPES = 256;

/** The types of which an engine has had flat values. Those bytes never leave it. */
class FlatTypes {
  readonly definitions: ExtensionDefinition[] = [];
}

/** What a key holds for an extension: its value, and the memory that has been counted for it. */
export class ExtensionValue implements ModuleValue, TypedObject {
  /** 0 once it has been removed, and for a view of flat bytes. */
  private objectBytes = 0;
  private bufferBytes = 0;

  constructor(
    readonly definition: ExtensionDefinition,
    readonly value: unknown,
    private readonly host: Host,
    isView = false,
  ) {
    if (!isView) this.count(this.sizeBy('memory') + OBJECT_BYTES, this.sizeBy('buffers'));
  }

  /** Throws `RdbError`. */
  static load(definition: ExtensionDefinition, stored: StoredValue, host: Host): ExtensionValue {
    const { type } = definition;
    const { name, version } = type;
    const storedVersion = stored.module?.version ?? 0;
    if (storedVersion > version)
      throw new RdbError('unsupported', `a ${name} value has version ${storedVersion}, above ${version}`);
    try {
      return readModuleValue(
        stored.body,
        (input) => new ExtensionValue(definition, type.load(input, host.heap), host),
        (value) => value.release(Number.POSITIVE_INFINITY),
      );
    } catch (error) {
      if (error instanceof RdbError || error instanceof OutOfMemoryError) throw error;
      throw new RdbError('corrupt', `a ${name} value does not load: ${(error as Error).message}`);
    }
  }

  private static openerFor(host: Host): (cell: ReadonlyCell) => ExtensionValue {
    const { definitions } = host.use(FlatTypes);
    return ({ bytes, start, end }) => {
      const definition = definitions[bytes[start + HANDLE_BYTES]];
      const value = definition.type.flat?.open(new Slice(bytes, start + FLAT_HEADER, end), host.heap);
      return new ExtensionValue(definition, value, host, true);
    };
  }

  moduleFor(rdbVersion: number): ModuleId {
    const { type } = this.definition;
    return { name: type.name, version: type.versionFor?.(rdbVersion) ?? type.version };
  }

  /** After a change. */
  measure(): void {
    if (this.objectBytes > 0) this.count(this.sizeBy('memory') + OBJECT_BYTES, this.sizeBy('buffers'));
  }

  inCell(): LooseCell {
    const cell = new LooseCell(this.host.core.context);
    cell.holdObject(Encoding.Module, this);
    return cell;
  }

  /** Leaves the value in a cell: as flat bytes if it can be, after which this object is not to be used. */
  moveInto(cell: Cell): void {
    const { definition, host } = this;
    const bytes = definition.type.flat?.bytes(this.value);
    const { definitions } = host.use(FlatTypes);
    if (bytes && !definitions.includes(definition) && definitions.length < MAX_FLAT_TYPES) {
      definitions.push(definition);
      host.core.context.openFlatModule ??= ExtensionValue.openerFor(host);
    }
    const place = definitions.indexOf(definition);
    if (bytes === undefined || place < 0) {
      if (cell.object !== this) cell.holdObject(Encoding.Module, this);
      return;
    }
    cell.holdBytes(Encoding.Module, FLAT_HEADER + bytes.length);
    writeInt32(cell.bytes, cell.start, 0);
    cell.bytes[cell.start + HANDLE_BYTES] = place;
    bytes.copyTo(cell.bytes, cell.start + FLAT_HEADER);
    this.release(Number.POSITIVE_INFINITY);
  }

  place(key: Slice): void {
    this.definition.type.placed?.(this.value, key, this.host);
  }

  save(output: ModuleWriter): void {
    this.definition.type.save(this.value, output);
  }

  image(): ModuleImage | undefined {
    return this.definition.type.image?.(this.value);
  }

  saved(): StoredValue {
    return readDump(new Slice(dump(this.inCell(), { compression: false }))).value;
  }

  memoryUsage(): number {
    return this.objectBytes + this.bufferBytes + (this.definition.type.blocks?.bytes(this.value) ?? 0);
  }

  clone(): ExtensionValue {
    const { definition, host } = this;
    if (!definition.type.copy) return ExtensionValue.load(definition, this.saved(), host);
    return new ExtensionValue(definition, definition.type.copy(this.value, host.heap), host);
  }

  release(budget: number): boolean {
    const { type } = this.definition;
    if (this.objectBytes > 0) {
      this.count(0, 0);
      type.removed?.(this.value, this.host);
    }
    return type.blocks?.release(this.value, budget) ?? true;
  }

  compact(budget: number): boolean {
    const isDone = this.definition.type.blocks?.compact(this.value, budget) ?? true;
    this.measure();
    return isDone;
  }

  check(): void {
    const isCounted =
      this.sizeBy('memory') + OBJECT_BYTES === this.objectBytes &&
      this.sizeBy('buffers') === this.bufferBytes;
    invariant(isCounted, "an extension's value changes only through the write gate");
    this.definition.type.check?.(this.value);
  }

  private sizeBy(measure: 'memory' | 'buffers'): number {
    const { type } = this.definition;
    const bytes = measure === 'memory' ? type.memory(this.value) : (type.buffers?.(this.value) ?? 0);
    if (bytes >= 0 && bytes < Number.POSITIVE_INFINITY) return Math.ceil(bytes);
    throw new RangeError(`the ${measure} of a ${type.name} value cannot be ${bytes}`);
  }

  private count(objectBytes: number, bufferBytes: number): void {
    const objectGrowth = objectBytes - this.objectBytes;
    const growth = objectGrowth + bufferBytes - this.bufferBytes;
    this.objectBytes = objectBytes;
    this.bufferBytes = bufferBytes;
    this.host.heap.account(growth, objectGrowth);
  }
}
