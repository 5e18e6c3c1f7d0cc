// A sorted set of integers, all as wide as the widest that it ever held.
//
//     | width in bytes (2, 4 or 8): u32 LE | count: u32 LE | signed LE values, ascending |

import { readInt16, readInt32, readInt64, writeInt32, writeInteger } from '../byte-order';
import type { Int64 } from '../int64';
import { CorruptDataError } from '../invariant';
import type { Growable } from '../slice';

export const INTSET_HEADER_SIZE = 8;

export interface IntsetDescription {
  size: number;
  /** Bytes for each value. */
  width: number;
  count: number;
  /** In decimal, since JSON has no 64-bit integers. */
  values: string[];
}

function widthFor(value: Int64): number {
  if (typeof value !== 'number' || (value | 0) !== value) return 8;
  return (value << 16) >> 16 === value ? 2 : 4;
}

function valueAt(bytes: Uint8Array, start: number, width: number, index: number): Int64 {
  const at = start + INTSET_HEADER_SIZE + index * width;
  if (width === 2) return readInt16(bytes, at);
  return width === 4 ? readInt32(bytes, at) : readInt64(bytes, at);
}

function reshape(target: Growable, width: number, count: number): void {
  target.resize(INTSET_HEADER_SIZE + width * count);
  writeInt32(target.bytes, target.start, width);
  writeInt32(target.bytes, target.start + 4, count);
}

/** Makes `target` an empty intset. */
export function intsetInit(target: Growable): void {
  reshape(target, 2, 0);
}

export function intsetCount(bytes: Uint8Array, start: number): number {
  return readInt32(bytes, start + 4);
}

export function intsetGet(bytes: Uint8Array, start: number, index: number): Int64 {
  return valueAt(bytes, start, bytes[start], index);
}

/** The index of `value`, or the complement (`~`) of the index that it would get. */
export function intsetFind(bytes: Uint8Array, start: number, value: Int64): number {
  const width = bytes[start];
  let low = 0;
  let high = intsetCount(bytes, start);
  while (low < high) {
    const middle = (low + high) >> 1;
    const found = valueAt(bytes, start, width, middle);
    if (found === value) return middle;
    if (found < value) low = middle + 1;
    else high = middle;
  }
  return ~low;
}

/** Returns whether the value is new. */
export function intsetAdd(target: Growable, value: Int64): boolean {
  const index = ~intsetFind(target.bytes, target.start, value);
  if (index < 0) return false;
  const oldWidth = target.bytes[target.start];
  const count = intsetCount(target.bytes, target.start);
  const width = Math.max(oldWidth, widthFor(value));
  reshape(target, width, count + 1);
  const { bytes, start, end } = target;
  const first = start + INTSET_HEADER_SIZE;
  if (width > oldWidth) {
    // From the back, so that nothing is overwritten before it is read.
    for (let i = count - 1; i >= 0; i--) {
      writeInteger(bytes, first + i * width, width, valueAt(bytes, start, oldWidth, i));
    }
  }
  const at = first + index * width;
  if (index < count) bytes.copyWithin(at + width, at, end - width);
  writeInteger(bytes, at, width, value);
  return true;
}

function intsetDeleteAt(target: Growable, index: number): void {
  const { bytes, start, end } = target;
  const width = bytes[start];
  const at = start + INTSET_HEADER_SIZE + index * width;
  bytes.copyWithin(at, at + width, end);
  reshape(target, width, intsetCount(bytes, start) - 1);
}

/** Returns whether the value was there. */
export function intsetDelete(target: Growable, value: Int64): boolean {
  const index = intsetFind(target.bytes, target.start, value);
  if (index >= 0) intsetDeleteAt(target, index);
  return index >= 0;
}

/** Checks untrusted bytes, and returns them. */
export function validateIntset(bytes: Uint8Array): Uint8Array {
  const width = readInt32(bytes, 0);
  const count = intsetCount(bytes, 0) >>> 0;
  if (width !== 2 && width !== 4 && width !== 8) throw new CorruptDataError('Invalid intset: unknown width');
  if (bytes.length !== INTSET_HEADER_SIZE + width * count) {
    throw new CorruptDataError('Invalid intset: its header gives another size');
  }
  for (let i = 1; i < count; i++) {
    if (valueAt(bytes, 0, width, i - 1) >= valueAt(bytes, 0, width, i)) {
      throw new CorruptDataError('Invalid intset: its values do not ascend');
    }
  }
  return bytes;
}

/** The layout as plain data, with at most `limit` values. */
export function describeIntset(bytes: Uint8Array, start = 0, limit = Infinity): IntsetDescription {
  const width = bytes[start];
  const count = intsetCount(bytes, start);
  const values = Array.from({ length: Math.min(count, limit) }, (_, i) => String(intsetGet(bytes, start, i)));
  return { size: INTSET_HEADER_SIZE + width * count, width, count, values };
}
