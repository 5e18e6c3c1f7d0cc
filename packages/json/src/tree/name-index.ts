/*
 * Finds the members of a large object by name: an open-addressed table of their positions. Deleting a member moves
 * only the last one, so no other position ever changes.
 *
 *     | slots: 4 | slots taken: 4 | slots of | the hash's bits above the mask, position + 1 below | |
 *
 * The mask has as many bits as the number of slots. A free slot is 0, and one whose member has gone has all the bits
 * of the mask.
 */

import { type Heap, offsetOf, Random, type Ref, type Slice } from '@russet/bytes/internals';
import { hashBytes } from '@russet/containers/internals';
import type { Store } from './store';

const HEADER = 8;
const MIN_SLOTS = 8;
/** The share of slots that are in use. With fewer, the index of short names would take more than their text. */
const MIN_LOAD = 0.45;
const FIRST_LOAD = 0.6;
const MAX_LOAD = 0.85;

let seed: number | undefined;

export function newIndex(store: Store, count: number): Ref {
  const slots = Math.max(MIN_SLOTS, Math.ceil(count / FIRST_LOAD));
  const index = store.allocate(HEADER + slots * 4);
  store.heap.bytes(index).fill(0, offsetOf(index), offsetOf(index) + HEADER + slots * 4);
  store.heap.view(index).setInt32(offsetOf(index), slots, true);
  return index;
}

/** Whether an index has room for one more name, and is not far too large for `count`. */
export function isIndexFit(heap: Heap, index: Ref, count: number): boolean {
  const view = heap.view(index);
  const slots = view.getInt32(offsetOf(index), true);
  return (
    view.getInt32(offsetOf(index) + 4, true) + 1 <= slots * MAX_LOAD &&
    (slots === MIN_SLOTS || count >= slots * MIN_LOAD)
  );
}

/** The search for one name. */
export class Probe {
  private readonly view: DataView;
  private readonly start: number;
  private readonly slots: number;
  private readonly mask: number;
  private readonly hash: number;
  private slot: number;

  constructor(heap: Heap, index: Ref, name: Slice) {
    seed ??= new Random().int32();
    this.view = heap.view(index);
    this.start = offsetOf(index);
    this.slots = this.view.getInt32(this.start, true);
    this.mask = -1 >>> Math.clz32(this.slots);
    this.hash = hashBytes(name, seed);
    this.slot = ((this.hash >>> 1) % this.slots) - 1;
  }

  /** The next position at which the name may be, or -1. */
  next(): number {
    const { mask } = this;
    for (;;) {
      if (++this.slot === this.slots) this.slot = 0;
      const entry = this.view.getInt32(this.start + HEADER + this.slot * 4, true);
      if (entry === 0) return -1;
      if (((entry ^ this.hash) & ~mask) === 0 && (entry & mask) !== mask) return (entry & mask) - 1;
    }
  }

  /** Once `next` has given -1. */
  add(position: number): void {
    this.fill((this.hash & ~this.mask) | (position + 1));
    this.view.setInt32(this.start + 4, this.view.getInt32(this.start + 4, true) + 1, true);
  }

  /** Removes what `next` gave last. */
  remove(): void {
    this.fill(this.mask);
  }

  private fill(entry: number): void {
    this.view.setInt32(this.start + HEADER + this.slot * 4, entry, true);
  }
}
