import { CorruptDataError, Random, readZipmap, Slice, Ziplist } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';

const fromHex = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');

function randomElement(random) {
  if (random.below(2)) return 'x'.repeat([0, 1, 63, 64, 250, 251, 16383, 16384][random.below(8)]);
  const bound = 2n ** BigInt([0, 3, 4, 7, 15, 23, 31, 53, 63][random.below(9)]);
  return String((random.below(2) ? bound : -bound) - BigInt(random.below(2)));
}

describe('ziplist', () => {
  test('has the documented layout', () => {
    const ziplist = Ziplist.from(['2', '-300', 'hi']);
    expect(Buffer.from(ziplist.toBytes())).toEqual(
      fromHex('15000000 10000000 0300 00f3 02c0d4fe 04026869 ff'),
    );
    expect(ziplist.describe().entries).toMatchObject([
      { offset: 10, previousSize: 0, encoding: 'uint4', dataBytes: 0 },
      { offset: 12, previousSize: 2, encoding: 'int16', dataBytes: 2 },
      { offset: 16, previousSize: 4, encoding: 'str6', dataBytes: 2 },
    ]);
  });

  test('gives back its elements in both directions', () => {
    const random = new Random(1);
    for (let round = 0; round < 200; round++) {
      const model = Array.from({ length: random.below(12) }, () => randomElement(random));
      const ziplist = Ziplist.from(model);
      ziplist.check();
      expect(ziplist.length).toBe(model.length);
      expect([...ziplist].map(String)).toEqual(model);
      expect([...ziplist.reversed()].map(String)).toEqual(model.toReversed());
    }
  });

  test('counts past what its header can state', () => {
    expect(Ziplist.from(Array(70_000).fill(new Uint8Array(1))).length).toBe(70_000);
  });

  test('a changed byte is refused, or leaves a list that reads the same both ways', () => {
    const original = Ziplist.from(['a', '7', '1000', 'y'.repeat(300), '-9999999999', '']).toBytes();
    let refused = 0;
    for (let at = 0; at < original.length; at++) {
      for (const byte of [0, 0x41, 0x80, 0xc1, 0xfe, 0xff]) {
        try {
          const ziplist = new Ziplist(original.with(at, byte));
          expect([...ziplist.reversed()].map(String).reverse()).toEqual([...ziplist].map(String));
        } catch (error) {
          expect(error).toBeInstanceOf(CorruptDataError);
          refused++;
        }
      }
    }
    expect(refused).toBeGreaterThan(100);
  });
});

describe('zipmap', () => {
  test('skips padding and reads long lengths', () => {
    const zipmap = fromHex('02 0161 0102 31 0000 fe01000000 62 0000 ff');
    expect(readZipmap(Slice.from(zipmap)).map(String)).toEqual(['a', '1', 'b', '']);
  });

  test.each(['', '00', '01 0161 ff', '02 0161 010031 ff', '01 0161 050031 ff', '01 fe01', '00 ff ff'])(
    'refuses "%s"',
    (hex) => expect(() => readZipmap(Slice.from(fromHex(hex)))).toThrow(CorruptDataError),
  );
});
