import {
  type Heap,
  int32At,
  MAX_SLAB_BLOCK,
  offsetOf,
  type Ref,
  type Slice,
  setInt32At,
  setUint16At,
  uint16At,
  wordsOf,
} from '@russet/bytes/internals';

/*
 * A dict entry is one heap block, which has only the parts that the dict's owner needs:
 *
 *     | next: 4 | key length: 1 | key offset: 1 | hash: 4 | value length: 2 | tag: 4 | key | value | spare |
 *     | next: 4 | key length: 1 | key offset: 1 | hash: 4 | value length: 2 | key | value | spare |
 *     | next: 4 | key length: 1 | key offset: 1 | hash: 4 | the owner's bytes | key |
 *     | next: 4 | key length: 1 | key offset: 1 | key |
 *
 * The tag and the value mean whatever the owner wants. A key of 255 bytes or more has its length in the 4 bytes
 * before it, and an oversized block keeps its value's length in its last 4.
 */
export const NEXT = 0;
const KEY_SHAPE = 4;
export const HASH = 6;
export const BARE_HEADER = 6;
export const HASHED_HEADER = 10;
const VALUE_LENGTH = 10;
const TAG = 12;
export const UNTAGGED_HEADER = 12;
export const HEADER = 16;
const LONG_KEY = 255;
const LONG_LENGTH = 4;

/** Where a key starts in its block, after a header of at most 251 bytes. */
export function keyOffsetFor(headerBytes: number, keyLength: number): number {
  return keyLength < LONG_KEY ? headerBytes : headerBytes + LONG_LENGTH;
}

/** The block size that an entry needs. */
export function entrySize(valueOffset: number, valueLength: number): number {
  const size = valueOffset + valueLength;
  return size > MAX_SLAB_BLOCK ? size + LONG_LENGTH : size;
}

export function nextOf(heap: Heap, entry: Ref): Ref {
  return int32At(heap.view(entry), offsetOf(entry) + NEXT);
}

export function setNext(heap: Heap, entry: Ref, next: Ref): void {
  setInt32At(heap.view(entry), offsetOf(entry) + NEXT, next);
}

/** For an entry with a value. */
export function hasTag(heap: Heap, entry: Ref): boolean {
  const shape = uint16At(heap.view(entry), offsetOf(entry) + KEY_SHAPE);
  return shape >> 8 === keyOffsetFor(HEADER, shape & 0xff);
}

export function tagOf(heap: Heap, entry: Ref): number {
  return tagIn(heap.view(entry), entry);
}

export function tagIn(view: DataView, entry: Ref): number {
  return int32At(view, offsetOf(entry) + TAG);
}

export function setTag(heap: Heap, entry: Ref, tag: number): void {
  setTagIn(heap.view(entry), entry, tag);
}

export function setTagIn(view: DataView, entry: Ref, tag: number): void {
  setInt32At(view, offsetOf(entry) + TAG, tag);
}

export function writeKey(heap: Heap, entry: Ref, keyOffset: number, key: Slice): void {
  const view = heap.view(entry);
  const at = offsetOf(entry);
  const { length } = key;
  setUint16At(view, at + KEY_SHAPE, Math.min(length, LONG_KEY) | (keyOffset << 8));
  if (length >= LONG_KEY) setInt32At(view, at + keyOffset - LONG_LENGTH, length);
  key.copyTo(heap.bytes(entry), at + keyOffset);
}

export function keyOffsetOf(heap: Heap, entry: Ref): number {
  return uint16At(heap.view(entry), offsetOf(entry) + KEY_SHAPE) >> 8;
}

function keyLengthAt(view: DataView, start: number, shape: number): number {
  return (shape & 0xff) === LONG_KEY ? int32At(view, start - LONG_LENGTH) : shape & 0xff;
}

export function readKey(heap: Heap, entry: Ref, into: Slice): Slice {
  const view = heap.view(entry);
  const shape = uint16At(view, offsetOf(entry) + KEY_SHAPE);
  const start = offsetOf(entry) + (shape >> 8);
  return into.point(heap.bytes(entry), start, start + keyLengthAt(view, start, shape));
}

/** `view` is `heap.view(entry)`. Keys tend to share a prefix, so it compares from the end. */
export function hasKey(view: DataView, entry: Ref, key: Slice): boolean {
  const shape = uint16At(view, offsetOf(entry) + KEY_SHAPE);
  const start = offsetOf(entry) + (shape >> 8);
  const length = keyLengthAt(view, start, shape);
  if (length !== key.length) return false;
  const words = wordsOf(key.bytes);
  if (length < 4 || words === undefined) return compareKey(view, entry, key) === 0;
  for (let i = length - 4; i > 0; i -= 4)
    if (int32At(view, start + i) !== int32At(words, key.start + i)) return false;
  return int32At(view, start) === int32At(words, key.start);
}

/** Four bytes as an integer that sorts as they do. */
function orderedAt(view: DataView, at: number): number {
  return view.getInt32(at) ^ (1 << 31);
}

/** Orders an entry's key against `key`, as `Slice.compare` does. `view` is `heap.view(entry)`. */
export function compareKey(view: DataView, entry: Ref, key: Slice): number {
  const shape = uint16At(view, offsetOf(entry) + KEY_SHAPE);
  const start = offsetOf(entry) + (shape >> 8);
  const length = keyLengthAt(view, start, shape);
  const shared = Math.min(length, key.length);
  const words = wordsOf(key.bytes);
  if (words === undefined || shared < 4) {
    for (let i = 0; i < shared; i++) {
      const difference = view.getUint8(start + i) - key.bytes[key.start + i];
      if (difference !== 0) return difference;
    }
  } else {
    for (let done = 0; done < shared; done += 4) {
      // The last word overlaps the one before it, in place of a loop over the odd bytes.
      const i = Math.min(done, shared - 4);
      const own = orderedAt(view, start + i);
      const other = orderedAt(words, key.start + i);
      if (own !== other) return own < other ? -1 : 1;
    }
  }
  return length - key.length;
}

/** Where the key ends and any value starts, in `heap.bytes(entry)` and in `view`, which is `heap.view(entry)`. */
export function valueOffsetIn(view: DataView, entry: Ref): number {
  const shape = uint16At(view, offsetOf(entry) + KEY_SHAPE);
  const start = offsetOf(entry) + (shape >> 8);
  return start + keyLengthAt(view, start, shape);
}

export function valueLengthIn(view: DataView, entry: Ref): number {
  return entry < 0
    ? int32At(view, view.byteLength - LONG_LENGTH)
    : uint16At(view, offsetOf(entry) + VALUE_LENGTH);
}

export function setValueLength(view: DataView, entry: Ref, length: number): void {
  if (entry < 0) setInt32At(view, view.byteLength - LONG_LENGTH, length);
  else setUint16At(view, offsetOf(entry) + VALUE_LENGTH, length);
}

/** The longest value that the entry's block can hold. */
export function valueCapacityOf(heap: Heap, entry: Ref): number {
  const end = offsetOf(entry) + heap.capacity(entry) - (entry < 0 ? LONG_LENGTH : 0);
  return end - valueOffsetIn(heap.view(entry), entry);
}

export function readValue(heap: Heap, entry: Ref, into: Slice): Slice {
  const view = heap.view(entry);
  const start = valueOffsetIn(view, entry);
  return into.point(heap.bytes(entry), start, start + valueLengthIn(view, entry));
}
