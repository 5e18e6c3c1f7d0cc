// One table of a dict. A chain longer than 8 gets a red-black tree, and is then kept in the
// tree's order: walks still follow the chain, while searches and unlinks take O(log n).

import { int32At, invariant, offsetOf, type Ref, Slice, setInt32At } from '@russet/bytes/internals';
import { ChainTree } from './chain-tree';
import { HASH, hasKey, NEXT, nextOf, readKey, setNext } from './entry';
import type { Side, TableHeader } from './header';

export const MAX_PLAIN_CHAIN = 8;
export const BUCKET_BYTES = 4;

export function allocateBuckets(table: TableHeader, side: Side, count: number): void {
  table.setSide(side, table.heap.allocateZeroed(count * BUCKET_BYTES), count - 1, 0);
}

/** The buckets must be empty. */
export function freeBuckets(table: TableHeader, side: Side): void {
  table.heap.free(table.headsOf(side));
  table.setSide(side, 0, 0, 0);
}

/** Leaves a page that the heap is draining. */
export function compactBuckets(table: TableHeader, side: Side): void {
  const { heap, context } = table;
  const heads = table.headsOf(side);
  if (!heap.shouldMove(heads)) return;
  const trees = treesOf(table, side);
  const moved = heap.relocate(heads);
  table.setSide(side, moved, table.maskOf(side), table.longestChainOf(side));
  if (trees === undefined) return;
  context.chainTrees?.delete(heads);
  context.chainTrees?.set(moved, trees);
}

/** The first entry of a bucket, or 0. */
export function headAt(table: TableHeader, side: Side, index: number): Ref {
  const heads = table.headsOf(side);
  return int32At(table.heap.view(heads), offsetOf(heads) + index * BUCKET_BYTES);
}

function setHead(table: TableHeader, side: Side, index: number, entry: Ref): void {
  const heads = table.headsOf(side);
  setInt32At(table.heap.view(heads), offsetOf(heads) + index * BUCKET_BYTES, entry);
}

export function findIn(table: TableHeader, side: Side, key: Slice, hash: number): Ref {
  const { heap } = table;
  const index = hash & table.maskOf(side);
  const { storesHashes } = table.kind;
  let entry = headAt(table, side, index);
  for (let steps = 0; entry !== 0; steps++) {
    if (steps === MAX_PLAIN_CHAIN) return (treeAt(table, side, index) as ChainTree).find(key);
    const view = heap.view(entry);
    const at = offsetOf(entry);
    if ((!storesHashes || int32At(view, at + HASH) === hash) && hasKey(view, entry, key)) break;
    entry = int32At(view, at + NEXT);
  }
  return entry;
}

export function link(table: TableHeader, side: Side, entry: Ref, hash: number): void {
  const { heap } = table;
  const index = hash & table.maskOf(side);
  const first = headAt(table, side, index);
  let length = 1;
  for (let other = first; other !== 0; other = nextOf(heap, other)) {
    if (++length > MAX_PLAIN_CHAIN) {
      linkInTree(table, side, index, entry);
      return;
    }
  }
  setNext(heap, entry, first);
  setHead(table, side, index, entry);
  noteChain(table, side, length);
}

export function holds(table: TableHeader, side: Side, entry: Ref, hash: number): boolean {
  const index = hash & table.maskOf(side);
  const tree = treeAt(table, side, index);
  if (tree !== undefined) return tree.find(keyOf(table, entry)) === entry;
  let other = headAt(table, side, index);
  while (other !== 0 && other !== entry) other = nextOf(table.heap, other);
  return other === entry;
}

export function unlink(table: TableHeader, side: Side, entry: Ref, hash: number): void {
  const index = hash & table.maskOf(side);
  const tree = treeAt(table, side, index);
  pointAt(table, side, index, predecessor(table, side, index, entry, tree), nextOf(table.heap, entry));
  if (tree === undefined) return;
  tree.remove(keyOf(table, entry));
  if (tree.size <= MAX_PLAIN_CHAIN) dropTree(table, side, index);
}

/** Puts `copy`, which has the same key and next pointer, in the place of `entry`. */
export function replace(table: TableHeader, side: Side, entry: Ref, copy: Ref, hash: number): void {
  const index = hash & table.maskOf(side);
  const tree = treeAt(table, side, index);
  pointAt(table, side, index, predecessor(table, side, index, entry, tree), copy);
  tree?.replace(keyOf(table, entry), copy);
}

/** Empties a bucket and returns its chain. */
export function take(table: TableHeader, side: Side, index: number): Ref {
  const first = headAt(table, side, index);
  if (first === 0) return 0;
  setHead(table, side, index, 0);
  dropTree(table, side, index);
  return first;
}

export function chainAt(table: TableHeader, side: Side, index: number): Ref[] {
  const entries: Ref[] = [];
  for (let entry = headAt(table, side, index); entry !== 0; entry = nextOf(table.heap, entry))
    entries.push(entry);
  return entries;
}

export function treeAt(table: TableHeader, side: Side, index: number): ChainTree | undefined {
  return treesOf(table, side)?.get(index);
}

/** Returns the number of entries. */
export function checkBuckets(table: TableHeader, side: Side): number {
  const mask = table.maskOf(side);
  let count = 0;
  for (let index = 0; index <= mask; index++) {
    const chain = chainAt(table, side, index);
    const tree = treeAt(table, side, index);
    invariant(chain.length <= table.longestChainOf(side), 'no chain is longer than the longest');
    invariant((tree !== undefined) === chain.length > MAX_PLAIN_CHAIN, 'exactly the long chains have trees');
    invariant(tree === undefined || String(tree.check()) === String(chain), "a chain is in its tree's order");
    for (const entry of chain)
      invariant((table.hashOf(entry) & mask) === index, 'an entry is in the bucket of its hash');
    count += chain.length;
  }
  return count;
}

function noteChain(table: TableHeader, side: Side, length: number): void {
  if (length > table.longestChainOf(side))
    table.setSide(side, table.headsOf(side), table.maskOf(side), length);
}

function treesOf(table: TableHeader, side: Side): Map<number, ChainTree> | undefined {
  const hasHadTree = table.longestChainOf(side) > MAX_PLAIN_CHAIN;
  return hasHadTree ? table.context.chainTrees?.get(table.headsOf(side)) : undefined;
}

function dropTree(table: TableHeader, side: Side, index: number): void {
  const trees = treesOf(table, side);
  if (trees?.delete(index) && trees.size === 0) table.context.chainTrees?.delete(table.headsOf(side));
}

function keyOf({ heap }: TableHeader, entry: Ref): Slice {
  return readKey(heap, entry, new Slice());
}

function predecessor(table: TableHeader, side: Side, index: number, entry: Ref, tree?: ChainTree): Ref {
  if (tree !== undefined) return tree.before(keyOf(table, entry));
  let previous = 0;
  for (let other = headAt(table, side, index); other !== entry; other = nextOf(table.heap, other))
    previous = other;
  return previous;
}

function pointAt(table: TableHeader, side: Side, index: number, previous: Ref, entry: Ref): void {
  if (previous === 0) setHead(table, side, index, entry);
  else setNext(table.heap, previous, entry);
}

function linkInTree(table: TableHeader, side: Side, index: number, entry: Ref): void {
  const tree = treeAt(table, side, index) ?? plantTree(table, side, index);
  const key = keyOf(table, entry);
  const previous = tree.before(key);
  setNext(table.heap, entry, previous === 0 ? headAt(table, side, index) : nextOf(table.heap, previous));
  pointAt(table, side, index, previous, entry);
  tree.add(key, entry);
  noteChain(table, side, tree.size);
}

function plantTree(table: TableHeader, side: Side, index: number): ChainTree {
  const { context } = table;
  const chain = chainAt(table, side, index);
  const tree = new ChainTree(table.heap);
  context.chainTrees ??= new Map();
  context.chainTrees.set(table.headsOf(side), (treesOf(table, side) ?? new Map()).set(index, tree));
  noteChain(table, side, MAX_PLAIN_CHAIN + 1);
  setHead(table, side, index, 0);
  for (const other of chain) linkInTree(table, side, index, other);
  return tree;
}
