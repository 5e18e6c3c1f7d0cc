import { expect, test } from 'vitest';
import { mergeSort, Random, Slice, StringList, sortFirst } from '../src/internals';

const random = new Random(1);

test('mergeSort orders as the stable built-in sort does, and leaves what follows alone', () => {
  for (let round = 0; round < 200; round++) {
    const keys = Float64Array.from({ length: random.below(400) }, () => random.below(20));
    const breakTie = (a, b) => (a % 3) - (b % 3);
    const items = Int32Array.of(...keys.keys(), -1);
    mergeSort(items, keys.length, keys, breakTie);
    expect([...items]).toEqual([...[...keys.keys()].sort((a, b) => keys[a] - keys[b] || breakTie(a, b)), -1]);
    const [leading, wanted] = [Int32Array.from(keys.keys()), Math.min(keys.length, random.below(40))];
    sortFirst(leading, keys.length, wanted, keys, breakTie);
    expect(leading.subarray(0, wanted)).toEqual(items.subarray(0, wanted));
  }
});

test('a StringList gives back what it was given, however it was used before', () => {
  const list = new StringList();
  for (let round = 0; round < 60; round++) {
    const longest = [3, 40, 100_000][random.below(3)];
    const texts = Array.from({ length: random.below(longest > 40 ? 5 : 7000) }, (_, i) =>
      random.below(10) === 0 ? undefined : String(i).repeat(random.below(longest)),
    );
    if (round % 2) list.reserve(texts.length);
    for (const text of texts) list.push(text === undefined ? undefined : Slice.from(text));
    expect(list.length).toBe(texts.length);
    expect(texts.findIndex((text, i) => list.read(i, new Slice())?.latin1() !== text)).toBe(-1);
    list.clear();
  }
});
