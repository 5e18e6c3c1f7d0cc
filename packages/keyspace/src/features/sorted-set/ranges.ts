import {
  type Limits,
  type RankSpan,
  type ReadonlyRanking,
  type ScoredList,
  SORTED_SET,
} from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Version } from '../../version';
import { By, RangeQuery } from './range-query';
import { layoutFor, replySpan, storeResult, withResult } from './results';

const LIMIT = '[LIMIT offset count]';
const CHOICES = `[BYSCORE | BYLEX] [REV] ${LIMIT}`;

function listCommand(
  name: string,
  since: Version,
  by: By | undefined,
  syntax: string,
  summary: string,
): CommandSpec {
  const reverse = name.startsWith('zrev');
  return {
    name,
    since,
    arity: -4,
    flags: 'readonly',
    keys: [keyAt(1, 'RO access')],
    syntax,
    reply: 'text[]',
    summary,
    run({ core, db, reply }, args) {
      const query = core.reuse(RangeQuery).read(args, 2, by, reverse, true);
      const ranking = db.read(args[1])?.as(SORTED_SET).ranking;
      if (ranking === undefined) reply.array(0);
      else replySpan(reply, ranking, query.resolve(ranking), layoutFor(reply, query.withScores));
    },
  };
}

function countCommand(name: string, since: Version, by: By, summary: string): CommandSpec {
  return {
    name,
    since,
    arity: 4,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key min max',
    reply: 'int',
    summary,
    run({ core, db, reply }, args) {
      const query = core.reuse(RangeQuery).readPlain(args, by);
      const ranking = db.read(args[1])?.as(SORTED_SET).ranking;
      reply.integer(ranking === undefined ? 0 : query.resolve(ranking).count);
    },
  };
}

/** Redis fills a listpack until it is outgrown, unless ranks show that it will be. There a score of -0 loses its sign. */
function copySpan(
  ranking: ReadonlyRanking,
  span: RankSpan,
  by: By,
  limits: Limits,
  result: ScoredList,
): void {
  let room = by === By.Rank && span.count > limits.zsetMaxListpackEntries ? 0 : limits.zsetMaxListpackEntries;
  for (let i = 0, at = span.firstPlace(ranking); i < span.count; i++, at = ranking.step(at, span.reverse)) {
    const member = ranking.memberAt(at);
    if (member.length > limits.zsetMaxListpackValue) room = 0;
    result.push(member, i < room ? ranking.scoreAt(at) + 0 : ranking.scoreAt(at));
  }
}

const zrangestore: CommandSpec = {
  name: 'zrangestore',
  since: '6.2.0',
  arity: -5,
  flags: 'write denyoom',
  keys: [keyAt(1, 'OW update'), keyAt(2, 'RO access')],
  syntax: `dst src min max ${CHOICES}`,
  reply: 'int',
  summary: 'Stores a range of a sorted set under another key.',
  run(client, args) {
    const query = client.core.reuse(RangeQuery).read(args, 3, undefined, false, false);
    const ranking = client.db.read(args[2])?.as(SORTED_SET).ranking;
    withResult(client, (result) => {
      if (ranking !== undefined) {
        const span = query.resolve(ranking);
        if (query.by === By.Lex) {
          // Among mixed scores, what a range of members covers depends on the skiplist's random heights.
          const ranks = span.count > 0 ? [span.from, span.from + span.count - 1] : [1, 0];
          client.propagate('ZRANGESTORE', args[1], args[2], ...ranks);
        }
        copySpan(ranking, span, query.by, client.core.context.limits, result);
      }
      storeResult(client, args[1], result.sort(), 'zrangestore');
    });
  },
};

export const rangeCommands: CommandSpec[] = [
  listCommand(
    'zrange',
    '1.2.0',
    undefined,
    `key start stop ${CHOICES} [WITHSCORES]`,
    'Lists a range of ranks, scores or members.',
  ),
  listCommand(
    'zrevrange',
    '1.2.0',
    By.Rank,
    'key start stop [WITHSCORES]',
    'Lists a range of ranks, highest first.',
  ),
  listCommand(
    'zrangebyscore',
    '1.0.5',
    By.Score,
    `key min max [WITHSCORES] ${LIMIT}`,
    'Lists a range of scores.',
  ),
  listCommand(
    'zrevrangebyscore',
    '2.2.0',
    By.Score,
    `key max min [WITHSCORES] ${LIMIT}`,
    'Lists a range of scores, highest first.',
  ),
  listCommand(
    'zrangebylex',
    '2.8.9',
    By.Lex,
    `key min max ${LIMIT}`,
    'Lists a range of members of equal score.',
  ),
  listCommand(
    'zrevrangebylex',
    '2.8.9',
    By.Lex,
    `key max min ${LIMIT}`,
    'Lists a range of members of equal score, last first.',
  ),
  countCommand('zcount', '2.0.0', By.Score, 'Counts the members in a range of scores.'),
  countCommand('zlexcount', '2.8.9', By.Lex, 'Counts a range of members of equal score.'),
  zrangestore,
];
