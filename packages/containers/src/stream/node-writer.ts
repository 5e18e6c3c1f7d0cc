import {
  blockSizeFor,
  type Growable,
  headerCount,
  type Int64,
  integerAt,
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  listpackElementSize,
  listpackFrame,
  listpackReplace,
  listpackSize,
  listpackWrite,
  NO_BYTES,
  offsetOf,
  parseInt64,
  type Ref,
  type Slice,
  sizeAt,
  stringHeadSize,
  stringLengthAt,
} from '@russet/bytes/internals';
import type { Footprint } from './footprint';
import type { StreamId } from './id';
import { DELETED, SAME_FIELDS, SMALL_INTEGER_SIZE } from './node-reader';

export const USUAL_NODE_BYTES = 4096;

/** No integer takes more in a listpack, and no text more beyond its own bytes. */
const MAX_ELEMENT_OVERHEAD = 10;
/** The integers of an entry. */
const MAX_ENTRY_INTEGERS = 5;

function isSmall(value: Int64): boolean {
  return typeof value === 'number' && value >= 0 && value < 128;
}

function integerSize(value: Int64): number {
  return isSmall(value) ? SMALL_INTEGER_SIZE : listpackElementSize(value);
}

/** Returns the offset after it. */
function writeInteger(bytes: Uint8Array, at: number, value: Int64): number {
  if (!isSmall(value)) return listpackWrite(bytes, 0, at, value);
  bytes[at] = value as number;
  bytes[at + 1] = 1;
  return at + SMALL_INTEGER_SIZE;
}

function isElement(bytes: Uint8Array, at: number, text: Slice): boolean {
  const headSize = stringHeadSize(bytes[at]);
  if (headSize === 0) return integerAt(bytes, at) === parseInt64(text);
  return stringLengthAt(bytes, at) === text.length && text.matchesAt(bytes, at + headSize);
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
  liveCount = 0;
  deletedCount = 0;
  private footprint: Footprint | undefined = undefined;

  open(footprint: Footprint, ref: Ref): this {
    this.footprint = footprint;
    this.settle(ref);
    const { bytes, start } = this;
    const counts = start + LISTPACK_HEADER_SIZE;
    this.end = start + listpackSize(bytes, start);
    this.liveCount = integerAt(bytes, counts) as number;
    this.deletedCount = integerAt(bytes, counts + sizeAt(bytes, counts)) as number;
    return this;
  }

  /** Starts a node whose master entry has the fields among `items`, with room for them all or for `capacity` bytes. */
  create(footprint: Footprint, capacity: number, items: readonly Slice[], from: number, to: number): this {
    const fieldCount = (to - from) >> 1;
    let size =
      LISTPACK_EMPTY_SIZE + 6 * SMALL_INTEGER_SIZE + integerSize(fieldCount) + integerSize(fieldCount + 3);
    for (let i = from; i < to; i++) size += listpackElementSize(items[i]);
    const ref = footprint.allocate(Math.max(capacity, size));
    const bytes = footprint.heap.bytes(ref);
    const start = offsetOf(ref);
    let at = writeInteger(bytes, start + LISTPACK_HEADER_SIZE, 0);
    at = writeInteger(bytes, writeInteger(bytes, at, 0), fieldCount);
    for (let i = from; i < to; i += 2) at = listpackWrite(bytes, 0, at, items[i]);
    listpackFrame(bytes, start, writeInteger(bytes, at, 0) + 1 - start, fieldCount + 4);
    return this.open(footprint, ref);
  }

  /** Adds an entry of the fields and values `items[from]` up to `items[to]`, which have `textBytes` in all. */
  append(
    id: StreamId,
    masterId: StreamId,
    items: readonly Slice[],
    from: number,
    to: number,
    textBytes: number,
  ): void {
    const sameFields = this.hasMasterFields(items, from, to);
    const msDelta = id.msDeltaFrom(masterId);
    const seqDelta = id.seqDeltaFrom(masterId);
    const fieldCount = (to - from) >> 1;
    const count = sameFields ? fieldCount + 3 : fieldCount * 2 + 4;
    const first = sameFields ? from + 1 : from;
    const step = sameFields ? 2 : 1;

    // The exact size matters only if the entry might not fit.
    const length = this.end - this.start;
    if (length + textBytes + (to - from + MAX_ENTRY_INTEGERS) * MAX_ELEMENT_OVERHEAD > this.capacity) {
      let size = integerSize(msDelta) + integerSize(seqDelta) + integerSize(count) + SMALL_INTEGER_SIZE;
      if (!sameFields) size += integerSize(fieldCount);
      for (let i = first; i < to; i += step) size += listpackElementSize(items[i]);
      this.reserve(length + size);
    }

    const { bytes, start } = this;
    const elements = headerCount(bytes, start) + count + 1;
    let at = writeInteger(bytes, this.end - 1, sameFields ? SAME_FIELDS : 0);
    at = writeInteger(bytes, at, msDelta);
    at = writeInteger(bytes, at, seqDelta);
    if (!sameFields) at = writeInteger(bytes, at, fieldCount);
    for (let i = first; i < to; i += step) at = listpackWrite(bytes, 0, at, items[i]);
    this.end = writeInteger(bytes, at, count) + 1;
    listpackFrame(bytes, start, this.end - start, elements);
    this.setCounts(this.liveCount + 1, this.deletedCount);
  }

  /** Flags are a one-byte integer, so nothing moves. */
  markDeleted(entryStart: number): void {
    this.bytes[entryStart] |= DELETED;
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
    this.reserve(length);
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

  /** Whether every other one of `items`, from `from` up to `to`, is the master entry's field in that place. */
  private hasMasterFields(items: readonly Slice[], from: number, to: number): boolean {
    const { bytes } = this;
    let at = this.start + LISTPACK_HEADER_SIZE;
    at += sizeAt(bytes, at);
    at += sizeAt(bytes, at);
    if (integerAt(bytes, at) !== (to - from) >> 1) return false;
    for (let i = from; i < to; i += 2) {
      at += sizeAt(bytes, at);
      if (!isElement(bytes, at, items[i])) return false;
    }
    return true;
  }

  private reserve(length: number): void {
    const { capacity } = this;
    // Past the usual size of a node, growing by half would leave a stream much slack.
    const growth = capacity >> (capacity < USUAL_NODE_BYTES ? 1 : 4);
    if (length > capacity) this.move(Math.max(length, capacity + growth));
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
