import {
  type Heap,
  int32At,
  MAX_SLAB_BLOCK,
  offsetOf,
  type Ref,
  type Slice,
  setInt32At,
  uint16At,
} from '@russet/bytes/internals';

/*
 * A dict entry is one heap block:
 *
 *     | next: 4 | hash: 4 | key length: 2 | value length: 2 | tag: 4 | key | value | spare |
 *
 * The tag and the value mean whatever the dict's owner wants. An oversized block keeps its two
 * lengths, 4 bytes each, at its very end instead.
 */
export const NEXT = 0;
export const HASH = 4;
const KEY_LENGTH = 8;
const VALUE_LENGTH = 10;
export const TAG = 12;
export const HEADER = 16;
const LONG_LENGTHS = 8;

/** The block size that an entry needs. */
export function entrySize(keyLength: number, valueLength: number): number {
  const size = HEADER + keyLength + valueLength;
  return size > MAX_SLAB_BLOCK ? size + LONG_LENGTHS : size;
}

export function nextOf(heap: Heap, entry: Ref): Ref {
  return int32At(heap.view(entry), offsetOf(entry) + NEXT);
}

export function setNext(heap: Heap, entry: Ref, next: Ref): void {
  setInt32At(heap.view(entry), offsetOf(entry) + NEXT, next);
}

export function hashOf(heap: Heap, entry: Ref): number {
  return int32At(heap.view(entry), offsetOf(entry) + HASH);
}

export function tagOf(heap: Heap, entry: Ref): number {
  return tagIn(heap.view(entry), entry);
}

export function tagIn(view: DataView, entry: Ref): number {
  return int32At(view, offsetOf(entry) + TAG);
}

export function setTag(heap: Heap, entry: Ref, tag: number): void {
  setInt32At(heap.view(entry), offsetOf(entry) + TAG, tag);
}

export function keyLengthIn(view: DataView, entry: Ref): number {
  return entry < 0 ? longLength(view, 0) : uint16At(view, offsetOf(entry) + KEY_LENGTH);
}

export function valueLengthIn(view: DataView, entry: Ref): number {
  return entry < 0 ? longLength(view, 4) : uint16At(view, offsetOf(entry) + VALUE_LENGTH);
}

function longLength(view: DataView, offset: number): number {
  return int32At(view, view.byteLength - LONG_LENGTHS + offset);
}

export function setLengths(view: DataView, entry: Ref, keyLength: number, valueLength: number): void {
  if (entry < 0) {
    setInt32At(view, view.byteLength - 8, keyLength);
    setInt32At(view, view.byteLength - 4, valueLength);
  } else {
    setInt32At(view, offsetOf(entry) + KEY_LENGTH, keyLength | (valueLength << 16));
  }
}

/** Where the value starts, in `heap.bytes(entry)` and in `view`, which is `heap.view(entry)`. */
export function valueOffsetIn(view: DataView, entry: Ref): number {
  return offsetOf(entry) + HEADER + keyLengthIn(view, entry);
}

/** The longest value that the entry's block can hold. */
export function valueCapacityOf(heap: Heap, entry: Ref): number {
  return (
    heap.capacity(entry) - HEADER - keyLengthIn(heap.view(entry), entry) - (entry < 0 ? LONG_LENGTHS : 0)
  );
}

export function readKey(heap: Heap, entry: Ref, into: Slice): Slice {
  const start = offsetOf(entry) + HEADER;
  return into.point(heap.bytes(entry), start, start + keyLengthIn(heap.view(entry), entry));
}

export function readValue(heap: Heap, entry: Ref, into: Slice): Slice {
  const view = heap.view(entry);
  const start = valueOffsetIn(view, entry);
  return into.point(heap.bytes(entry), start, start + valueLengthIn(view, entry));
}
