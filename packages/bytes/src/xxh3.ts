// XXH3 with seed 0 and the default secret: Redis uses 64 bits for DIGEST and 128 for IDMPAUTO. The stripes
// of a long input are summed in 32-bit halves; the few steps that every input ends with use BigInt.

import { readInt32 } from './byte-order';
import { multiplyHigh, productHigh } from './halves';
import type { Slice } from './slice';

const SECRET = Uint8Array.from(
  [
    'b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671f',
    'cb79e64eccc0e578825ad07dccff7221b8084674f743248ee03590e6813a264c',
    '3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8',
    'a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364',
    'eac5ac8334d3ebc3c581a0fffa1363eb170ddd51b7f0da49d316552629d4689e',
    '2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e',
  ].flatMap((row) => row.match(/../g) ?? []),
  (hex) => Number.parseInt(hex, 16),
);

const PRIME32_1 = 0x9e3779b1;
const PRIME32_2 = 0x85ebca77n;
const PRIME64_1 = 0x9e3779b185ebca87n;
const PRIME64_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME64_3 = 0x165667b19e3779f9n;
const PRIME64_4 = 0x85ebca77c2b2ae63n;
const MIX_1 = 0x165667919e3779f9n;
const MIX_2 = 0x9fb21c651e98df25n;
const INITIAL_LANES = [
  0xc2b2ae3dn,
  PRIME64_1,
  PRIME64_2,
  PRIME64_3,
  PRIME64_4,
  PRIME32_2,
  0x27d4eb2f165667c5n,
  BigInt(PRIME32_1),
];

const STRIPE = 64;
const STRIPES_PER_BLOCK = 16;

/** Eight 64-bit accumulators, each as its low half and then its high half. */
const lanes = new Uint32Array(16);

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const xorShift = (value: bigint, bits: bigint): bigint => value ^ (value >> bits);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (value >> (64n - bits));
const read32 = (bytes: Uint8Array, at: number): bigint => BigInt(readInt32(bytes, at) >>> 0);
const read64 = (bytes: Uint8Array, at: number): bigint => read32(bytes, at) | (read32(bytes, at + 4) << 32n);

function swapBytes(value: bigint): bigint {
  let swapped = 0n;
  for (let shift = 0n; shift < 64n; shift += 8n) swapped = (swapped << 8n) | ((value >> shift) & 0xffn);
  return swapped;
}

function foldedProduct(a: bigint, b: bigint): bigint {
  return wrap(xorShift(a * b, 64n));
}

function avalanche(sum: bigint): bigint {
  return xorShift(wrap(xorShift(wrap(sum), 37n) * MIX_1), 32n);
}

function avalancheTiny(value: bigint): bigint {
  return xorShift(wrap(xorShift(wrap(xorShift(value, 33n) * PRIME64_2), 29n) * PRIME64_3), 32n);
}

function packTiny({ bytes, start, end, length }: Slice): bigint {
  const packed = (bytes[start + (length >> 1)] << 24) | (bytes[start] << 16) | (length << 8) | bytes[end - 1];
  return BigInt(packed >>> 0);
}

function upTo3(input: Slice): bigint {
  if (input.length === 0) return avalancheTiny(read64(SECRET, 56) ^ read64(SECRET, 64));
  return avalancheTiny(packTiny(input) ^ read32(SECRET, 0) ^ read32(SECRET, 4));
}

function upTo8({ bytes, start, end, length }: Slice): bigint {
  let hash =
    ((read32(bytes, start) << 32n) | read32(bytes, end - 4)) ^ read64(SECRET, 8) ^ read64(SECRET, 16);
  hash = wrap((hash ^ rotate(hash, 49n) ^ rotate(hash, 24n)) * MIX_2);
  return xorShift(wrap((hash ^ ((hash >> 35n) + BigInt(length))) * MIX_2), 28n);
}

function upTo16({ bytes, start, end, length }: Slice): bigint {
  const low = read64(bytes, start) ^ read64(SECRET, 24) ^ read64(SECRET, 32);
  const high = read64(bytes, end - 8) ^ read64(SECRET, 40) ^ read64(SECRET, 48);
  return avalanche(BigInt(length) + swapBytes(low) + high + foldedProduct(low, high));
}

function mix16(bytes: Uint8Array, at: number, key: number): bigint {
  return foldedProduct(
    read64(bytes, at) ^ read64(SECRET, key),
    read64(bytes, at + 8) ^ read64(SECRET, key + 8),
  );
}

function upTo128({ bytes, start, end, length }: Slice): bigint {
  let sum = BigInt(length) * PRIME64_1;
  for (let i = 0; i * 2 < length; i += 16) {
    sum += mix16(bytes, start + i, i * 2) + mix16(bytes, end - i - 16, i * 2 + 16);
  }
  return avalanche(sum);
}

function upTo240({ bytes, start, end, length }: Slice): bigint {
  let sum = BigInt(length) * PRIME64_1;
  for (let i = 0; i < 128; i += 16) sum += mix16(bytes, start + i, i);
  sum = avalanche(sum);
  for (let i = 128; i + 16 <= length; i += 16) sum += mix16(bytes, start + i, i - 125);
  return avalanche(sum + mix16(bytes, end - 16, 119));
}

function addToLane(half: number, high: number, low: number): void {
  const sum = lanes[half] + (low >>> 0);
  lanes[half] = sum;
  lanes[half + 1] += high + (sum > 0xffffffff ? 1 : 0);
}

function addStripe(bytes: Uint8Array, at: number, key: number): void {
  for (let half = 0; half < 16; half += 2, at += 8, key += 8) {
    const low = readInt32(bytes, at);
    const high = readInt32(bytes, at + 4);
    const keyedLow = low ^ readInt32(SECRET, key);
    const keyedHigh = high ^ readInt32(SECRET, key + 4);
    addToLane(half ^ 2, high, low);
    addToLane(half, multiplyHigh(keyedLow, keyedHigh), Math.imul(keyedLow, keyedHigh));
  }
}

function scrambleLanes(): void {
  for (let half = 0, key = SECRET.length - STRIPE; half < 16; half += 2, key += 8) {
    const low = lanes[half] ^ (lanes[half + 1] >>> 15) ^ readInt32(SECRET, key);
    const high = lanes[half + 1] ^ readInt32(SECRET, key + 4);
    lanes[half] = Math.imul(low, PRIME32_1);
    lanes[half + 1] = productHigh(high, low, 0, PRIME32_1);
  }
}

function long({ bytes, start, end, length }: Slice): bigint {
  INITIAL_LANES.forEach((lane, i) => {
    lanes.set([Number(lane & 0xffffffffn), Number(lane >> 32n)], i * 2);
  });
  for (let at = start, stripe = 0; at + STRIPE < end; at += STRIPE) {
    addStripe(bytes, at, stripe * 8);
    stripe = (stripe + 1) % STRIPES_PER_BLOCK;
    if (stripe === 0) scrambleLanes();
  }
  addStripe(bytes, end - STRIPE, SECRET.length - STRIPE - 7);
  return mergeLanes(BigInt(length) * PRIME64_1, 11);
}

function mergeLanes(sum: bigint, key: number): bigint {
  const laneBytes = new Uint8Array(lanes.buffer);
  for (let i = 0; i < STRIPE; i += 16) sum += mix16(laneBytes, i, key + i);
  return avalanche(sum);
}

export function xxh3(input: Slice): bigint {
  if (input.length <= 3) return upTo3(input);
  if (input.length <= 8) return upTo8(input);
  if (input.length <= 16) return upTo16(input);
  if (input.length <= 128) return upTo128(input);
  return input.length <= 240 ? upTo240(input) : long(input);
}

type Hash128 = [low: bigint, high: bigint];

const secretPair = (at: number): bigint => read64(SECRET, at) ^ read64(SECRET, at + 8);

function wideUpTo3(input: Slice): Hash128 {
  if (input.length === 0) return [avalancheTiny(secretPair(64)), avalancheTiny(secretPair(80))];
  const swapped = swapBytes(packTiny(input)) >> 32n;
  const rotated = BigInt.asUintN(32, (swapped << 13n) | (swapped >> 19n));
  return [upTo3(input), avalancheTiny(rotated ^ read32(SECRET, 8) ^ read32(SECRET, 12))];
}

function wideUpTo8({ bytes, start, end, length }: Slice): Hash128 {
  const keyed = (read32(bytes, start) | (read32(bytes, end - 4) << 32n)) ^ secretPair(16);
  const product = keyed * (PRIME64_1 + BigInt(length * 4));
  const high = wrap((product >> 64n) + (product << 1n));
  const low = wrap(product) ^ (high >> 3n);
  return [xorShift(wrap(xorShift(low, 35n) * MIX_2), 28n), avalanche(high)];
}

function wideUpTo16({ bytes, start, end, length }: Slice): Hash128 {
  const last = read64(bytes, end - 8);
  const keyed = last ^ secretPair(48);
  const first = (read64(bytes, start) ^ last ^ secretPair(32)) * PRIME64_1;
  const high = wrap((first >> 64n) + keyed + BigInt.asUintN(32, keyed) * (PRIME32_2 - 1n));
  const second = (wrap(first + (BigInt(length - 1) << 54n)) ^ swapBytes(high)) * PRIME64_2;
  return [avalanche(second), avalanche((second >> 64n) + high * PRIME64_2)];
}

function wideUpTo240({ bytes, start, end, length }: Slice): Hash128 {
  let [low, high] = [BigInt(length) * PRIME64_1, 0n];
  const mix32 = (a: number, b: number, key: number) => {
    low = wrap((low + mix16(bytes, a, key)) ^ (read64(bytes, b) + read64(bytes, b + 8)));
    high = wrap((high + mix16(bytes, b, key + 16)) ^ (read64(bytes, a) + read64(bytes, a + 8)));
  };
  if (length <= 128) {
    for (let i = ((length - 1) >> 5) * 16; i >= 0; i -= 16) mix32(start + i, end - i - 16, i * 2);
  } else {
    for (let i = 0; i < 128; i += 32) mix32(start + i, start + i + 16, i);
    [low, high] = [avalanche(low), avalanche(high)];
    for (let i = 128; i + 32 <= length; i += 32) mix32(start + i, start + i + 16, i - 125);
    mix32(end - 16, end - 32, 103);
  }
  const spread = low * PRIME64_1 + high * PRIME64_4 + BigInt(length) * PRIME64_2;
  return [avalanche(low + high), wrap(-avalanche(spread))];
}

export function xxh128(input: Slice): Hash128 {
  if (input.length <= 3) return wideUpTo3(input);
  if (input.length <= 8) return wideUpTo8(input);
  if (input.length <= 16) return wideUpTo16(input);
  if (input.length <= 240) return wideUpTo240(input);
  return [long(input), mergeLanes(~(BigInt(input.length) * PRIME64_2), SECRET.length - STRIPE - 11)];
}
