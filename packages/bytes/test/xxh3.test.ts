import { expect, test } from 'vitest';
import { Slice, xxh3 } from '../src';

// Redis 8.8's replies to DIGEST, on both sides of each length where the algorithm changes.
test.each([
  [0, 0x2d06800538d394c2n],
  [1, 0x4a4139caf4136257n],
  [2, 0x571a2ebb238829bbn],
  [3, 0x505118c313121c0en],
  [4, 0x3f6889ef166b4ad1n],
  [8, 0x1a0cdecf8095c496n],
  [9, 0xba4a95dce9a84718n],
  [16, 0x0003a0905bccbaafn],
  [17, 0x9378497c98caf46fn],
  [32, 0xfd52298e4dc05438n],
  [33, 0x53b8a61297a2e88fn],
  [128, 0xf803e9d200e730a4n],
  [129, 0x4c5e397da7153884n],
  [240, 0xc1f379d3420535f6n],
  [241, 0xc146bffda99b8355n],
  [256, 0x2c3ba78a9c04b69cn],
  [1024, 0x5205bfd2382ce8dan],
  [1025, 0x4276401a8988cfb3n],
  [2048, 0xa7ec47258887f3f6n],
  [5000, 0x6c93f06b6922b7a8n],
])('hashes %i bytes as Redis does', (length, expected) => {
  const bytes = Uint8Array.from({ length: length + 5 }, (_, i) => ((i - 3) * 37 + 11) % 251);
  expect(xxh3(new Slice(bytes, 3, 3 + length))).toBe(expected);
});
