// A listpack that changes fills its `Growable`. A value to be written must not point into that same
// listpack, whose bytes move first.

import { writeInt32 } from '../byte-order';
import { copyBytes, type Growable } from '../slice';
import { END, type ListpackValue, sizeAt, stored, storedSize, writeStored } from './element';
import {
  elementOrNone,
  headerCount,
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  listpackCount,
  setHeaderCount,
  UNKNOWN_COUNT,
} from './read';

/** Makes `target` an empty listpack. */
export function listpackInit(target: Growable): void {
  target.resize(LISTPACK_EMPTY_SIZE);
  listpackFrame(target.bytes, target.start, LISTPACK_EMPTY_SIZE, 0);
}

/** Writes the header and the end marker of a listpack of `size` bytes. */
export function listpackFrame(bytes: Uint8Array, start: number, size: number, count: number): void {
  writeInt32(bytes, start, size);
  setHeaderCount(bytes, start, count);
  bytes[start + size - 1] = END;
}

/** The bytes that a value takes in a listpack. */
export function listpackElementSize(value: ListpackValue): number {
  return storedSize(stored(value));
}

/** Writes an element into room made by `listpackSplice`, and returns the position after it. */
export function listpackWrite(
  bytes: Uint8Array,
  start: number,
  position: number,
  value: ListpackValue,
): number {
  return writeStored(bytes, start + position, stored(value)) - start;
}

/** Turns `removed` bytes at `position` into room for `added` bytes, which the caller then fills with elements. */
export function listpackSplice(
  target: Growable,
  position: number,
  removed: number,
  added: number,
  countChange: number,
): void {
  const oldSize = target.end - target.start;
  const size = oldSize - removed + added;
  if (size > oldSize) target.resize(size);
  const { bytes, start } = target;
  const tail = position + removed;
  if (size !== oldSize && tail < oldSize - 1) {
    bytes.copyWithin(start + position + added, start + tail, start + oldSize - 1);
  }
  const count = headerCount(bytes, start);
  listpackFrame(bytes, start, size, count === UNKNOWN_COUNT ? count : count + countChange);
  if (size < oldSize) target.resize(size);
}

/**
 * Turns `removed` bytes at `position` into room for `added` bytes before the element at `before`, and returns where
 * that room is. The caller fills it with as many elements as it lost. The listpack is resized at most once.
 */
export function listpackRelocate(
  target: Growable,
  position: number,
  removed: number,
  added: number,
  before: number,
): number {
  if (added !== removed) listpackSplice(target, position, removed, added, 0);
  const { bytes, start } = target;
  if (before <= position) {
    if (before < position) bytes.copyWithin(start + before + added, start + before, start + position);
    return before;
  }
  const room = before - removed;
  if (room > position) bytes.copyWithin(start + position, start + position + added, start + room + added);
  return room;
}

function put(target: Growable, position: number, removed: number, value: ListpackValue): number {
  const element = stored(value);
  const size = storedSize(element);
  if (size !== removed) listpackSplice(target, position, removed, size, removed === 0 ? 1 : 0);
  writeStored(target.bytes, target.start + position, element);
  return position + size;
}

/** Inserts before `position`, and returns the position after the new element, where another can go. */
export function listpackInsert(target: Growable, position: number, value: ListpackValue): number {
  return put(target, position, 0, value);
}

/** Inserts two elements with one resize, and returns the position after them. */
export function listpackInsertPair(
  target: Growable,
  position: number,
  first: ListpackValue,
  second: ListpackValue,
): number {
  const a = stored(first);
  const b = stored(second);
  listpackSplice(target, position, 0, storedSize(a) + storedSize(b), 2);
  const { bytes, start } = target;
  return writeStored(bytes, writeStored(bytes, start + position, a), b) - start;
}

export function listpackAppend(target: Growable, value: ListpackValue): void {
  put(target, target.end - target.start - 1, 0, value);
}

/** Returns the position after the new element, which may be `listpackEnd`. */
export function listpackReplace(target: Growable, position: number, value: ListpackValue): number {
  return put(target, position, sizeAt(target.bytes, target.start + position), value);
}

/** Deletes up to `count` elements, and returns the position of the one that followed them, or -1. */
export function listpackDelete(target: Growable, position: number, count: number): number {
  const { bytes, start } = target;
  let at = start + position;
  let deleted = 0;
  for (; deleted < count && bytes[at] !== END; deleted++) at += sizeAt(bytes, at);
  listpackSplice(target, position, at - start - position, 0, -deleted);
  return elementOrNone(target.bytes, target.start, position);
}

/** Inserts all the elements of another listpack before `position`. */
export function listpackMerge(target: Growable, position: number, source: Growable): void {
  const { bytes, start, end } = source;
  listpackSplice(target, position, 0, end - start - LISTPACK_EMPTY_SIZE, listpackCount(bytes, start));
  copyBytes(bytes, start + LISTPACK_HEADER_SIZE, end - 1, target.bytes, target.start + position);
}

/** Moves the elements from `position` on to `tail`, whose contents are replaced. */
export function listpackSplit(source: Growable, position: number, tail: Growable): void {
  const { bytes, start, end } = source;
  const moved = end - 1 - start - position;
  tail.resize(LISTPACK_EMPTY_SIZE + moved);
  copyBytes(bytes, start + position, end - 1, tail.bytes, tail.start + LISTPACK_HEADER_SIZE);
  listpackFrame(tail.bytes, tail.start, LISTPACK_EMPTY_SIZE + moved, UNKNOWN_COUNT);
  listpackSplice(source, position, moved, 0, -listpackCount(tail.bytes, tail.start));
}
