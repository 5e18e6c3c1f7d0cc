import { setFlagsFromString } from 'node:v8';
import { expect, test } from 'vitest';
import { Slice } from '../src';
import { copyBytes, wordAddressable } from '../src/internals';

const within = (text) => new Slice(Slice.from(`<${text}>`).bytes, 1, text.length + 1);

test("honours a view's offset, and shares its memory", () => {
  const buffer = Buffer.from('abcdef');
  const slice = Slice.from(buffer.subarray(2, 5));
  const copy = slice.clone();
  buffer.write('X', 2);
  expect([slice.toString(), copy.toString()]).toEqual(['Xde', 'cde']);
});

test('orders as memcmp does', () => {
  const texts = ['', 'a', 'a\0', 'ab', 'b'];
  for (const [i, a] of texts.entries()) {
    for (const [j, b] of texts.entries()) {
      expect([Math.sign(within(a).compare(within(b))), within(a).equals(within(b))]).toEqual([
        Math.sign(i - j),
        i === j,
      ]);
    }
  }
  expect(Slice.fromLatin1('\xff').compare(within('a'))).toBeGreaterThan(0);
});

test('matches a keyword in any letter case, and nothing else', () => {
  expect(['By_Lex', 'by_le', 'by\x7flex'].map((text) => within(text).is('by_lex'))).toEqual([
    true,
    false,
    false,
  ]);
});

test.each([0, 12, 13, 49, 20000])('carries %i arbitrary bytes through latin1 and a copy', (length) => {
  const bytes = Uint8Array.from({ length }, (_, i) => 255 - i);
  const target = new Uint8Array(length + 1);
  expect(Slice.fromLatin1(new Slice(bytes).latin1()).copyTo(target, 1)).toBe(length + 1);
  expect(Buffer.compare(target.subarray(1), bytes)).toBe(0);
});

test('keeps a byte order mark when read as UTF-8', () => {
  expect(Slice.from('\ufeffé').toString()).toBe('\ufeffé');
});

test.each([
  ['text', (i) => 32 + i],
  ['signalling NaNs', (i) => [1, 2, 3, 4, 5, 6, 0xf1, 0x7f][i % 8]],
  ['ones', () => 0xff],
  ['denormals and negative zeros', (i) => (i % 8 === 7 ? 0x80 : i % 16 === 0 ? 1 : 0)],
])('a copy of any length keeps every bit of %s, and touches nothing else', (_, byteAt) => {
  const source = wordAddressable(200);
  source.set(Array.from(source, (_, i) => byteAt(i)));
  for (let length = 0; length < 150; length++) {
    for (const start of [0, 3, 8]) {
      const target = wordAddressable(200).fill(7);
      const expected = Buffer.alloc(200, 7);
      expected.set(source.subarray(start, start + length), 5);
      expect(copyBytes(source, start, start + length, target, 5)).toBe(5 + length);
      expect(expected.equals(target), `${length} bytes from ${start}`).toBe(true);
    }
  }
});

test('an offset that was read as a double does not change the hidden class of slices', () => {
  setFlagsFromString('--allow-natives-syntax');
  const haveOneClass = new Function('a', 'b', 'return %HaveSameMap(a, b)');
  const before = new Slice();
  const offsets = Float64Array.of(1, 2);
  const start = offsets[0];
  const end = offsets[1];
  const after = new Slice(new Uint8Array(2), start, end).point(new Uint8Array(2), start, end);
  expect(haveOneClass(before, after)).toBe(true);
});
