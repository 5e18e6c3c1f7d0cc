import { copyBytes, type Heap, NO_BYTES, offsetOf, Slice } from '@russet/bytes/internals';
import type { Image, Instant } from '../../instant';
import { RadixCursor } from './cursor';
import { RadixIndex } from './radix-index';
import type { RadixTree } from './radix-tree';

/** Among the copies, the value of a key that came later. No block has this address. */
const ABSENT = 1;

/** A cursor that has its key spelt out. */
class Walk {
  /** 0 at the end. */
  value = 0;
  readonly key = new Slice();
  private readonly cursor = new RadixCursor();

  constructor(
    readonly index: RadixIndex,
    private readonly keyLength: number | undefined,
  ) {}

  seekAfter(key: Slice | undefined): void {
    const { cursor, index } = this;
    if (key === undefined) this.arrive(cursor.first(index));
    else this.arrive(cursor.locate(index, key) === 0 ? cursor.ceiling(index, key) : cursor.next(index));
  }

  advance(): void {
    this.arrive(this.cursor.next(this.index));
  }

  private arrive(value: number): void {
    this.value = value;
    if (value === 0) return;
    const { cursor, index, key } = this;
    cursor.copyKey(index, resized(key, this.keyLength ?? cursor.keyLength(index)).bytes);
  }
}

function resized(key: Slice, length: number): Slice {
  return key.point(key.bytes.length < length ? new Uint8Array(length) : key.bytes, 0, length);
}

/** The keys and values of an index, in order. Without an instant, the index must not change. */
export class IndexImage implements Image {
  remaining: number;
  /** The key that `next` has come to. */
  readonly key = new Slice(NO_BYTES);
  /** Whether the value that `next` gave is one that `copy` made. */
  isCopy = false;
  private hasBegun = false;
  private isStale = true;
  private live: Walk | undefined;
  private earlier: Walk | undefined = undefined;

  constructor(
    private readonly index: RadixIndex,
    protected readonly instant: Instant | undefined,
    private readonly copy: (value: number) => number,
    private readonly keyLength?: number,
  ) {
    this.remaining = index.size;
    if (index.size === 0) return;
    this.live = new Walk(index, keyLength);
    if (instant !== undefined) index.image = instant.add(this);
  }

  /** The next key's value, or 0 if that key came later. */
  next(): number {
    const { live, earlier } = this;
    if (this.isStale)
      for (const walk of [live, earlier]) walk?.seekAfter(this.hasBegun ? this.key : undefined);
    this.isStale = false;
    this.hasBegun = true;
    const order = !earlier?.value ? -1 : !live?.value ? 1 : live.key.compare(earlier.key);
    this.isCopy = order >= 0;
    const { key, value } = (this.isCopy ? earlier : live) as Walk;
    key.copyTo(resized(this.key, key.length).bytes, 0);
    if (order <= 0) live?.advance();
    if (order >= 0) earlier?.advance();
    if (this.isCopy && value === ABSENT) return 0;
    if (--this.remaining === 0) this.instant?.drop(this);
    return value;
  }

  /** A key is about to come or go, or its value to change. */
  preserve(key: Slice): void {
    this.isStale = true;
    if (this.hasBegun && key.compare(this.key) <= 0) return;
    this.earlier ??= new Walk(new RadixIndex((this.instant as Instant).footprint), this.keyLength);
    if (this.earlier.index.get(key) !== 0) return;
    const value = this.index.get(key);
    this.earlier.index.set(key, value === 0 ? ABSENT : this.copy(value));
  }

  /** The whole index is about to go. */
  preserveAll(): void {
    const live = this.live as Walk;
    for (live.seekAfter(this.hasBegun ? this.key : undefined); live.value !== 0; live.advance())
      this.preserve(live.key);
    this.isStale = true;
    this.live = undefined;
    this.instant?.drop(this);
  }

  /** The index's nodes or values are about to move. */
  forgetPlace(): void {
    this.isStale = true;
  }

  close(): void {
    this.index.image = undefined;
  }
}

/** An index whose values are blocks in its heap, of which the first `sizeOf` bytes matter. */
export class BlockImage extends IndexImage {
  private readonly liveHeap: Heap;

  constructor(
    index: RadixIndex,
    instant: Instant | undefined,
    sizeOf: (block: number) => number,
    keyLength: number,
  ) {
    const copy = (block: number) => {
      const { heap } = (instant as Instant).context;
      const start = offsetOf(block);
      const twin = heap.allocate(sizeOf(block));
      copyBytes(index.heap.bytes(block), start, start + sizeOf(block), heap.bytes(twin), offsetOf(twin));
      return twin;
    };
    super(index, instant, copy, keyLength);
    this.liveHeap = index.heap;
  }

  /** Where the block lies that `next` gave. */
  get heap(): Heap {
    return this.isCopy ? (this.instant as Instant).context.heap : this.liveHeap;
  }
}

/** The values of a tree in the order of their keys, each as `freeze` found it before anything else got hold of it. */
export class TreeImage<Value, Frozen> {
  private readonly slots: IndexImage;
  private readonly copies: (Frozen | undefined)[] = [];

  constructor(
    private readonly tree: RadixTree<Value>,
    instant: Instant | undefined,
    private readonly freeze: (value: Value) => Frozen,
  ) {
    const copy = (slot: number) => -this.copies.push(freeze(tree.valueIn(slot)));
    this.slots = new IndexImage(tree.index, instant, copy);
  }

  get remaining(): number {
    return this.slots.remaining;
  }

  /** Undefined for a key that came later. */
  next(): Frozen | undefined {
    const slot = this.slots.next();
    if (slot >= 0) return slot === 0 ? undefined : this.freeze(this.tree.valueIn(slot));
    const frozen = this.copies[~slot];
    this.copies[~slot] = undefined;
    return frozen;
  }
}
