// XXH3 with 64 bits, seed 0 and the default secret: the hash of Redis's DIGEST. The stripes of a long
// input are summed in 32-bit halves; the few steps that every input ends with use BigInt.

import { multiplyHigh, productHigh } from './halves';
import { readInt32 } from './little-endian';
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
const PRIME64_1 = 0x9e3779b185ebca87n;
const PRIME64_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME64_3 = 0x165667b19e3779f9n;
const MIX_1 = 0x165667919e3779f9n;
const MIX_2 = 0x9fb21c651e98df25n;
const INITIAL_LANES = [
  0xc2b2ae3dn,
  PRIME64_1,
  PRIME64_2,
  PRIME64_3,
  0x85ebca77c2b2ae63n,
  0x85ebca77n,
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

function foldedProduct(a: bigint, b: bigint): bigint {
  return wrap(xorShift(a * b, 64n));
}

function avalanche(sum: bigint): bigint {
  return xorShift(wrap(xorShift(wrap(sum), 37n) * MIX_1), 32n);
}

function avalancheTiny(value: bigint): bigint {
  return xorShift(wrap(xorShift(wrap(xorShift(value, 33n) * PRIME64_2), 29n) * PRIME64_3), 32n);
}

function upTo3({ bytes, start, end, length }: Slice): bigint {
  if (length === 0) return avalancheTiny(read64(SECRET, 56) ^ read64(SECRET, 64));
  const mixed = (bytes[start + (length >> 1)] << 24) | (bytes[start] << 16) | (length << 8) | bytes[end - 1];
  return avalancheTiny(BigInt(mixed >>> 0) ^ read32(SECRET, 0) ^ read32(SECRET, 4));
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
  let swapped = 0n;
  for (let shift = 0n; shift < 64n; shift += 8n) swapped = (swapped << 8n) | ((low >> shift) & 0xffn);
  return avalanche(BigInt(length) + swapped + high + foldedProduct(low, high));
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
  const laneBytes = new Uint8Array(lanes.buffer);
  let sum = BigInt(length) * PRIME64_1;
  for (let i = 0; i < STRIPE; i += 16) sum += mix16(laneBytes, i, 11 + i);
  return avalanche(sum);
}

export function xxh3(input: Slice): bigint {
  if (input.length <= 3) return upTo3(input);
  if (input.length <= 8) return upTo8(input);
  if (input.length <= 16) return upTo16(input);
  if (input.length <= 128) return upTo128(input);
  return input.length <= 240 ? upTo240(input) : long(input);
}
