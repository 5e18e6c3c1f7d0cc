// The contents of a value in Redis's module format, whose layout is drawn in read/module.ts.

import { type BytesLike, type Int64, narrow, Slice } from '@russet/bytes/internals';
import type { LargeValue } from '@russet/containers/internals';
import { corrupt } from './errors';
import { Input } from './read/input';
import { ItemTag, type ModuleId, packModuleId, readModuleId } from './read/module';
import { peekString, readString } from './read/string-table';
import type { Backlog, LongString, Slices } from './write/backlog';
import type { Output } from './write/output';

/** The object of a cell whose encoding is `Module`. */
export interface ModuleValue extends LargeValue {
  moduleFor(rdbVersion: number): ModuleId;
  save(output: ModuleWriter): void;
  image(): ModuleImage | undefined;
}

/** A value as it was at an instant. */
export interface ModuleImage {
  /** Writes what `save` would have, and yields after about each 32 KB of work. Commands run at those points. */
  write(output: ImageWriter): Iterable<void>;
  /** Always called, also if the writing never began or never ended. */
  close(): void;
}

export interface ImageWriter extends ModuleWriter {
  /** One `string` item. Its pieces are read during the next yield, between which commands run. */
  longString(text: LongString): void;
}

export interface ModuleWriter {
  /** That of the type, as this value is written. */
  readonly version: number;
  /** Whether the value travels alone, as for DUMP, and not in a file with the other keys. */
  readonly isDump: boolean;
  unsigned(value: Int64): void;
  signed(value: Int64): void;
  /** In four bytes. */
  float(value: number): void;
  double(value: number): void;
  string(value: BytesLike): void;
}

/** Each method throws if the next item is of another kind. Integers beyond 2^53 are bigints. */
export interface ModuleReader {
  /** That of the type that wrote the value. */
  readonly version: number;
  unsigned(): Int64;
  signed(): Int64;
  float(): number;
  double(): number;
  /** A copy. */
  string(): Slice;
  /** The same item with no copy, valid until the value has been read. */
  view(): Slice;
  /** How many bytes are left to read. No more items than half of that can follow. */
  readonly remaining: number;
}

/** Everything after the key. */
export function writeModuleValue(output: Output, value: ModuleValue, rdbVersion: number): void {
  value.save(new ItemWriter(output, value.moduleFor(rdbVersion)));
  output.length(ItemTag.End);
}

export function* writeModuleImage(output: Backlog, image: ModuleImage, module: ModuleId): Slices {
  yield* image.write(new BacklogItemWriter(output, module));
  output.length(ItemTag.End);
}

class ItemWriter<Target extends Output> implements ModuleWriter {
  readonly version: number;
  readonly isDump: boolean;

  constructor(
    private readonly output: Target,
    module: ModuleId,
  ) {
    this.version = module.version;
    this.isDump = output.isDump;
    output.length(packModuleId(module));
  }

  unsigned(integer: Int64): void {
    this.item(ItemTag.Unsigned).length(whole(integer, 0, 2 ** 64));
  }

  signed(integer: Int64): void {
    this.item(ItemTag.Signed).length(whole(integer, -(2 ** 63), 2 ** 63));
  }

  float(number: number): void {
    const view = new DataView(new ArrayBuffer(4));
    view.setFloat32(0, number, true);
    this.item(ItemTag.Float).raw(new Slice(new Uint8Array(view.buffer)));
  }

  double(number: number): void {
    this.item(ItemTag.Double).double(number);
  }

  string(text: BytesLike): void {
    this.item(ItemTag.String).string(Slice.from(text));
  }

  protected item(tag: ItemTag): Target {
    this.output.length(tag);
    return this.output;
  }
}

class BacklogItemWriter extends ItemWriter<Backlog> implements ImageWriter {
  longString(text: LongString): void {
    this.item(ItemTag.String).longString(text);
  }
}

/** Anything else would be written as another number, and found out only when the file is needed. */
function whole(value: Int64, min: number, limit: number): Int64 {
  if (typeof value === 'number' && !Number.isInteger(value))
    throw new RangeError(`${value} is not an integer`);
  if (value < min || value >= limit)
    throw new RangeError(`${value} is not from ${BigInt(min)} to ${BigInt(limit) - 1n}`);
  return Number.isSafeInteger(value) ? value : BigInt(value);
}

/** Reads the `body` of a stored value. `onSurplus` gets what was read if items are left over. Throws `RdbError`. */
export function readModuleValue<Value>(
  body: Slice,
  read: (input: ModuleReader) => Value,
  onSurplus: (value: Value) => void,
): Value {
  const input = new Input().point(body);
  const { name, version } = readModuleId(input);
  const value = read(new ItemReader(input, name, version));
  if (input.length() === ItemTag.End) return value;
  onSurplus(value);
  return corrupt(`a ${name} value has more items than its type reads`);
}

class ItemReader implements ModuleReader {
  constructor(
    private readonly input: Input,
    private readonly name: string,
    readonly version: number,
  ) {}

  get remaining(): number {
    return this.input.end - this.input.at;
  }

  /** Redis's modules write some signed numbers under the other tag. */
  unsigned(): Int64 {
    return this.item(ItemTag.Unsigned, ItemTag.Signed).unsigned();
  }

  signed(): Int64 {
    const bits = this.unsigned();
    return typeof bits === 'number' ? bits : narrow(BigInt.asIntN(64, bits));
  }

  float(): number {
    const { buffer, byteOffset } = this.input.bytes;
    return new DataView(buffer, byteOffset).getFloat32(this.item(ItemTag.Float).take(4), true);
  }

  double(): number {
    return this.item(ItemTag.Double).double();
  }

  string(): Slice {
    return readString(this.item(ItemTag.String));
  }

  view(): Slice {
    return peekString(this.item(ItemTag.String));
  }

  private item(wanted: ItemTag, alternative = wanted): Input {
    const tag = this.input.length();
    if (tag !== wanted && tag !== alternative)
      corrupt(`a ${this.name} value has ${ItemTag[tag]} where ${ItemTag[wanted]} belongs`);
    return this.input;
  }
}
