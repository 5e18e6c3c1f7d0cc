import { formatDouble, formatGeneral, INT64_MAX, type Slice } from '@russet/bytes';
import { type Place, RankSpan, SORTED_SET, type SortedSet } from '@russet/containers';
import type { ReplyWriter } from '@russet/resp';
import { int64Argument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import { cursorArgument, matches, replyCursor, type ScanOptions, scanOptions, scanTable } from '../scanning';
import { beginList, type Layout, layoutFor, replyMember, replySpan } from './results';

/** The bytes of an empty bulk string. */
const SHORTEST_ELEMENT = 6;

/** A negative count allows repeats. */
function replySample(
  reply: ReplyWriter,
  { ranking, cursor }: SortedSet,
  count: number,
  layout: Layout,
): void {
  if (count >= ranking.size) {
    replySpan(reply, ranking, new RankSpan().byRank(ranking, 0, -1, true), layout);
    return;
  }
  if (!reply.reserve(Math.abs(count) * SHORTEST_ELEMENT)) return;
  const visit = () => {
    replyMember(reply, ranking, cursor.place, layout);
    return !reply.overflowed;
  };
  beginList(reply, Math.abs(count), layout);
  if (count < 0) cursor.sampleWithRepeats(-count, visit);
  else cursor.sample(count, visit);
}

function readSampleCount(args: Slice[]): number {
  const count = integerBetween(args[2], -INT64_MAX, INT64_MAX);
  if (args.length === 3) return count;
  if (args.length > 4 || !args[3].is('withscores')) throw SYNTAX_ERROR;
  const exact = int64Argument(args[2]);
  if (exact > INT64_MAX / 2n || exact < -INT64_MAX / 2n) throw failure('value is out of range');
  return count;
}

/** A listpack is scanned in one step. */
function scan({ cursor }: SortedSet, from: number, options: ScanOptions): [number, Place[]] {
  if (cursor.table !== undefined) return scanTable(cursor.table, from, options);
  const places: Place[] = [];
  for (cursor.rewind(); cursor.next(); )
    if (matches(options.pattern, cursor.member)) places.push(cursor.place);
  return [0, places];
}

export const samplingCommands: CommandSpec[] = [
  {
    name: 'zrandmember',
    arity: -2,
    flags: 'readonly',
    tips: 'nondeterministic_output',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key [count [WITHSCORES]]',
    summary: 'Picks members at random; with a negative count they may repeat.',
    run({ db, reply }, args) {
      const count = args.length === 2 ? undefined : readSampleCount(args);
      const set = db.read(args[1])?.as(SORTED_SET);
      if (count === undefined) reply.bulkOrNull(set?.cursor.random().member);
      else if (set === undefined) reply.array(0);
      else replySample(reply, set, count, layoutFor(reply, args.length === 4));
    },
  },
  {
    name: 'zscan',
    arity: -3,
    flags: 'readonly',
    tips: 'nondeterministic_output',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key cursor [MATCH pattern] [COUNT count]',
    summary: 'Takes one step of a walk over the members and their scores.',
    run({ db, reply }, args) {
      const from = cursorArgument(args[2]);
      const set = db.read(args[1])?.as(SORTED_SET);
      if (set === undefined) {
        replyCursor(reply, 0);
        reply.array(0);
        return;
      }
      const [next, places] = scan(set, from, scanOptions(args, 3, 'members'));
      replyCursor(reply, next);
      reply.array(places.length * 2);
      for (const place of places) {
        reply.bulk(set.ranking.memberAt(place));
        // Redis gives a listpack's own text, and 17 digits for a skiplist.
        const score = set.ranking.scoreAt(place);
        reply.text(set.encoding === 'listpack' ? formatDouble(score) : formatGeneral(score, 17));
      }
    },
  },
];
