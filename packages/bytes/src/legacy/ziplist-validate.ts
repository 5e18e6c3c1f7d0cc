import { CorruptDataError } from '../invariant';
import type { Slice } from '../slice';
import {
  END,
  IMMEDIATE_ZERO,
  INTEGER_WIDTHS,
  readZiplistHeader,
  UNKNOWN_COUNT,
  ZIPLIST_HEADER_BYTES,
  ZiplistCursor,
} from './ziplist-cursor';

function demand(holds: boolean, fault: string): void {
  if (!holds) throw new CorruptDataError(`ziplist ${fault}`);
}

/** Checks untrusted bytes, and returns the number of entries. Throws `CorruptDataError`. */
export function validateZiplist(ziplist: Slice): number {
  demand(ziplist.length > ZIPLIST_HEADER_BYTES, 'is shorter than its header');
  const header = readZiplistHeader(ziplist);
  demand(header.totalBytes === ziplist.length, 'states a wrong size');
  const cursor = new ZiplistCursor();
  let tail = ziplist.start + ZIPLIST_HEADER_BYTES;
  let end = tail;
  let count = 0;
  for (let more = cursor.first(ziplist); more; more = cursor.next()) {
    const { head } = cursor;
    demand(cursor.end < ziplist.end, 'entry runs past the end');
    const isImmediate = head >= IMMEDIATE_ZERO && head < END;
    demand(!cursor.isInteger || isImmediate || INTEGER_WIDTHS.has(head), 'entry has an unknown encoding');
    demand(cursor.previousSize === end - tail, 'entry states a wrong size for the one before it');
    tail = cursor.start;
    end = cursor.end;
    count++;
  }
  demand(end === ziplist.end - 1, 'ends early');
  demand(header.tailOffset === tail - ziplist.start, 'states a wrong offset for its last entry');
  demand(header.count === count || header.count === UNKNOWN_COUNT, 'states a wrong count');
  return count;
}
