import { INT64_MAX, type Slice } from '@russet/bytes/internals';
import type { ReadonlyList } from '@russet/containers/internals';
import { LIST, rangeEnd, rangeStart } from '@russet/containers/internals';
import { countArgument, integerArgument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import { replyElements } from './shared';

const ZERO_RANK = failure(
  "RANK can't be zero: use 1 to start from the first match, 2 from the second ... " +
    'or use negative to start from the end of the list',
);
const NEGATIVE_COUNT = failure("COUNT can't be negative");
const NEGATIVE_MAXLEN = failure("MAXLEN can't be negative");

const length: CommandSpec = {
  name: 'llen',
  since: '1.0.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key',
  reply: 'int',
  summary: "Counts a list's elements.",
  run: ({ db, reply }, args) => reply.integer(db.read(args[1])?.as(LIST).length ?? 0),
};

const elementAt: CommandSpec = {
  name: 'lindex',
  since: '1.0.0',
  arity: 3,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key index',
  reply: 'text?',
  summary: 'Reads the element at an index.',
  run({ db, reply }, args) {
    const list = db.read(args[1])?.as(LIST);
    if (list === undefined) return reply.null();
    const index = list.resolve(integerArgument(args[2]));
    reply.bulkOrNull(index < 0 ? undefined : list.seek(index, false).next());
  },
};

const range: CommandSpec = {
  name: 'lrange',
  since: '1.0.0',
  arity: 4,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key start stop',
  reply: 'text[]',
  summary: 'Reads the elements between two indexes.',
  run({ db, reply }, args) {
    const start = integerArgument(args[2]);
    const stop = integerArgument(args[3]);
    const list = db.read(args[1])?.as(LIST);
    if (list === undefined) return reply.array(0);
    const from = rangeStart(start, list.length);
    replyElements(reply, list, from, Math.max(0, rangeEnd(stop, list.length) - from), false);
  },
};

interface Search {
  /** The first match to report; negative to search from the tail. */
  rank: number;
  /** Undefined asks for one index, not an array. */
  count: number | undefined;
  maxLength: number;
}

function searchArguments(args: Slice[]): Search {
  const search: Search = { rank: 1, count: undefined, maxLength: Infinity };
  for (let i = 3; i < args.length; i += 2) {
    if (i + 1 === args.length) throw SYNTAX_ERROR;
    const value = args[i + 1];
    if (args[i].is('rank')) search.rank = integerBetween(value, -INT64_MAX, INT64_MAX);
    else if (args[i].is('count')) search.count = countArgument(value, NEGATIVE_COUNT) || Infinity;
    else if (args[i].is('maxlen')) search.maxLength = countArgument(value, NEGATIVE_MAXLEN) || Infinity;
    else throw SYNTAX_ERROR;
    if (search.rank === 0) throw ZERO_RANK;
  }
  return search;
}

function indexesOf(list: ReadonlyList, element: Slice, { rank, count = 1, maxLength }: Search): number[] {
  const last = list.length - 1;
  const cursor = list.seek(rank < 0 ? last : 0, rank < 0);
  const indexes: number[] = [];
  const limit = Math.min(last + 1, maxLength);
  let toSkip = Math.abs(rank) - 1;
  for (let seen = 0; seen < limit && indexes.length < count; seen++) {
    seen += cursor.passUntil(element, limit - seen);
    if (seen < limit && toSkip-- <= 0) indexes.push(rank < 0 ? last - seen : seen);
  }
  return indexes;
}

const position: CommandSpec = {
  name: 'lpos',
  since: '6.0.6',
  arity: -3,
  flags: 'readonly',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key element [RANK rank] [COUNT num-matches] [MAXLEN len]',
  reply: 'COUNT: int[]; int?',
  summary: 'Finds the indexes at which a list holds an element.',
  run({ db, reply }, args) {
    const search = searchArguments(args);
    const list = db.read(args[1])?.as(LIST);
    const indexes = list === undefined ? [] : indexesOf(list, args[2], search);
    if (search.count !== undefined) reply.array(indexes.length);
    else if (indexes.length === 0) reply.null();
    for (const index of indexes) reply.integer(index);
  },
};

export const readingCommands = [length, elementAt, range, position];
