import { type Int64, narrow } from '../int64';
import { requireWhole } from '../invariant';
import { Sds } from '../sds';
import type { BytesLike } from '../slice';
import {
  addInBitfield,
  type BitfieldType,
  bitfieldType,
  type Overflow,
  readBitfield,
  writeBitfield,
} from './bitfield';
import { byteOf, countBits, findBit, getBit, padWithZeros, setBit } from './bits';
import { type BitOperation, combineBits, combinedLength, sourcesNeeded } from './combine';

/** As in BITFIELD: `i8` is 8 bits with a sign, `u4` is 4 without. */
export type BitfieldName = `${'i' | 'u'}${number}`;

function typeNamed(name: BitfieldName): BitfieldType {
  const type = /^[iu]\d+$/.test(name) ? bitfieldType(name[0] === 'i', Number(name.slice(1))) : undefined;
  if (type === undefined) throw new RangeError(`${name} is not one of i1 to i64 and u1 to u63`);
  return type;
}

function checked(offset: number): number {
  if (!Number.isSafeInteger(offset) || offset < 0) throw new RangeError(`${offset} is not a bit offset`);
  return offset;
}

/** A string read as bits. It grows with zeros as bits are written. */
export class Bitmap {
  private readonly data: Sds;

  constructor(bytes?: BytesLike) {
    this.data = new Sds(bytes);
  }

  static combine(operation: BitOperation, ...bitmaps: Bitmap[]): Bitmap {
    const needed = sourcesNeeded(operation, bitmaps.length);
    if (needed !== undefined) throw new RangeError(`${operation} needs ${needed}`);
    const sources = bitmaps.map((bitmap) => bitmap.data);
    const result = new Bitmap();
    result.data.resize(combinedLength(sources));
    result.data.shrinkToFit();
    combineBits(operation, sources, result.data);
    return result;
  }

  /** In bits: always a multiple of 8. */
  get length(): number {
    return this.data.length * 8;
  }

  get(offset: number): number {
    return getBit(this.data, checked(offset));
  }

  set(offset: number, bit: 0 | 1 = 1): this {
    padWithZeros(this.data, byteOf(checked(offset)) + 1);
    setBit(this.data, offset, bit);
    return this;
  }

  /** The number of ones from bit `first` to bit `last`, inclusive. */
  count(first = 0, last = Infinity): number {
    last = Math.min(requireWhole(last, 'last'), this.length - 1);
    return checked(first) > last ? 0 : countBits(this.data, first, last);
  }

  /** The offset of the first such bit, or -1. */
  indexOf(bit: 0 | 1, from = 0): number {
    return checked(from) >= this.length ? -1 : findBit(this.data, bit, from, this.length - 1);
  }

  getField(type: BitfieldName, offset: number): Int64 {
    return readBitfield(this.data, checked(offset), typeNamed(type));
  }

  /** Returns the value stored, or undefined if it overflowed under `fail`. */
  setField(type: BitfieldName, offset: number, value: Int64, overflow: Overflow = 'wrap'): Int64 | undefined {
    const field = typeNamed(type);
    const fitted = addInBitfield(field, narrow(BigInt(value)), 0, overflow);
    if (fitted === undefined) return undefined;
    padWithZeros(this.data, byteOf(checked(offset) + field.width - 1) + 1);
    writeBitfield(this.data, offset, field, fitted);
    return fitted;
  }

  /** Returns the new value, or undefined if it overflowed under `fail`. */
  incrementField(
    type: BitfieldName,
    offset: number,
    by: Int64,
    overflow: Overflow = 'wrap',
  ): Int64 | undefined {
    return this.setField(type, offset, BigInt(this.getField(type, offset)) + BigInt(by), overflow);
  }

  toBytes(): Uint8Array {
    return this.data.view().slice();
  }
}
