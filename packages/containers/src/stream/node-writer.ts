import {
  blockSizeFor,
  type Growable,
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  listpackAppend,
  listpackElementSize,
  listpackInit,
  listpackReplace,
  listpackSize,
  listpackSplice,
  listpackWrite,
  NO_BYTES,
  offsetOf,
  type Ref,
  type Slice,
} from '@russet/bytes';
import type { Footprint } from './footprint';
import type { StreamId } from './id';
import { DELETED, SAME_FIELDS } from './node-reader';

export const USUAL_NODE_BYTES = 4096;

/**
 * Changes one node in the heap. It is pointed at each node in turn, because an object for each would
 * cost a twentieth of a typical stream. The node may move: file `ref` afterwards.
 */
export class StreamNodeWriter implements Growable {
  ref: Ref = 0;
  bytes = NO_BYTES;
  start = 0;
  end = 0;
  private footprint: Footprint | undefined = undefined;

  open(footprint: Footprint, ref: Ref): this {
    this.footprint = footprint;
    this.settle(ref);
    this.end = this.start + listpackSize(this.bytes, this.start);
    return this;
  }

  /** Starts a node whose master entry has the fields among `items`, and room for `capacity` bytes. */
  create(footprint: Footprint, capacity: number, items: readonly Slice[], from: number, to: number): this {
    this.footprint = footprint;
    this.settle(footprint.allocate(Math.max(capacity, LISTPACK_EMPTY_SIZE)));
    this.end = this.start;
    listpackInit(this);
    listpackAppend(this, 0);
    listpackAppend(this, 0);
    listpackAppend(this, (to - from) / 2);
    for (let i = from; i < to; i += 2) listpackAppend(this, items[i]);
    listpackAppend(this, 0);
    return this;
  }

  /** Adds an entry, but does not count it. */
  append(
    id: StreamId,
    masterId: StreamId,
    sameFields: boolean,
    items: readonly Slice[],
    from: number,
    to: number,
  ): void {
    const flags = sameFields ? SAME_FIELDS : 0;
    const msDelta = id.msDeltaFrom(masterId);
    const seqDelta = id.seqDeltaFrom(masterId);
    const fieldCount = (to - from) >> 1;
    const count = sameFields ? fieldCount + 3 : fieldCount * 2 + 4;
    const first = sameFields ? from + 1 : from;
    const step = sameFields ? 2 : 1;

    let size = listpackElementSize(flags) + listpackElementSize(msDelta) + listpackElementSize(seqDelta);
    size += listpackElementSize(count) + (sameFields ? 0 : listpackElementSize(fieldCount));
    for (let i = first; i < to; i += step) size += listpackElementSize(items[i]);
    let at = this.end - this.start - 1;
    listpackSplice(this, at, 0, size, count + 1);

    const { bytes, start } = this;
    at = listpackWrite(bytes, start, at, flags);
    at = listpackWrite(bytes, start, at, msDelta);
    at = listpackWrite(bytes, start, at, seqDelta);
    if (!sameFields) at = listpackWrite(bytes, start, at, fieldCount);
    for (let i = first; i < to; i += step) at = listpackWrite(bytes, start, at, items[i]);
    listpackWrite(bytes, start, at, count);
  }

  /** Flags are a one-byte integer, so nothing moves. */
  markDeleted(entryStart: number): void {
    this.bytes[this.start + entryStart] |= DELETED;
  }

  setCounts(live: number, deleted: number): void {
    listpackReplace(this, listpackReplace(this, LISTPACK_HEADER_SIZE, live), deleted);
  }

  resize(length: number): void {
    const { capacity } = this;
    // Past the usual size of a node, doubling would leave a stream mostly slack.
    const growth = capacity < USUAL_NODE_BYTES ? capacity : capacity >> 4;
    if (length > capacity) this.move(Math.max(length, capacity + growth));
    this.end = this.start + length;
  }

  /** Gives back spare capacity. */
  fit(): void {
    const length = this.end - this.start;
    if (blockSizeFor(length) < this.capacity) this.move(length);
  }

  private get capacity(): number {
    return (this.footprint as Footprint).heap.capacity(this.ref);
  }

  private move(capacity: number): void {
    const length = this.end - this.start;
    this.settle((this.footprint as Footprint).reallocate(this.ref, capacity, length));
    this.end = this.start + length;
  }

  private settle(ref: Ref): void {
    this.ref = ref;
    this.bytes = (this.footprint as Footprint).heap.bytes(ref);
    this.start = offsetOf(ref);
  }
}
