import {
  float64At,
  type Heap,
  int32At,
  offsetOf,
  type Ref,
  Slice,
  scratch,
  setFloat64At,
  setInt32At,
} from '@russet/bytes/internals';
import type { Context } from '../context';
import { HASH, readKey } from './entry';
import { type HashFunction, hashBytes } from './hash-function';

/*
 * All the state of a dict is in one heap block, which its owner may make longer:
 *
 *     | rehash index: 4 | size: 4 | entry bytes: f64 | main: 8 | target: 8 | the owner's bytes |
 *
 *     main, target:  | its block of buckets, or 0: 4 | longest chain: 27 bits | log2 of its size: 5 bits |
 */
const REHASH_INDEX = 0;
const SIZE = 4;
const ENTRY_BYTES = 8;
export const TABLE_HEADER = 32;
const SHAPE = 4;
const SIZE_BITS = 5;

/** The two tables of a dict. The target is being filled: it gets every new key, and the main one's buckets in turn. */
export enum Side {
  Main = 16,
  Target = 24,
}

export interface TableKind {
  readonly hash: HashFunction;
  /** Whether its entries come from `insert`, or else from `insertBare`. */
  readonly hasValues: boolean;
  /** Without its hash an entry is smaller, and a little slower to move or remove. */
  readonly storesHashes: boolean;
  /** Zeroed room after the header. */
  readonly ownerBytes: number;
}

export const WITH_VALUES: TableKind = { hash: hashBytes, hasValues: true, storesHashes: true, ownerBytes: 0 };
export const KEYS_ONLY: TableKind = { hash: hashBytes, hasValues: false, storesHashes: false, ownerBytes: 0 };

const hashedKey = scratch(() => new Slice());

/** What a handle takes in V8, with that of the hash or sorted set around it. */
const OBJECT_BYTES = 240;

const NO_HEADER = new DataView(new ArrayBuffer(TABLE_HEADER));

/** A handle on a dict's header. It caches nothing, so a dict may have several handles at once, or none. */
export class TableHeader {
  /** 0 while the handle is on no dict. */
  ref: Ref = 0;
  view: DataView = NO_HEADER;
  at = 0;
  readonly heap: Heap;
  /** Whether the handle has become its dict's own, and so must be stored, and never opened on another. */
  isKept = false;

  constructor(
    readonly context: Context,
    readonly kind: TableKind,
  ) {
    this.heap = context.heap;
  }

  open(ref: Ref): void {
    this.ref = ref;
    this.view = this.heap.view(ref);
    this.at = offsetOf(ref);
  }

  /** For what outlasts a command and needs an object: an image, field deadlines, or work that is done in slices. */
  keep(): void {
    if (!this.isKept) this.heap.account(0, OBJECT_BYTES);
    this.isKept = true;
  }

  hash(key: Slice): number {
    const { hash } = this.kind;
    return hash(key, this.context.hashSeed);
  }

  hashOf(entry: Ref): number {
    if (this.kind.storesHashes) return int32At(this.heap.view(entry), offsetOf(entry) + HASH);
    return this.hash(readKey(this.heap, entry, hashedKey));
  }

  get size(): number {
    return int32At(this.view, this.at + SIZE);
  }

  /** The capacity of all entries. */
  get entryBytes(): number {
    return float64At(this.view, this.at + ENTRY_BYTES);
  }

  /** The buckets of the main table below this have moved. */
  get rehashIndex(): number {
    return int32At(this.view, this.at + REHASH_INDEX);
  }

  get isRehashing(): boolean {
    return this.headsOf(Side.Target) !== 0;
  }

  /** The block that has the first entry of each chain. */
  headsOf(side: Side): Ref {
    return int32At(this.view, this.at + side);
  }

  maskOf(side: Side): number {
    // A shift heeds only the low five bits.
    return ~(-1 << int32At(this.view, this.at + side + SHAPE));
  }

  /** No chain has been longer. */
  longestChainOf(side: Side): number {
    return int32At(this.view, this.at + side + SHAPE) >>> SIZE_BITS;
  }

  setSide(side: Side, heads: Ref, mask: number, longestChain: number): void {
    setInt32At(this.view, this.at + side, heads);
    setInt32At(this.view, this.at + side + SHAPE, (longestChain << SIZE_BITS) | (32 - Math.clz32(mask)));
  }

  protected setRehashIndex(index: number): void {
    setInt32At(this.view, this.at + REHASH_INDEX, index);
  }

  protected count(entries: number, bytes: number): void {
    const { view, at } = this;
    setInt32At(view, at + SIZE, int32At(view, at + SIZE) + entries);
    setFloat64At(view, at + ENTRY_BYTES, float64At(view, at + ENTRY_BYTES) + bytes);
  }

  /** Frees the header. */
  protected close(): void {
    this.heap.free(this.ref);
    if (this.isKept) this.heap.account(0, -OBJECT_BYTES);
    this.ref = 0;
    this.view = NO_HEADER;
    this.at = 0;
  }
}
