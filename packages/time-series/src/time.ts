// Timestamps go up to 2^63 - 1. They are numbers while that is exact, so only later ones pay for BigInt.

import { INT64_MAX, type Int64, narrow } from '@russet/bytes/internals';

export const END_OF_TIME = INT64_MAX;

export function plus(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= Number.MAX_SAFE_INTEGER)
    return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function minus(a: Int64, b: Int64): Int64 {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= Number.MAX_SAFE_INTEGER)
    return a - b;
  return narrow(BigInt(a) - BigInt(b));
}

export function later(a: Int64, b: Int64): Int64 {
  return a > b ? a : b;
}

export function earlier(a: Int64, b: Int64): Int64 {
  return a < b ? a : b;
}

/** Buckets of one length, of which one starts at `align`. */
export interface Grid {
  duration: Int64;
  align: Int64;
}

/** The start of the first bucket can be negative. It is reported as 0. */
export function bucketStart(time: Int64, { duration, align }: Grid): Int64 {
  const offset = minus(time, align);
  const rest =
    typeof offset === 'number' && typeof duration === 'number'
      ? offset % duration
      : narrow(BigInt(offset) % BigInt(duration));
  return minus(time, rest < 0 ? plus(rest, duration) : rest);
}
