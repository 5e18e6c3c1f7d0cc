import { globMatches, type Int64, Regex, RegexError, type Slice } from '@russet/bytes/internals';
import { type ArrayCursor, indexPlus } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { failure, SYNTAX_ERROR, wrongArity } from '../../errors';
import { cursorOf, indexArgument, READ, readArray, replyIndex } from './access';
import { Substring } from './substring';

const MAX_PREDICATES = 250;
const MAX_REGEX_BYTES = 2048;

type Test = (text: Slice) => boolean;

/** Which elements to list, and how. */
interface Query {
  tests: Test[];
  needsAll: boolean;
  limit: number;
  withValues: boolean;
}

function limitArgument(text: Slice): number {
  const limit = integerArgument(text);
  if (limit <= 0) throw failure('LIMIT must be positive');
  return limit;
}

function passes({ tests, needsAll }: Query, cursor: ArrayCursor): boolean {
  for (const test of tests) if (test(cursor.value) !== needsAll) return !needsAll;
  return needsAll;
}

function replyMatches(reply: ReplyWriter, cursor: ArrayCursor, query: Query): void {
  const mark = reply.defer();
  let count = 0;
  while (count < query.limit && cursor.next()) {
    if (!passes(query, cursor)) continue;
    if (query.withValues) reply.array(2);
    replyIndex(reply, cursor.index);
    if (query.withValues) reply.bulk(cursor.value);
    count++;
  }
  reply.endArray(mark, count);
}

const scan: CommandSpec = {
  ...READ,
  name: 'arscan',
  arity: -4,
  syntax: 'key start end [LIMIT limit]',
  reply: '[int | text, text][]',
  summary: 'Lists the elements in a range with their indexes, and skips the holes.',
  run(client, args) {
    const from = indexArgument(args[2]);
    const to = indexArgument(args[3]);
    if (args.length !== 4 && args.length !== 6) throw wrongArity('arscan');
    if (args.length === 6 && !args[4].is('limit')) throw SYNTAX_ERROR;
    const limit = args.length === 6 ? limitArgument(args[5]) : Infinity;
    const array = readArray(client, args[1]);
    if (array === undefined) return client.reply.array(0);
    const cursor = cursorOf(client).open(array, from, to);
    replyMatches(client.reply, cursor, { tests: [], needsAll: true, limit, withValues: true });
  },
};

function compile(pattern: Slice, ignoreCase: boolean): Regex {
  if (pattern.length === 0) throw failure('regular expression is empty');
  try {
    return new Regex(pattern, { syntax: 'posix', ignoreCase });
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    throw error.isBackreference
      ? failure('regular expression backreferences are not supported')
      : failure(`invalid regular expression: ${error.message}`);
  }
}

function testOf(kind: Slice, pattern: Slice, ignoreCase: boolean, regexes: LatestRegex): Test {
  if (kind.is('glob')) return (text) => globMatches(pattern, text, ignoreCase);
  if (!kind.is('re')) {
    const substring = new Substring(pattern, ignoreCase);
    const isWhole = kind.is('exact');
    return (text) => (!isWhole || text.length === pattern.length) && substring.isIn(text);
  }
  const regex = regexes.of(pattern, ignoreCase);
  return (text) => regex.test(text);
}

/** A search that is repeated, such as page by page, keeps its automaton. */
class LatestRegex {
  private latest: { pattern: Slice; ignoreCase: boolean; regex: Regex } | undefined = undefined;

  of(pattern: Slice, ignoreCase: boolean): Regex {
    if (this.latest?.ignoreCase !== ignoreCase || !this.latest.pattern.equals(pattern))
      this.latest = { pattern: pattern.clone(), ignoreCase, regex: compile(pattern, ignoreCase) };
    return this.latest.regex;
  }
}

function readQuery(args: Slice[], regexes: LatestRegex): Query {
  const query: Query = { tests: [], needsAll: false, limit: Infinity, withValues: false };
  const predicates: number[] = [];
  let ignoreCase = false;
  for (let i = 4; i < args.length; i++) {
    const word = args[i];
    if (word.is('and') || word.is('or')) query.needsAll = word.is('and');
    else if (word.is('withvalues')) query.withValues = true;
    else if (word.is('nocase')) ignoreCase = true;
    else if (++i === args.length) throw SYNTAX_ERROR;
    else if (word.is('limit')) query.limit = limitArgument(args[i]);
    else if (!word.is('exact') && !word.is('match') && !word.is('glob') && !word.is('re')) throw SYNTAX_ERROR;
    else if (predicates.push(i) > MAX_PREDICATES)
      throw failure(`too many predicates, maximum is ${MAX_PREDICATES}`);
    else if (word.is('re') && args[i].length > MAX_REGEX_BYTES)
      throw failure(`regular expression is too long, maximum is ${MAX_REGEX_BYTES} bytes`);
  }
  if (predicates.length === 0) throw SYNTAX_ERROR;
  for (const i of predicates) query.tests.push(testOf(args[i - 1], args[i], ignoreCase, regexes));
  return query;
}

/** Undefined for the array's last index. */
function boundArgument(text: Slice): Int64 | undefined {
  if (text.is('+')) return undefined;
  return text.is('-') ? 0 : indexArgument(text);
}

const grep: CommandSpec = {
  ...READ,
  name: 'argrep',
  arity: -6,
  syntax:
    'key start end <EXACT string | MATCH string | GLOB pattern | RE pattern> [<EXACT string | MATCH string | GLOB pattern | RE pattern> ...] [AND | OR] [LIMIT limit] [WITHVALUES] [NOCASE]',
  reply: 'WITHVALUES: [int | text, text][]; (int | text)[]',
  summary: 'Lists the indexes in a range whose elements equal, contain or match some texts.',
  run(client, args) {
    const from = boundArgument(args[2]);
    const to = boundArgument(args[3]);
    const query = readQuery(args, client.core.reuse(LatestRegex));
    const array = readArray(client, args[1]);
    if (array === undefined) return client.reply.array(0);
    const last = indexPlus(array.length, -1);
    replyMatches(client.reply, cursorOf(client).open(array, from ?? last, to ?? last), query);
  },
};

export const searchingCommands = [scan, grep];
