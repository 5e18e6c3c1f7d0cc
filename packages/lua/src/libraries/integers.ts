import { INT64_MIN, type Int64 } from '@russet/bytes/internals';

/** C's `(long long)value` on x86-64, where anything out of range becomes the lowest integer. */
export function toInt64(value: number): Int64 {
  const whole = Math.trunc(value) + 0;
  if (Number.isSafeInteger(whole)) return whole;
  return Math.abs(whole) < 2 ** 63 ? BigInt(whole) : INT64_MIN;
}

/** C's `(unsigned long long)value` on x86-64. */
export function toUint64(value: number): bigint {
  if (value >= 2 ** 64) return 0n;
  return value >= 2 ** 63 ? BigInt(value) : BigInt.asUintN(64, BigInt(toInt64(value)));
}
