import type { Slice } from '@russet/bytes';
import {
  type Place,
  type RankSpan,
  type ReadonlyRanking,
  ScoredList,
  type SortedSet,
} from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';

/** How a list shows each member: alone, followed by its score, or in an array with it. */
export enum Layout {
  Members,
  Flat,
  Pairs,
}

export function layoutFor(reply: ReplyWriter, withScores: boolean): Layout {
  if (!withScores) return Layout.Members;
  return reply.protocol === 2 ? Layout.Flat : Layout.Pairs;
}

export function replyMember(
  reply: ReplyWriter,
  ranking: ReadonlyRanking,
  place: Place,
  layout: Layout,
): void {
  if (layout === Layout.Pairs) reply.array(2);
  reply.bulk(ranking.memberAt(place));
  if (layout !== Layout.Members) reply.double(ranking.scoreAt(place));
}

export function replySpan(
  reply: ReplyWriter,
  ranking: ReadonlyRanking,
  span: RankSpan,
  layout: Layout,
): void {
  reply.array(layout === Layout.Flat ? span.count * 2 : span.count);
  let place = span.firstPlace(ranking);
  for (let left = span.count; left > 0; left--) {
    replyMember(reply, ranking, place, layout);
    place = ranking.step(place, span.reverse);
  }
}

/** Reports that `count` members have left a set, and deletes its key if they were the last. */
export function reportRemoval(
  { db }: Client,
  key: Slice,
  set: SortedSet,
  event: string,
  count: number,
): void {
  if (count === 0) return;
  const isEmpty = set.size === 0;
  db.changed(key, EventClass.SortedSet, event, count);
  if (isEmpty) db.deleteEmptied(key);
}

/** Lends the engine's list to a command that computes a result. */
export function withResult({ core }: Client, use: (result: ScoredList) => void): void {
  const result = core.reuse(ScoredList);
  try {
    use(result);
  } finally {
    result.clear();
  }
}

export function replyResult(reply: ReplyWriter, result: ScoredList, layout: Layout): void {
  reply.array(layout === Layout.Flat ? result.size * 2 : result.size);
  for (let rank = 0; rank < result.size; rank++) {
    if (layout === Layout.Pairs) reply.array(2);
    reply.bulk(result.memberAt(rank));
    if (layout !== Layout.Members) reply.double(result.scoreAt(rank));
  }
}

/** Stores a sorted result and replies with its size. An empty one deletes the key. */
export function storeResult(
  { core, db, reply }: Client,
  key: Slice,
  result: ScoredList,
  event: string,
  changes = 1,
): void {
  if (result.size > 0) {
    db.store(key, result.toSortedSet(core.context).cell);
    db.changed(key, EventClass.SortedSet, event, changes);
  } else if (db.delete(key)) {
    db.changed(key, EventClass.Generic, 'del');
  }
  reply.integer(result.size);
}
