// An index has 64 unsigned bits. It is a number up to 2^53, so that only the rare ones beyond cost a bigint.
import { type Int64, narrow } from '@russet/bytes/internals';

/** The highest, since a length must fit in 64 bits too. */
export const MAX_ARRAY_INDEX = 0xffff_ffff_ffff_fffen;

export function indexPlus(index: Int64, distance: number): Int64 {
  return typeof index === 'number' && index + distance <= Number.MAX_SAFE_INTEGER
    ? index + distance
    : narrow(BigInt(index) + BigInt(distance));
}

/** Exact while it is under 2^53. */
export function indexDistance(from: Int64, to: Int64): number {
  return typeof from === 'number' && typeof to === 'number' ? to - from : Number(BigInt(to) - BigInt(from));
}

export function indexModulo(index: Int64, size: Int64): Int64 {
  if (index < size) return index;
  return typeof index === 'number' ? index % Number(size) : narrow(index % BigInt(size));
}

export function highHalf(index: Int64): number {
  return typeof index === 'number' ? Math.floor(index / 2 ** 32) | 0 : Number(index >> 32n) | 0;
}

export function lowHalf(index: Int64): number {
  return typeof index === 'number' ? index | 0 : Number(BigInt.asIntN(32, index));
}

export function indexFromHalves(high: number, low: number): Int64 {
  if (high === 0) return low >>> 0;
  return high >>> 21 === 0 ? high * 2 ** 32 + (low >>> 0) : (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** For the friendly methods. */
export function requireIndex(index: Int64, max = MAX_ARRAY_INDEX): Int64 {
  const isWhole = typeof index === 'bigint' || Number.isSafeInteger(index);
  if (isWhole && index >= 0 && index <= max) return typeof index === 'bigint' ? narrow(index) : index;
  throw new RangeError(`An index must be a safe integer or a bigint from 0 to ${max}, not ${String(index)}`);
}
