import {
  type Growable,
  listpackDelete,
  listpackFind,
  listpackFirst,
  listpackNext,
  type Slice,
} from '@russet/bytes/internals';

export function firstMatch(bytes: Uint8Array, start: number, value: Slice): number {
  return listpackFind(bytes, start, listpackFirst(bytes, start), value, 1);
}

/** Removes the first or last `limit` elements of a listpack that equal `value`, and returns how many. */
export function removeFromListpack(
  target: Growable,
  value: Slice,
  limit: number,
  backwards: boolean,
): number {
  const { bytes, start } = target;
  const positions: number[] = [];
  for (let position = firstMatch(bytes, start, value); position >= 0; ) {
    if (positions.push(position) === limit && !backwards) break;
    position = listpackFind(bytes, start, listpackNext(bytes, start, position), value, 1);
  }
  const count = Math.min(limit, positions.length);
  // From the last, so that the earlier positions stay true.
  for (let i = 1; i <= count; i++) listpackDelete(target, positions[positions.length - i], 1);
  return count;
}
