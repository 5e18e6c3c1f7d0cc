import { type BytesLike, Heap, Slice, scratch } from '@russet/bytes/internals';
import { Footprint } from '../footprint';
import { RadixCursor } from './cursor';
import { describeRadix, type RadixDescription } from './describe';
import { RadixIndex } from './radix-index';

export interface RadixWalk {
  /** The key to start at; if it is missing, the next one in the direction of the walk. */
  from?: BytesLike;
  reverse?: boolean;
}

const walk = scratch(() => new RadixCursor());

/** An ordered map from bytes to any values, as a path-compressed radix tree. */
export class RadixTree<Value> {
  readonly index: RadixIndex;
  /** The index holds positions in here, counted from 1. */
  private slots: (Value | undefined)[] = [];
  private vacant: number[] | undefined = undefined;

  constructor(footprint = new Footprint(new Heap())) {
    this.index = new RadixIndex(footprint);
  }

  get size(): number {
    return this.index.size;
  }

  get nodeCount(): number {
    return this.index.nodeCount;
  }

  /** @internal The number that the next new key will have in `index`, for as long as it stays. */
  get nextSlot(): number {
    return this.vacant?.at(-1) ?? this.slots.length + 1;
  }

  has(key: BytesLike): boolean {
    return this.index.get(Slice.from(key)) !== 0;
  }

  get(key: BytesLike): Value | undefined {
    this.preserve(key);
    const slot = this.index.get(Slice.from(key));
    return slot === 0 ? undefined : this.valueIn(slot);
  }

  set(key: BytesLike, value: Value): this {
    const name = Slice.from(key);
    this.preserve(name);
    const { nextSlot } = this;
    const slot = this.index.add(name, nextSlot) || (this.vacant?.pop() ?? nextSlot);
    this.slots[slot - 1] = value;
    return this;
  }

  delete(key: BytesLike): boolean {
    this.preserve(key);
    const slot = this.index.delete(Slice.from(key));
    if (slot !== 0) this.vacate(slot);
    return slot !== 0;
  }

  /** The pair with the greatest key that is not above `key`. */
  floor(key: BytesLike): [key: Uint8Array, value: Value] | undefined {
    return this.entries({ from: key, reverse: true }).next().value;
  }

  /** The pair with the least key that is not below `key`. */
  ceiling(key: BytesLike): [key: Uint8Array, value: Value] | undefined {
    return this.entries({ from: key }).next().value;
  }

  /** The value of the greatest key. */
  last(): Value | undefined {
    return this.size === 0 ? undefined : this.valueIn(this.index.last());
  }

  /** @internal For a tree that is being freed, and is not empty. */
  deleteLast(): void {
    const slot = this.index.last();
    this.index.drain(1);
    this.vacate(slot);
  }

  /** The pairs in key order. The tree may change during the walk. */
  *entries({ from, reverse = false }: RadixWalk = {}): Generator<[key: Uint8Array, value: Value], undefined> {
    const { index } = this;
    const cursor = new RadixCursor();
    const seek = (key: Slice) => (reverse ? cursor.floor(index, key) : cursor.ceiling(index, key));
    let slot = from === undefined ? cursor[reverse ? 'last' : 'first'](index) : seek(Slice.from(from));
    while (slot !== 0) {
      const key = new Slice(cursor.key(index));
      yield [key.toBytes(), this.slots[slot - 1] as Value];
      slot = cursor.locate(index, key) === 0 ? seek(key) : cursor[reverse ? 'previous' : 'next'](index);
    }
  }

  [Symbol.iterator](): Iterator<[key: Uint8Array, value: Value]> {
    return this.entries();
  }

  /** The values in key order. */
  values(): Value[] {
    const values = new Array<Value>(this.size);
    for (let i = 0, slot = walk.first(this.index); slot !== 0; slot = walk.next(this.index))
      values[i++] = this.valueIn(slot);
    return values;
  }

  describe(from = 0, count = 64): RadixDescription {
    return describeRadix(this.index, from, count);
  }

  /** Tells the tree's image that a value may be about to change, as `get` does. */
  preserve(key: BytesLike): void {
    this.index.image?.preserve(Slice.from(key));
  }

  /** The value that a number in `index` stands for. */
  valueIn(slot: number): Value {
    return this.slots[slot - 1] as Value;
  }

  /** Needed only in a shared heap. */
  compact(): void {
    this.index.compact(Number.POSITIVE_INFINITY);
  }

  /** Needed only in a shared heap. */
  free(): void {
    this.index.free();
  }

  check(): void {
    this.index.check();
  }

  private vacate(slot: number): void {
    if (this.size === 0) {
      this.slots = [];
      this.vacant = undefined;
      return;
    }
    this.slots[slot - 1] = undefined;
    this.vacant ??= [];
    this.vacant.push(slot);
  }
}
