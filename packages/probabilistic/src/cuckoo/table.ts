import { type Heap, MURMUR_LOW } from '@russet/bytes/internals';
import { Region } from '../memory/region';

export const FREE = 0;

/** Each of a fingerprint's two positions gives the other, so it can move without its item. */
export function otherPosition(position: number, fingerprint: number): number {
  return position ^ Math.imul(fingerprint, MURMUR_LOW);
}

/** A power of two of buckets, each of a few slots, each a byte. A position's low bits choose its bucket. */
export class Table extends Region {
  constructor(
    heap: Heap,
    readonly buckets: number,
    private readonly bucketSize: number,
  ) {
    super(heap, buckets * bucketSize);
  }

  /** The first slot, in either of the two buckets, that holds `wanted`; or -1. */
  find(position: number, fingerprint: number, wanted: number): number {
    const slot = this.findIn(position, wanted);
    return slot >= 0 ? slot : this.findIn(otherPosition(position, fingerprint), wanted);
  }

  countIn(position: number, fingerprint: number): number {
    let count = 0;
    for (let i = 0, first = this.firstSlot(position); i < this.bucketSize; i++)
      if (this.byte(first + i) === fingerprint) count++;
    return count;
  }

  /** The first slot from this one on that is not free, or the table's length. */
  nextTaken(from: number): number {
    const { view, start, length } = this;
    let slot = from;
    while (slot + 4 <= length && view.getInt32(start + slot, true) === FREE) slot += 4;
    while (slot < length && view.getUint8(start + slot) === FREE) slot++;
    return slot;
  }

  /** Takes a free slot, if there is one. */
  place(position: number, fingerprint: number): boolean {
    const slot = this.find(position, fingerprint, FREE);
    if (slot >= 0) this.setByte(slot, fingerprint);
    return slot >= 0;
  }

  /** Pushes fingerprints to their other buckets until one finds room. If none does, all is as it was. */
  displace(position: number, fingerprint: number, maxMoves: number): boolean {
    let carried = fingerprint;
    for (let move = 0; move < maxMoves; move++) {
      carried = this.exchange(position, move, carried);
      position = otherPosition(position, carried);
      const slot = this.findIn(position, FREE);
      if (slot < 0) continue;
      this.setByte(slot, carried);
      return true;
    }
    for (let move = maxMoves - 1; move >= 0; move--) {
      position = otherPosition(position, carried);
      carried = this.exchange(position, move, carried);
    }
    return false;
  }

  private firstSlot(position: number): number {
    return Math.imul(position & (this.buckets - 1), this.bucketSize);
  }

  private findIn(position: number, wanted: number): number {
    const { view, start } = this;
    const first = this.firstSlot(position);
    for (let slot = first; slot < first + this.bucketSize; slot++)
      if (view.getUint8(start + slot) === wanted) return slot;
    return -1;
  }

  private exchange(position: number, move: number, fingerprint: number): number {
    const slot = this.firstSlot(position) + (move % this.bucketSize);
    const evicted = this.byte(slot);
    this.setByte(slot, fingerprint);
    return evicted;
  }
}
