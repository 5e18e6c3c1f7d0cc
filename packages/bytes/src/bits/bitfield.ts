// An integer of 1 to 64 bits at any bit offset, highest bit first.

import { type Int64, narrow } from '../int64';
import { type ByteRange, byteOf } from './bits';

export interface BitfieldType {
  readonly signed: boolean;
  readonly width: number;
  readonly min: Int64;
  readonly max: Int64;
}

export type Overflow = 'wrap' | 'sat' | 'fail';

/** Wider fields are handled as two parts. */
const PART = 32;
const PART_RANGE = 2 ** PART;

const types = new Array<BitfieldType | undefined>(127);

function newType(signed: boolean, width: number): BitfieldType {
  const bound = 1n << BigInt(signed ? width - 1 : width);
  return { signed, width, min: signed ? narrow(-bound) : 0, max: narrow(bound - 1n) };
}

/** There are i1 to i64 and u1 to u63. */
export function bitfieldType(signed: boolean, width: number): BitfieldType | undefined {
  if (width < 1 || width > (signed ? 64 : 63)) return undefined;
  const index = signed ? width - 1 : width + 63;
  types[index] ??= newType(signed, width);
  return types[index];
}

/** Up to 32 bits, unsigned. */
function readPart({ bytes, start, end }: ByteRange, offset: number, width: number): number {
  let value = 0;
  for (let at = start + byteOf(offset), skipped = offset & 7; width > 0; at++, skipped = 0) {
    const taken = Math.min(width, 8 - skipped);
    const byte = at < end ? bytes[at] : 0;
    value = (value << taken) | ((byte & (0xff >> skipped)) >> (8 - skipped - taken));
    width -= taken;
  }
  return value >>> 0;
}

function writePart({ bytes, start }: ByteRange, offset: number, width: number, value: number): void {
  for (let at = start + byteOf(offset), skipped = offset & 7; width > 0; at++, skipped = 0) {
    const taken = Math.min(width, 8 - skipped);
    const shift = 8 - skipped - taken;
    const mask = ((1 << taken) - 1) << shift;
    width -= taken;
    bytes[at] = (bytes[at] & ~mask) | (((value >> width) << shift) & mask);
  }
}

/** Bits past the end are 0. */
export function readBitfield(source: ByteRange, offset: number, { signed, width }: BitfieldType): Int64 {
  const highWidth = width > PART ? width - PART : width;
  let high = readPart(source, offset, highWidth);
  if (signed) high = (high << (PART - highWidth)) >> (PART - highWidth);
  if (width <= PART) return high;
  const low = readPart(source, offset + highWidth, PART);
  const value = high * PART_RANGE + low;
  return Number.isSafeInteger(value) ? value : (BigInt(high) << 32n) + BigInt(low);
}

/** The field must lie within `target`, and the value within its type. */
export function writeBitfield(
  target: ByteRange,
  offset: number,
  { width }: BitfieldType,
  value: Int64,
): void {
  const small = typeof value === 'number';
  const highWidth = Math.max(0, width - PART);
  writePart(target, offset, highWidth, small ? Math.floor(value / PART_RANGE) : Number(value >> 32n));
  writePart(
    target,
    offset + highWidth,
    width - highWidth,
    small ? value : Number(BigInt.asIntN(PART, value)),
  );
}

/** The sum, brought into the range of `type`; undefined if it is outside and `overflow` is `fail`. */
export function addInBitfield(type: BitfieldType, a: Int64, b: Int64, overflow: Overflow): Int64 | undefined {
  const small = typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b);
  const sum = small ? a + b : narrow(BigInt(a) + BigInt(b));
  if (sum >= type.min && sum <= type.max) return sum;
  if (overflow === 'fail') return undefined;
  if (overflow === 'sat') return sum < type.min ? type.min : type.max;
  return narrow((type.signed ? BigInt.asIntN : BigInt.asUintN)(type.width, BigInt(sum)));
}
