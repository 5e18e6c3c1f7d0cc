import { LIST, type List, type MemberSet, type Ranking, SET, SORTED_SET } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';

/** Which elements to read: `count` of them at most, after skipping `offset`. */
interface Window {
  offset: number;
  count: number;
  descending: boolean;
}

export const EVERYTHING: Window = { offset: 0, count: Infinity, descending: false };

/** Elements in the value's own order, one character per byte. A set has no order to reverse. */
export function readElements(db: Database, entry: Entry, window: Window): string[] {
  if (entry.type === 'list') return readList(entry.as(LIST), window);
  if (entry.type === 'set') return readSet(entry.as(SET)).splice(window.offset, window.count);
  const set = entry.as(SORTED_SET);
  // Redis leaves whatever it has sorted as a skiplist, which OBJECT ENCODING and DUMP show.
  db.preserve(entry);
  return readRanking(set.unpack().ranking, window);
}

function readList(list: List, { offset, count, descending }: Window): string[] {
  if (offset >= list.length) return [];
  const cursor = list.seek(descending ? list.length - 1 - offset : offset, descending);
  return Array.from({ length: Math.min(count, list.length - offset) }, () => cursor.next().latin1());
}

function readSet(set: MemberSet): string[] {
  const members: string[] = [];
  for (const cursor = set.cursor.rewind(); cursor.next(); ) members.push(cursor.member.latin1());
  return members;
}

function readRanking(ranking: Ranking, { offset, count, descending }: Window): string[] {
  if (offset >= ranking.size) return [];
  let place = ranking.placeAt(descending ? ranking.size - 1 - offset : offset);
  return Array.from({ length: Math.min(count, ranking.size - offset) }, () => {
    const member = ranking.memberAt(place).latin1();
    place = ranking.step(place, descending);
    return member;
  });
}
