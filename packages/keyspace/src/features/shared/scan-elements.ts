import type { ElementCursor } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { replyCursor, type ScanOptions, scanTable } from './scanning';

/** The reply to a scan of a missing key. */
export function replyEmptyScan(reply: ReplyWriter): void {
  replyCursor(reply, 0);
  reply.array(0);
}

/**
 * Replies with one step of a scan; flat bytes take only one. `write` replies with the cursor's
 * element if it is wanted, and returns how many strings that took.
 */
export function replyScan(
  reply: ReplyWriter,
  cursor: ElementCursor,
  from: number,
  options: ScanOptions,
  write: () => number,
): void {
  const { table } = cursor;
  const [next, entries] = table ? scanTable(table, from, options.count) : [0];
  replyCursor(reply, next);
  const mark = reply.defer();
  let length = 0;
  if (entries === undefined) {
    for (cursor.rewind(); cursor.next(); ) length += write();
  } else {
    for (let i = 0; i < entries.length; i++) {
      cursor.moveTo(entries.at(i));
      length += write();
    }
  }
  reply.endArray(mark, length);
}
