import { expect, test } from 'vitest';
import { Slice, xxh128 } from '../src';

// From libxxhash 0.8.1, either side of each length at which the algorithm changes.
test.each([
  [0, 0x6001c324468d497fn, 0x99aa06d3014798d8n],
  [1, 0x4c5cca45d0f4811fn, 0x495b62073ef70ca4n],
  [3, 0x6e3e2670e61106acn, 0x390cdc5b4a895dd7n],
  [4, 0x3d668af6f2a44d77n, 0xaa6e2f274640a3f4n],
  [8, 0x61ddbe7f31a6100dn, 0x6a86a3bda6af4e3dn],
  [9, 0x8c7b67fd458a936bn, 0x664c7ca18afd6255n],
  [16, 0xe2ce54a7c19c730dn, 0x7f9a218b0425449an],
  [17, 0x8d96ef110fcdebb4n, 0x66fc23f6439dbd77n],
  [33, 0xf8994653f4bfe6dan, 0x7228d9284a8116f6n],
  [97, 0xbb385623e598c6d4n, 0x9cfc8c7d6e7815c8n],
  [128, 0xff361dec1385710an, 0xaec730751478556cn],
  [129, 0x4545b3a09738e31an, 0x98cd36ccbb557926n],
  [160, 0x10963bc4f63e0de8n, 0x832af93acbf14d0bn],
  [240, 0x3f2c53e72293711fn, 0x5293e17bf553903dn],
  [241, 0x956cae592c67279en, 0xb53840fe3fedf161n],
  [1025, 0x66c4487c41e127a7n, 0x621af7b8277effa4n],
  [3000, 0x33a08283bba03e0cn, 0x90cabc4f5f596032n],
])('XXH3 with 128 bits, of %i bytes', (length, low, high) => {
  const input = Uint8Array.from({ length }, (_, i) => i * 131 + 7);
  expect(xxh128(new Slice(input))).toEqual([low, high]);
});
