import {
  allocating,
  type Heap,
  int32At,
  invariant,
  offsetOf,
  type Ref,
  Slice,
} from '@russet/bytes/internals';
import { ChainTree } from './chain-tree';
import { HASH, HEADER, hashOf, keyLengthIn, NEXT, nextOf, readKey, setNext } from './entry';

const MAX_PLAIN_CHAIN = 8;
/** What the objects of a dict take in V8, with those of the hash, set or sorted set around it. */
const OBJECT_BYTES = 500;

/**
 * One table of a dict. A chain longer than 8 gets a red-black tree, and is then kept in the
 * tree's order: walks still follow the chain, while searches and unlinks take O(log n).
 */
export class Buckets {
  readonly heads: Int32Array;
  readonly mask: number;
  /** No chain has been longer. */
  longestChain = 0;
  trees: Map<number, ChainTree> | undefined = undefined;
  private released = false;

  constructor(
    private readonly heap: Heap,
    size: number,
  ) {
    this.heads = allocating(() => new Int32Array(size));
    this.mask = size - 1;
    heap.account(this.byteLength, OBJECT_BYTES);
  }

  get byteLength(): number {
    return this.heads.byteLength + OBJECT_BYTES;
  }

  find(key: Slice, hash: number): Ref {
    const { heap } = this;
    let entry = this.heads[hash & this.mask];
    for (let steps = 0; entry !== 0; steps++) {
      if (steps === MAX_PLAIN_CHAIN) return this.treeAt(hash & this.mask).find(key);
      const view = heap.view(entry);
      const at = offsetOf(entry);
      if (
        int32At(view, at + HASH) === hash &&
        keyLengthIn(view, entry) === key.length &&
        key.matchesAt(heap.bytes(entry), at + HEADER)
      ) {
        break;
      }
      entry = int32At(view, at + NEXT);
    }
    return entry;
  }

  link(entry: Ref, hash: number): void {
    const { heap, heads } = this;
    const index = hash & this.mask;
    let length = 1;
    for (let other = heads[index]; other !== 0; other = nextOf(heap, other)) {
      if (++length > MAX_PLAIN_CHAIN) {
        this.linkInTree(index, entry);
        return;
      }
    }
    setNext(heap, entry, heads[index]);
    heads[index] = entry;
    if (length > this.longestChain) this.longestChain = length;
  }

  holds(entry: Ref, hash: number): boolean {
    const tree = this.trees?.get(hash & this.mask);
    if (tree !== undefined) return tree.find(this.keyOf(entry)) === entry;
    let other = this.heads[hash & this.mask];
    while (other !== 0 && other !== entry) other = nextOf(this.heap, other);
    return other === entry;
  }

  unlink(entry: Ref, hash: number): void {
    const index = hash & this.mask;
    const tree = this.trees?.get(index);
    this.pointAt(index, this.predecessor(index, entry, tree), nextOf(this.heap, entry));
    if (tree === undefined) return;
    tree.remove(this.keyOf(entry));
    if (tree.size <= MAX_PLAIN_CHAIN) this.trees?.delete(index);
  }

  /** Puts `copy`, which has the same key and next pointer, in the place of `entry`. */
  replace(entry: Ref, copy: Ref, hash: number): void {
    const index = hash & this.mask;
    const tree = this.trees?.get(index);
    this.pointAt(index, this.predecessor(index, entry, tree), copy);
    tree?.replace(this.keyOf(entry), copy);
  }

  /** Empties a bucket and returns its chain. */
  take(index: number): Ref {
    const first = this.heads[index];
    this.heads[index] = 0;
    this.trees?.delete(index);
    return first;
  }

  release(): void {
    if (!this.released) this.heap.account(-this.byteLength, -OBJECT_BYTES);
    this.released = true;
  }

  chain(index: number): Ref[] {
    const entries: Ref[] = [];
    for (let entry = this.heads[index]; entry !== 0; entry = nextOf(this.heap, entry)) entries.push(entry);
    return entries;
  }

  /** Returns the number of entries. */
  check(): number {
    let count = 0;
    for (let index = 0; index <= this.mask; index++) {
      const chain = this.chain(index);
      const tree = this.trees?.get(index);
      invariant(chain.length <= this.longestChain, 'no chain is longer than the longest');
      invariant(
        (tree !== undefined) === chain.length > MAX_PLAIN_CHAIN,
        'exactly the long chains have trees',
      );
      invariant(
        tree === undefined || String(tree.check()) === String(chain),
        "a chain is in its tree's order",
      );
      for (const entry of chain) {
        invariant((hashOf(this.heap, entry) & this.mask) === index, 'an entry is in the bucket of its hash');
      }
      count += chain.length;
    }
    return count;
  }

  private keyOf(entry: Ref): Slice {
    return readKey(this.heap, entry, new Slice());
  }

  private treeAt(index: number): ChainTree {
    return this.trees?.get(index) as ChainTree;
  }

  private predecessor(index: number, entry: Ref, tree: ChainTree | undefined): Ref {
    if (tree !== undefined) return tree.before(this.keyOf(entry));
    let previous = 0;
    for (let other = this.heads[index]; other !== entry; other = nextOf(this.heap, other)) previous = other;
    return previous;
  }

  private pointAt(index: number, previous: Ref, entry: Ref): void {
    if (previous === 0) this.heads[index] = entry;
    else setNext(this.heap, previous, entry);
  }

  private linkInTree(index: number, entry: Ref): void {
    this.trees ??= new Map();
    if (!this.trees.has(index)) {
      const chain = this.chain(index);
      this.heads[index] = 0;
      this.trees.set(index, new ChainTree(this.heap));
      for (const other of chain) this.linkInTree(index, other);
    }
    const tree = this.treeAt(index);
    const key = this.keyOf(entry);
    const previous = tree.before(key);
    setNext(this.heap, entry, previous === 0 ? this.heads[index] : nextOf(this.heap, previous));
    this.pointAt(index, previous, entry);
    tree.add(key, entry);
    this.longestChain = Math.max(this.longestChain, tree.size);
  }
}
