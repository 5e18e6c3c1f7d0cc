// AssemblyScript: the loops of src/bits/kernels.ts, 16 bytes a step. `npm run assembly` compiles it.

export { compress, crc, expand, fillCrcTable } from './codecs';
export { vouch } from './listpack';

const CHUNK_BYTES = 8192;
const OPERAND = 0;
const RESULT = CHUNK_BYTES;
const REPEATED = 2 * CHUNK_BYTES;

export function and(length: i32): void {
  for (let at = 0; at < length; at += 16)
    v128.store(at, v128.and(v128.load(at, RESULT), v128.load(at, OPERAND)), RESULT);
}

export function or(length: i32): void {
  for (let at = 0; at < length; at += 16)
    v128.store(at, v128.or(v128.load(at, RESULT), v128.load(at, OPERAND)), RESULT);
}

export function xor(length: i32): void {
  for (let at = 0; at < length; at += 16)
    v128.store(at, v128.xor(v128.load(at, RESULT), v128.load(at, OPERAND)), RESULT);
}

export function invert(length: i32): void {
  for (let at = 0; at < length; at += 16) v128.store(at, v128.not(v128.load(at, RESULT)), RESULT);
}

export function onlyOnce(length: i32): void {
  for (let at = 0; at < length; at += 16) {
    const result = v128.load(at, RESULT);
    const operand = v128.load(at, OPERAND);
    const repeated = v128.or(v128.load(at, REPEATED), v128.and(result, operand));
    v128.store(at, repeated, REPEATED);
    v128.store(at, v128.andnot(v128.or(result, operand), repeated), RESULT);
  }
}

export function count(length: i32): i32 {
  // A lane gains at most 32 a step, so a whole chunk cannot overflow it.
  let counts = i16x8.splat(0);
  for (let at = 0; at < length; at += 32) {
    const both = i8x16.add(i8x16.popcnt(v128.load(at, OPERAND)), i8x16.popcnt(v128.load(at, OPERAND + 16)));
    counts = i16x8.add(counts, i16x8.extadd_pairwise_i8x16_u(both));
  }
  const sums = i32x4.extadd_pairwise_i16x8_u(counts);
  return (
    i32x4.extract_lane(sums, 0) +
    i32x4.extract_lane(sums, 1) +
    i32x4.extract_lane(sums, 2) +
    i32x4.extract_lane(sums, 3)
  );
}

export function skip(length: i32, filler: i32): i32 {
  const fillers = i32x4.splat(filler);
  let at = 0;
  for (; at < length; at += 32) {
    const first = v128.xor(v128.load(at, OPERAND), fillers);
    if (v128.any_true(v128.or(first, v128.xor(v128.load(at, OPERAND + 16), fillers)))) break;
  }
  return at;
}
