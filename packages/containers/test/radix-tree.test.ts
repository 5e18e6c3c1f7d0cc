import { Heap, Random, Slice } from '@russet/bytes/internals';
import { describe, expect, test } from 'vitest';
import { RadixTree } from '../src';
import { Footprint } from '../src/stream/footprint';

const text = (bytes) => new Slice(bytes).latin1();
const keysOf = (pairs) => Array.from(pairs, ([key]) => text(key));

/** The nodes of a tree with no leaf nodes, from the keys alone. */
function countNodes(keys) {
  const rest = keys.filter((key) => key !== '');
  if (rest.length === 0) return 0;
  let run = 0;
  while (rest.every((key) => run < key.length && key[run] === rest[0][run])) run++;
  if (run > 0) return 1 + countNodes(rest.map((key) => key.slice(run)));
  const bytes = [...new Set(rest.map((key) => key[0]))];
  const below = (byte) => countNodes(rest.filter((key) => key[0] === byte).map((key) => key.slice(1)));
  return bytes.reduce((sum, byte) => sum + below(byte), 1);
}

describe('RadixTree', () => {
  test('is an ordered map', () => {
    const tree = new RadixTree().set('romane', 1).set('rubens', 2).set('roman', 3).set('', 0);
    expect([tree.get('roman'), tree.get('rom'), tree.get(''), tree.has('rubens')]).toEqual([
      3,
      undefined,
      0,
      true,
    ]);
    expect(keysOf(tree)).toEqual(['', 'roman', 'romane', 'rubens']);
    expect(keysOf(tree.entries({ from: 'rp', reverse: true }))).toEqual(['romane', 'roman', '']);
    expect([tree.floor('romanz')?.[1], tree.ceiling('romanz')?.[1], tree.ceiling('s')]).toEqual([
      1,
      2,
      undefined,
    ]);
  });

  test('may change during a walk', () => {
    const tree = new RadixTree();
    for (let i = 100; i < 200; i++) tree.set(`${i}`, i);
    for (const [key, value] of tree) if (value !== 150) tree.delete(key);
    expect(tree.values()).toEqual([150]);
  });

  test('describes the part that leads to a page of keys', () => {
    const { root, keys, nodeCount } = new RadixTree().set('ab', 1).set('abc', 2).set('abd', 3).describe(0, 2);
    expect([keys.map(text), nodeCount, root?.kind]).toEqual([['ab', 'abc'], 2, 'run']);
    expect(root?.edges[0].node).toEqual({
      kind: 'branch',
      label: Uint8Array.of(99, 100),
      key: 0,
      edges: [{ bytes: Uint8Array.of(99), key: 1 }],
    });
  });

  test.each([
    ['few letters', 3, 7],
    ['all bytes', 256, 3],
  ])('matches a model, with keys of %s', (_, letters, maxLength) => {
    const random = new Random(letters);
    const heap = new Heap();
    const tree = new RadixTree(new Footprint(heap));
    const model = new Map();
    const randomKey = () => Uint8Array.from({ length: random.below(maxLength) }, () => random.below(letters));
    for (let step = 0; step < 4000; step++) {
      const key = randomKey();
      if (random.below(100) < (step % 2000 < 1000 ? 70 : 5)) {
        tree.set(key, step);
        model.set(text(key), step);
      } else {
        const victim = random.below(2) ? (tree.ceiling(key)?.[0] ?? key) : key;
        expect(tree.delete(victim)).toBe(model.delete(text(victim)));
      }
      if (step % 80 !== 0) continue;
      heap.drainSparsePages();
      tree.compact();
      tree.check();
      const sorted = [...model.keys()].sort();
      const probe = randomKey();
      expect(tree.values()).toEqual(sorted.map((name) => model.get(name)));
      expect(keysOf(tree.entries({ from: probe }))).toEqual(sorted.filter((name) => name >= text(probe)));
      expect(keysOf(tree.entries({ from: probe, reverse: true })).reverse()).toEqual(
        sorted.filter((name) => name <= text(probe)),
      );
      expect(tree.nodeCount).toBe(countNodes(sorted));
    }
    tree.free();
    expect(heap.usedBytes).toBe(0);
  });
});
