// AssemblyScript: the products of src/vectors/products.ts, 16 bytes a step. `npm run assembly` compiles it.
// Each export takes the query and `count` rows, whose addresses are listed; src/vectors/station.ts draws the memory.

const ADDRESSES = 0;
const PRODUCTS = 256;
const TOUCHED = 512;
const QUERY = 576;
const CACHE_LINE = 64;

/** WebAssembly has no prefetch. These loads go through all rows side by side, so that their cache misses overlap. */
function touch(count: i32, length: i32): void {
  let sum = 0;
  for (let at = 0; at < length; at += CACHE_LINE)
    for (let i = 0; i < count; i++) sum += load<u8>(load<i32>(i << 2, ADDRESSES) + at);
  store<i32>(TOUCHED, sum);
}

function sumOf(lanes: v128): i32 {
  return (
    i32x4.extract_lane(lanes, 0) +
    i32x4.extract_lane(lanes, 1) +
    i32x4.extract_lane(lanes, 2) +
    i32x4.extract_lane(lanes, 3)
  );
}

/** No byte is -128, so two products fit in 16 bits. */
function bytePairs(a: v128, b: v128): v128 {
  return i32x4.extadd_pairwise_i16x8_s(
    i16x8.add(i16x8.extmul_low_i8x16_s(a, b), i16x8.extmul_high_i8x16_s(a, b)),
  );
}

export function dotOfBytes(count: i32, dimensions: i32): void {
  touch(count, dimensions);
  for (let i = 0; i < count; i++) {
    const row = load<i32>(i << 2, ADDRESSES);
    let even = i32x4.splat(0);
    let odd = even;
    let at = 0;
    for (; at + 64 <= dimensions; at += 64) {
      const from = row + at;
      even = i32x4.add(even, bytePairs(v128.load(from), v128.load(at, QUERY)));
      odd = i32x4.add(odd, bytePairs(v128.load(from, 16), v128.load(at, QUERY + 16)));
      even = i32x4.add(even, bytePairs(v128.load(from, 32), v128.load(at, QUERY + 32)));
      odd = i32x4.add(odd, bytePairs(v128.load(from, 48), v128.load(at, QUERY + 48)));
    }
    for (; at < dimensions; at += 16)
      even = i32x4.add(even, bytePairs(v128.load(row + at), v128.load(at, QUERY)));
    store<f32>(i << 2, f32(sumOf(i32x4.add(even, odd))), PRODUCTS);
  }
}

export function dotOfFloats(count: i32, dimensions: i32): void {
  const length = dimensions << 2;
  touch(count, length);
  for (let i = 0; i < count; i++) {
    const row = load<i32>(i << 2, ADDRESSES);
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    let at = 0;
    for (; at + 64 <= length; at += 64) {
      const from = row + at;
      a = f32x4.add(a, f32x4.mul(v128.load(from), v128.load(at, QUERY)));
      b = f32x4.add(b, f32x4.mul(v128.load(from, 16), v128.load(at, QUERY + 16)));
      c = f32x4.add(c, f32x4.mul(v128.load(from, 32), v128.load(at, QUERY + 32)));
      d = f32x4.add(d, f32x4.mul(v128.load(from, 48), v128.load(at, QUERY + 48)));
    }
    a = f32x4.add(f32x4.add(a, c), f32x4.add(b, d));
    let sum = f32x4.extract_lane(a, 0) + f32x4.extract_lane(a, 1);
    sum += f32x4.extract_lane(a, 2) + f32x4.extract_lane(a, 3);
    for (; at < length; at += 4) sum += load<f32>(row + at) * load<f32>(at, QUERY);
    store<f32>(i << 2, sum, PRODUCTS);
  }
}

export function differingBits(count: i32, dimensions: i32): void {
  const length = (dimensions + 7) >> 3;
  touch(count, length);
  for (let i = 0; i < count; i++) {
    const row = load<i32>(i << 2, ADDRESSES);
    // A lane gains at most 16 a step, and the longest row has 512 steps.
    let differing = i16x8.splat(0);
    for (let at = 0; at < length; at += 16) {
      const bits = i8x16.popcnt(v128.xor(v128.load(row + at), v128.load(at, QUERY)));
      differing = i16x8.add(differing, i16x8.extadd_pairwise_i8x16_u(bits));
    }
    store<f32>(i << 2, f32(sumOf(i32x4.extadd_pairwise_i16x8_u(differing))), PRODUCTS);
  }
}
