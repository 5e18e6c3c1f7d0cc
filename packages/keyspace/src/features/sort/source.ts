import type { StringList } from '@russet/bytes/internals';
import type { ReadonlyList, ReadonlyMemberSet, ReadonlyRanking } from '@russet/containers/internals';
import { LIST, SET, SORTED_SET } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';

/** Which elements to read: `count` of them at most, after skipping `offset`. */
interface Window {
  offset: number;
  count: number;
  descending: boolean;
}

export const EVERYTHING: Window = { offset: 0, count: Infinity, descending: false };

/** Copies elements in the value's own order. A set has no order to reverse. */
export function readElements(db: Database, entry: ReadonlyEntry, window: Window, into: StringList): void {
  if (entry.type === 'list') readList(entry.as(LIST), window, into);
  else if (entry.type === 'set') readSet(entry.as(SET), window, into);
  else readRanking(unpacked(db, entry), window, into);
}

function unpacked(db: Database, entry: ReadonlyEntry): ReadonlyRanking {
  // Redis leaves whatever it has sorted as a skiplist, which OBJECT ENCODING and DUMP show.
  return db.writable(entry).as(SORTED_SET).unpack().ranking;
}

/** How many of `size` elements lie in the window. */
export function countIn({ offset, count }: Window, size: number): number {
  return Math.max(0, Math.min(count, size - offset));
}

function readList(list: ReadonlyList, window: Window, into: StringList): void {
  const { offset, descending } = window;
  const count = countIn(window, list.length);
  into.reserve(count);
  if (count === 0) return;
  const cursor = list.seek(descending ? list.length - 1 - offset : offset, descending);
  while (into.length < count) into.push(cursor.next());
}

function readSet(set: ReadonlyMemberSet, window: Window, into: StringList): void {
  const count = countIn(window, set.size);
  into.reserve(count);
  const cursor = set.cursor.rewind();
  for (let index = 0; into.length < count && cursor.next(); index++) {
    if (index >= window.offset) into.push(cursor.member);
  }
}

function readRanking(ranking: ReadonlyRanking, window: Window, into: StringList): void {
  const { offset, descending } = window;
  const count = countIn(window, ranking.size);
  into.reserve(count);
  if (count === 0) return;
  let place = ranking.placeAt(descending ? ranking.size - 1 - offset : offset);
  for (; into.length < count; place = ranking.step(place, descending)) into.push(ranking.memberAt(place));
}
