import { NOWHERE, SORTED_SET } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { SYNTAX_ERROR, wrongArity } from '../../errors';

function replyScore(reply: ReplyWriter, score: number | undefined): void {
  if (score === undefined) reply.null();
  else reply.double(score);
}

function rankCommand(name: string, reverse: boolean): CommandSpec {
  return {
    name,
    since: '2.0.0',
    arity: -3,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key member [WITHSCORE]',
    additions: [{ since: '7.2.0', options: 'WITHSCORE', arityBefore: 3 }],
    reply: 'more: [int, text]?; int?',
    summary: `Finds a member's rank, with 0 for the ${reverse ? 'highest' : 'lowest'} score.`,
    run({ db, reply }, args) {
      if (args.length > 4) throw wrongArity(name);
      const withScore = args.length === 4;
      if (withScore && !args[3].is('withscore')) throw SYNTAX_ERROR;
      const ranking = db.read(args[1])?.as(SORTED_SET).ranking;
      const place = ranking?.find(args[2]) ?? NOWHERE;
      if (ranking === undefined || place === NOWHERE) {
        if (withScore) reply.nullArray();
        else reply.null();
        return;
      }
      const rank = ranking.rankOf(place);
      if (withScore) reply.array(2);
      reply.integer(reverse ? ranking.size - 1 - rank : rank);
      if (withScore) reply.double(ranking.scoreAt(place));
    },
  };
}

export const memberCommands: CommandSpec[] = [
  {
    name: 'zcard',
    since: '1.2.0',
    arity: 2,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO')],
    syntax: 'key',
    reply: 'int',
    summary: 'Counts the members of a sorted set.',
    run({ db, reply }, args) {
      reply.integer(db.read(args[1])?.as(SORTED_SET).size ?? 0);
    },
  },
  {
    name: 'zscore',
    since: '1.2.0',
    arity: 3,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key member',
    reply: 'text?',
    summary: "Reads a member's score.",
    run({ db, reply }, args) {
      replyScore(reply, db.read(args[1])?.as(SORTED_SET).score(args[2]));
    },
  },
  {
    name: 'zmscore',
    since: '6.2.0',
    arity: -3,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO access')],
    syntax: 'key member [member ...]',
    reply: 'text?[]',
    summary: 'Reads the scores of several members.',
    run({ db, reply }, args) {
      const set = db.read(args[1])?.as(SORTED_SET);
      reply.array(args.length - 2);
      for (let i = 2; i < args.length; i++) replyScore(reply, set?.score(args[i]));
    },
  },
  rankCommand('zrank', false),
  rankCommand('zrevrank', true),
];
