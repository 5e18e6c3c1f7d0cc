import {
  blockSizeFor,
  type Growable,
  type Int64,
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
} from '@russet/bytes/internals';
import type { Footprint } from './footprint';
import type { StreamId } from './id';
import { DELETED, SAME_FIELDS } from './node-reader';

export const USUAL_NODE_BYTES = 4096;

/** Most of a node's integers are 0 to 127, which a listpack holds as that byte and a backlen of 1. */
const SMALL_INTEGER_SIZE = 2;

function isSmall(value: Int64): boolean {
  return typeof value === 'number' && value >= 0 && value < 128;
}

function integerSize(value: Int64): number {
  return isSmall(value) ? SMALL_INTEGER_SIZE : listpackElementSize(value);
}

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

    let size = integerSize(msDelta) + integerSize(seqDelta) + integerSize(count) + SMALL_INTEGER_SIZE;
    if (!sameFields) size += integerSize(fieldCount);
    for (let i = first; i < to; i += step) size += listpackElementSize(items[i]);
    let at = this.end - this.start - 1;
    listpackSplice(this, at, 0, size, count + 1);

    at = this.writeInteger(at, flags);
    at = this.writeInteger(at, msDelta);
    at = this.writeInteger(at, seqDelta);
    if (!sameFields) at = this.writeInteger(at, fieldCount);
    for (let i = first; i < to; i += step) at = listpackWrite(this.bytes, this.start, at, items[i]);
    this.writeInteger(at, count);
  }

  /** Flags are a one-byte integer, so nothing moves. */
  markDeleted(entryStart: number): void {
    this.bytes[this.start + entryStart] |= DELETED;
  }

  setCounts(live: number, deleted: number): void {
    const { bytes } = this;
    const at = this.start + LISTPACK_HEADER_SIZE;
    if ((live | deleted | bytes[at] | bytes[at + SMALL_INTEGER_SIZE]) < 128) {
      bytes[at] = live;
      bytes[at + SMALL_INTEGER_SIZE] = deleted;
    } else {
      listpackReplace(this, listpackReplace(this, LISTPACK_HEADER_SIZE, live), deleted);
    }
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

  private writeInteger(position: number, value: Int64): number {
    const { bytes, start } = this;
    if (!isSmall(value)) return listpackWrite(bytes, start, position, value);
    bytes[start + position] = value as number;
    bytes[start + position + 1] = 1;
    return position + SMALL_INTEGER_SIZE;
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
