import type { Slice } from '@russet/bytes';
import { RankSpan, SORTED_SET, type SortedSet } from '@russet/containers/internals';
import { countArgument, timeoutArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysCountedAt, keysFrom } from '../../catalog/key-specs';
import { SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { callableFromScripts } from '../shared/additions';
import { multiPopArguments, waitForKeys } from '../shared/multi-pop';
import { Layout, layoutFor, replyMember, replySpan, reportRemoval } from './results';

const POPS = 'RW access delete';

/** The members to pop. */
function aim({ ranking }: SortedSet, highest: boolean, count: number): RankSpan {
  return new RankSpan().byRank(ranking, 0, -1, highest).take(count);
}

function removeAimed(client: Client, key: Slice, set: SortedSet, span: RankSpan): void {
  if (span.count > 0) set.ranking.removeRanks(span.from, span.count);
  reportRemoval(client, key, set, span.reverse ? 'zpopmax' : 'zpopmin', span.count);
}

function popCommand(name: string, highest: boolean): CommandSpec {
  return {
    name,
    since: '5.0.0',
    arity: -2,
    flags: 'write fast',
    keys: [keyAt(1, POPS)],
    syntax: 'key [count]',
    reply: 'text[]',
    summary: `Removes and returns the members with the ${highest ? 'highest' : 'lowest'} scores.`,
    run(client, args) {
      const { db, reply } = client;
      if (args.length > 3) throw SYNTAX_ERROR;
      const hasCount = args.length === 3;
      const count = hasCount ? countArgument(args[2]) : 1;
      const set = db.write(args[1])?.as(SORTED_SET);
      if (set === undefined) return reply.array(0);
      const span = aim(set, highest, count);
      replySpan(reply, set.ranking, span, hasCount ? layoutFor(reply, true) : Layout.Flat);
      removeAimed(client, args[1], set, span);
    },
  };
}

/** Pops from the first of some keys that exists, and says whether one did. Without a count, the reply is flat. */
function popFirst(client: Client, keys: Slice[], highest: boolean, count: number | undefined): boolean {
  const { db, reply } = client;
  for (const key of keys) {
    const set = db.write(key)?.as(SORTED_SET);
    if (set === undefined) continue;
    const { ranking } = set;
    const name = highest ? 'ZPOPMAX' : 'ZPOPMIN';
    const span = aim(set, highest, count ?? 1);
    reply.array(count === undefined ? 3 : 2);
    reply.bulk(key);
    if (count === undefined) {
      replyMember(reply, ranking, span.firstPlace(ranking), Layout.Flat);
      client.propagate(name, key);
    } else {
      replySpan(reply, ranking, span, Layout.Pairs);
      client.propagate(name, key, span.count);
    }
    removeAimed(client, key, set, span);
    return true;
  }
  return false;
}

function blockingPopCommand(name: string, highest: boolean): CommandSpec {
  return {
    name,
    since: '5.0.0',
    arity: -3,
    flags: 'write blocking fast',
    keys: [keysFrom(1, POPS, { last: -2 })],
    syntax: 'key [key ...] timeout',
    reply: '[text, text, text]?',
    additions: [callableFromScripts('7.2.0')],
    summary: `Pops the ${highest ? 'highest' : 'lowest'} member of the first sorted set that has one, or waits for one.`,
    run(client, args) {
      const deadline = timeoutArgument(client, args[args.length - 1], 'seconds');
      const keys = args.slice(1, -1);
      if (!popFirst(client, keys, highest, undefined)) waitForKeys(client, args, keys, 'zset', deadline);
    },
  };
}

function namesHighest(end: Slice): boolean {
  if (!end.is('min') && !end.is('max')) throw SYNTAX_ERROR;
  return end.is('max');
}

export const popCommands: CommandSpec[] = [
  popCommand('zpopmin', false),
  popCommand('zpopmax', true),
  blockingPopCommand('bzpopmin', false),
  blockingPopCommand('bzpopmax', true),
  {
    name: 'zmpop',
    since: '7.0.0',
    arity: -4,
    flags: 'write',
    keys: [keysCountedAt(1, POPS)],
    syntax: 'numkeys key [key ...] <MIN | MAX> [COUNT count]',
    reply: '[text, [text, text][]]?',
    summary: 'Pops members from the first sorted set that has any.',
    run(client, args) {
      const { keys, end: highest, count } = multiPopArguments(args, 1, namesHighest);
      if (!popFirst(client, keys, highest, count)) client.reply.nullArray();
    },
  },
  {
    name: 'bzmpop',
    since: '7.0.0',
    arity: -5,
    flags: 'write blocking',
    keys: [keysCountedAt(2, POPS)],
    syntax: 'timeout numkeys key [key ...] <MIN | MAX> [COUNT count]',
    reply: '[text, [text, text][]]?',
    summary: 'Pops members from the first sorted set that has any, or waits for some.',
    run(client, args) {
      const { keys, end: highest, count } = multiPopArguments(args, 2, namesHighest);
      const deadline = timeoutArgument(client, args[1], 'seconds');
      if (!popFirst(client, keys, highest, count)) waitForKeys(client, args, keys, 'zset', deadline);
    },
  },
];
