import type { ReadonlyList, ReadonlyMemberSet, ReadonlyRanking } from '@russet/containers/internals';
import { LIST, SET, SORTED_SET } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { Strings } from './strings';

/** Which elements to read: `count` of them at most, after skipping `offset`. */
interface Window {
  offset: number;
  count: number;
  descending: boolean;
}

export const EVERYTHING: Window = { offset: 0, count: Infinity, descending: false };

/** Elements in the value's own order. A set has no order to reverse. */
export function readElements(db: Database, entry: ReadonlyEntry, window: Window): Strings {
  if (entry.type === 'list') return readList(entry.as(LIST), window);
  if (entry.type === 'set') return readSet(entry.as(SET), window);
  const { cell } = entry.as(SORTED_SET);
  // Redis leaves whatever it has sorted as a skiplist, which OBJECT ENCODING and DUMP show.
  if (cell.object === undefined) db.core.context.heap.ensureObjectRoom(0);
  return readRanking(db.writable(entry).as(SORTED_SET).unpack().ranking, window);
}

/** How many of `size` elements lie in the window. */
export function countIn({ offset, count }: Window, size: number): number {
  return Math.max(0, Math.min(count, size - offset));
}

function readList(list: ReadonlyList, window: Window): Strings {
  const { offset, descending } = window;
  const count = countIn(window, list.length);
  const elements = new Strings(count);
  if (count === 0) return elements;
  const cursor = list.seek(descending ? list.length - 1 - offset : offset, descending);
  while (elements.length < count) elements.push(cursor.next());
  return elements;
}

function readSet(set: ReadonlyMemberSet, window: Window): Strings {
  const count = countIn(window, set.size);
  const members = new Strings(count);
  const cursor = set.cursor.rewind();
  for (let index = 0; members.length < count && cursor.next(); index++) {
    if (index >= window.offset) members.push(cursor.member);
  }
  return members;
}

function readRanking(ranking: ReadonlyRanking, window: Window): Strings {
  const { offset, descending } = window;
  const count = countIn(window, ranking.size);
  const members = new Strings(count);
  if (count === 0) return members;
  let place = ranking.placeAt(descending ? ranking.size - 1 - offset : offset);
  for (; members.length < count; place = ranking.step(place, descending))
    members.push(ranking.memberAt(place));
  return members;
}
