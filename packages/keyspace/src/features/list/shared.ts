import type { Slice } from '@russet/bytes';
import type { List } from '@russet/containers';
import type { ReadonlyList } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { SYNTAX_ERROR } from '../../errors';
import { replyPacked } from '../shared/packed-reply';

/** One end of a list. Its `push` and `pop` name both the commands and their events. */
export interface End {
  readonly name: 'head' | 'tail';
  readonly isTail: boolean;
  readonly push: string;
  readonly pop: string;
  /** For the feed. */
  readonly popCommand: string;
}

export const HEAD: End = { name: 'head', isTail: false, push: 'lpush', pop: 'lpop', popCommand: 'LPOP' };
export const TAIL: End = { name: 'tail', isTail: true, push: 'rpush', pop: 'rpop', popCommand: 'RPOP' };

export function endArgument(text: Slice): End {
  if (text.is('left')) return HEAD;
  if (text.is('right')) return TAIL;
  throw SYNTAX_ERROR;
}

/** An array of the `count` elements from `index`, all of which exist. */
export function replyElements(
  reply: ReplyWriter,
  list: ReadonlyList,
  index: number,
  count: number,
  backwards: boolean,
): void {
  reply.array(count);
  if (count === 0) return;
  const cursor = list.seek(index, backwards);
  for (let left = count; left > 0; ) {
    const run = backwards ? 0 : Math.min(cursor.ahead, left);
    if (run === 0) reply.bulk(cursor.next());
    else cursor.pass(run, replyPacked(reply, cursor.bytes, cursor.at, run));
    left -= run || 1;
  }
}

/** Reports that `count` elements have gone, and deletes the list if no others remain. */
export function finishRemoval(db: Database, key: Slice, list: List, event: string, count: number): void {
  const isEmpty = list.length === 0;
  if (!isEmpty) list.shrink();
  db.changed(key, EventClass.List, event, count);
  if (isEmpty) db.deleteEmptied(key);
}

/** Removes up to all elements from one end, and reports it. A list that is about to be deleted is not cut first. */
export function takeFromEnd(db: Database, key: Slice, list: List, end: End, count: number): void {
  const { length } = list;
  if (count < length) {
    list.cut(end.isTail ? length - count : 0, count);
    list.shrink();
  }
  db.changed(key, EventClass.List, end.pop, count);
  if (count === length) db.deleteEmptied(key);
}
