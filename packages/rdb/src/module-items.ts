// The contents of a value in Redis's module format, whose layout is drawn in read/module.ts.

import { type BytesLike, type Int64, narrow, Slice } from '@russet/bytes/internals';
import type { LargeValue } from '@russet/containers/internals';
import { corrupt } from './errors';
import { Input } from './read/input';
import { ItemTag, type ModuleId, packModuleId, readModuleId } from './read/module';
import { readString } from './read/string-table';
import type { Output } from './write/output';

/** The object of a cell whose encoding is `Module`. */
export interface ModuleValue extends LargeValue {
  readonly module: ModuleId;
  save(output: ModuleWriter): void;
}

export interface ModuleWriter {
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
}

/** Everything after the key. */
export function writeModuleValue(output: Output, value: Pick<ModuleValue, 'module' | 'save'>): void {
  const item = (tag: ItemTag) => {
    output.length(tag);
    return output;
  };
  output.length(packModuleId(value.module));
  value.save({
    unsigned: (integer) => item(ItemTag.Unsigned).length(whole(integer, 0n, 2n ** 64n)),
    signed: (integer) => item(ItemTag.Signed).length(whole(integer, -(2n ** 63n), 2n ** 63n)),
    float(number) {
      const view = new DataView(new ArrayBuffer(4));
      view.setFloat32(0, number, true);
      item(ItemTag.Float).raw(new Slice(new Uint8Array(view.buffer)));
    },
    double: (number) => item(ItemTag.Double).double(number),
    string: (text) => item(ItemTag.String).string(Slice.from(text)),
  });
  item(ItemTag.End);
}

/** Anything else would be written as another number, and found out only when the file is needed. */
function whole(value: Int64, min: bigint, limit: bigint): Int64 {
  if (typeof value === 'number' && !Number.isInteger(value))
    throw new RangeError(`${value} is not an integer`);
  if (value < min || value >= limit) throw new RangeError(`${value} is not from ${min} to ${limit - 1n}`);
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
  const item = (...tags: ItemTag[]) => {
    const tag = input.length();
    if (!tags.includes(tag)) corrupt(`a ${name} value has ${ItemTag[tag]} where ${ItemTag[tags[0]]} belongs`);
    return input;
  };
  // Redis's modules write some signed numbers under the other tag.
  const integer = () => item(ItemTag.Unsigned, ItemTag.Signed).unsigned();
  const value = read({
    version,
    unsigned: integer,
    signed() {
      const bits = integer();
      return typeof bits === 'number' ? bits : narrow(BigInt.asIntN(64, bits));
    },
    float: () =>
      new DataView(body.bytes.buffer, body.bytes.byteOffset).getFloat32(item(ItemTag.Float).take(4), true),
    double: () => item(ItemTag.Double).double(),
    string: () => readString(item(ItemTag.String)),
  });
  if (input.length() === ItemTag.End) return value;
  onSurplus(value);
  return corrupt(`a ${name} value has more items than its type reads`);
}
