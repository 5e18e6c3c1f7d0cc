import {
  CorruptDataError,
  Crc64,
  crc64,
  lzfCompress,
  lzfDecompress,
  Random,
  Slice,
} from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';

function randomBytes(random, length, alphabet) {
  return Uint8Array.from({ length }, () => random.below(alphabet));
}

function compress(source, budget = source.length - 4) {
  const target = new Uint8Array(3 + Math.max(budget, 0));
  return target.slice(3, 3 + lzfCompress(Slice.from(source), target, 3, budget));
}

function decompress(data, length) {
  const target = new Uint8Array(2 + length);
  lzfDecompress(Slice.from(Uint8Array.from(data)), target, 2, length);
  return target.slice(2);
}

describe('LZF', () => {
  test('writes what Redis writes', () => {
    expect(Buffer.from(compress('a'.repeat(100))).toString('hex')).toBe('016161e05700016161');
  });

  test('gives up on data that would not shrink enough', () => {
    expect(compress('abcdefghijklmnopqrstuvwxyz')).toHaveLength(0);
  });

  test('round-trips, wherever the input lies and whatever came before', () => {
    const random = new Random(1);
    for (let round = 0; round < 300; round++) {
      const padded = randomBytes(random, 6 + random.below(round % 10 ? 200 : 20_000), 1 + random.below(8));
      const source = new Slice(padded, 5, padded.length);
      const data = compress(source, source.length * 2 + 8);
      expect(Buffer.compare(decompress(data, source.length), source.view())).toBe(0);
      expect(Buffer.compare(compress(source.clone(), source.length * 2 + 8), data)).toBe(0);
    }
  });

  test.each([
    ['literals cut short', [3, 1, 2], 4],
    ['too many literals', [1, 1, 2], 1],
    ['a copy cut short', [0, 1, 0xe0], 20],
    ['a copy from before the start', [0, 1, 0x20, 1], 4],
    ['a copy past the end', [0, 1, 0x20, 0], 3],
    ['too little output', [0, 1], 2],
  ])('refuses %s', (_, data, length) => {
    expect(() => decompress(data, length)).toThrow(CorruptDataError);
  });
});

describe('CRC-64', () => {
  test('has the standard check value', () => {
    expect(crc64('123456789')).toBe(0xe9c6d914c4b8d9can);
  });

  test('is the same fed whole or byte by byte', () => {
    const bytes = randomBytes(new Random(2), 1003, 256).subarray(3);
    const crc = new Crc64();
    for (let at = 0; at < bytes.length; at++) crc.update(bytes, at, at + 1);
    expect(crc.value).toBe(crc64(bytes));
  });
});
