import { expect, test, vi } from 'vitest';
import { CHUNK_BYTES, plainKernels, simdKernels } from '../src/bits/kernels';
import {
  BIT_OPERATIONS,
  Bitmap,
  combineBits,
  combinedLength,
  countBits,
  findBit,
  Random,
  Slice,
} from '../src/internals';

const random = new Random(3);
const bitsOf = (bytes) => Array.from(bytes, (byte) => byte.toString(2).padStart(8, '0')).join('');

/** At any alignment, between bytes that must not be read. */
function sample(length, byteAt) {
  const start = 1 + random.below(4);
  const bytes = new Uint8Array(start + length + 4).fill(0x55);
  for (let i = 0; i < length; i++) bytes[start + i] = byteAt();
  return new Slice(bytes, start, start + length);
}

test('counts and finds bits in any range', () => {
  for (let round = 0; round < 600; round++) {
    const filler = round % 2 ? 0 : 0xff;
    const source = sample(1 + random.below(500), () => (random.below(200) ? filler : random.below(256)));
    const first = random.below(source.length * 8);
    const last = first + random.below(source.length * 8 - first);
    const range = bitsOf(source.view()).slice(first, last + 1);
    expect(countBits(source, first, last)).toBe(range.replaceAll('0', '').length);
    for (const bit of [0, 1]) {
      expect(findBit(source, bit, first, last)).toBe(
        range.includes(`${bit}`) ? first + range.indexOf(`${bit}`) : -1,
      );
    }
  }
});

test('counts and finds bits across chunks', () => {
  for (let round = 0; round < 100; round++) {
    const bit = round % 2;
    const source = sample(8100 + random.below(9000), () => (bit ? 0 : 0xff));
    const last = source.length * 8 - 1;
    expect(findBit(source, bit, 0, last)).toBe(-1);
    const offset = round < 50 ? last - random.below(300) : Math.min(last, 8192 * 8 - 150 + random.below(300));
    source.bytes[source.start + (offset >> 3)] ^= 0x80 >> (offset & 7);
    expect([findBit(source, bit, 0, last), countBits(source, 0, last)]).toEqual([offset, bit ? 1 : last]);
  }
});

const union = (bytes) => bytes.reduce((a, b) => a | b, 0);
const MODELS = {
  and: (bytes) => bytes.reduce((a, b) => a & b),
  or: union,
  xor: (bytes) => bytes.reduce((a, b) => a ^ b),
  not: ([x]) => ~x,
  diff: ([x, ...rest]) => x & ~union(rest),
  diff1: ([x, ...rest]) => ~x & union(rest),
  andor: ([x, ...rest]) => x & union(rest),
  one: (bytes) => union(bytes.map((byte, i) => byte & ~union(bytes.toSpliced(i, 1)))),
};

test.each(BIT_OPERATIONS)('combines with %s', (operation) => {
  for (const lengths of [
    [5, 0],
    [3, 9, 6],
    [8190, 17000, 8195, 40],
  ]) {
    const sources = lengths
      .slice(0, operation === 'not' ? 1 : 4)
      .map((length) => sample(length, () => random.int32()));
    const views = sources.map((source) => source.view());
    const expected = Uint8Array.from({ length: Math.max(...views.map((view) => view.length)) }, (_, i) =>
      MODELS[operation](views.map((view) => view[i] ?? 0)),
    );
    const result = sample(combinedLength(sources), () => 0);
    combineBits(operation, sources, result);
    expect(Buffer.compare(result.view(), expected)).toBe(0);
  }
});

test('the SIMD loops agree with the plain ones', () => {
  const [simd, plain] = [simdKernels(), plainKernels()];
  for (const length of [32, 96, CHUNK_BYTES]) {
    for (const loop of ['and', 'or', 'xor', 'invert', 'onlyOnce', 'count']) {
      simd.bytes.set(plain.bytes.map(() => random.int32()));
      plain.bytes.set(simd.bytes.subarray(0, plain.bytes.length));
      expect(simd[loop](length)).toBe(plain[loop](length));
      expect(Buffer.compare(simd.bytes.subarray(0, plain.bytes.length), plain.bytes)).toBe(0);
    }
  }
  simd.bytes.fill(0xff);
  expect(simd.count(CHUNK_BYTES)).toBe(CHUNK_BYTES * 8);
});

test('long bitmaps work where WebAssembly may not be compiled', async () => {
  const refuse = vi.spyOn(WebAssembly, 'Module').mockImplementation(function refusal() {
    throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
  });
  vi.resetModules();
  const { Bitmap } = await import('../src/bits/bitmap');
  const bitmap = new Bitmap().set(100_001);
  expect([bitmap.indexOf(1), Bitmap.combine('not', bitmap).count()]).toEqual([100_001, 100_007]);
  expect(refuse).toHaveBeenCalledOnce();
  refuse.mockRestore();
});

test('reads and writes fields of every type at every alignment', () => {
  for (let width = 1; width <= 64; width++) {
    for (const sign of width < 64 ? 'iu' : 'i') {
      for (let offset = 0; offset < 8; offset++) {
        const bitmap = new Bitmap(sample(10, () => random.int32()));
        const before = bitsOf(bitmap.toBytes());
        const value = ((BigInt(random.int32()) << 32n) + BigInt(random.int32())) >> BigInt(random.below(30));
        const bits = BigInt.asUintN(width, value);
        bitmap.setField(`${sign}${width}`, offset, value);
        expect(bitsOf(bitmap.toBytes())).toBe(
          before.slice(0, offset) + bits.toString(2).padStart(width, '0') + before.slice(offset + width),
        );
        expect(BigInt(bitmap.getField(`${sign}${width}`, offset))).toBe(
          sign === 'i' ? BigInt.asIntN(width, bits) : bits,
        );
      }
    }
  }
});

test.each([
  ['i8', 100, 'wrap', -56],
  ['i8', 100, 'sat', 127],
  ['i8', 100, 'fail', undefined],
  ['u8', -101, 'wrap', 255],
  ['u8', -101, 'sat', 0],
  ['i64', 2n ** 63n - 1n, 'sat', 2n ** 63n - 1n],
])('%s of 100, plus %s, under %s', (type, by, overflow, expected) => {
  const bitmap = new Bitmap();
  bitmap.setField(type, 3, 100);
  expect(bitmap.incrementField(type, 3, by, overflow)).toBe(expected);
  expect(bitmap.getField(type, 3)).toBe(expected ?? 100);
});

test('a bitmap grows with zeros', () => {
  const bitmap = new Bitmap().set(1).set(20).set(1, 0);
  expect([bitmap.length, bitmap.count(), bitmap.indexOf(1), bitmap.get(20), bitmap.get(99)]).toEqual([
    24, 1, 20, 1, 0,
  ]);
  expect(Bitmap.combine('not', bitmap).count()).toBe(23);
  for (const misuse of [
    () => bitmap.set(-1),
    () => bitmap.getField('u64', 0),
    () => Bitmap.combine('diff', bitmap),
  ]) {
    expect(misuse).toThrow(RangeError);
  }
});
