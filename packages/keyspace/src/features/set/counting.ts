import { HyperLogLog, type Slice } from '@russet/bytes';
import { forEachInAll, type ReadonlyMemberSet, sharesObject } from '@russet/containers/internals';
import { countArgument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keysCountedAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { DIFFERENCE, exists, type Operands, readOperands, UNION, withResult } from './algebra';

const NO_KEYS = failure('numkeys should be greater than 0');
const NEGATIVE_LIMIT = failure("LIMIT can't be negative");

const COUNTER = {
  since: '8.10.0',
  arity: -3,
  flags: 'readonly',
  keys: [keysCountedAt(1, 'RO access')],
  syntax: 'numkeys key [key ...] [LIMIT limit]',
  reply: 'int',
} satisfies Partial<CommandSpec>;

interface Question {
  sets: Operands;
  limit: number;
  isRough: boolean;
}

function readQuestion({ db }: Client, args: Slice[], mayBeRough = false): Question {
  const end = 2 + integerBetween(args[1], 1, Infinity, NO_KEYS);
  if (end > args.length) throw failure("Number of keys can't be greater than number of args");
  let limit = 0;
  let isRough = false;
  for (let i = end; i < args.length; i++) {
    if (mayBeRough && args[i].is('approx')) isRough = true;
    else if (!args[i].is('limit') || ++i === args.length) throw SYNTAX_ERROR;
    else limit = countArgument(args[i], NEGATIVE_LIMIT);
  }
  return { sets: readOperands(db, args, 2, end), limit: limit || Infinity, isRough };
}

const sizeOf = ({ size }: ReadonlyMemberSet) => size;

const countIntersection: CommandSpec = {
  ...COUNTER,
  name: 'sintercard',
  since: '7.0.0',
  summary: 'Counts the members that all the sets have, up to a limit.',
  run(client, args) {
    const { sets, limit } = readQuestion(client, args);
    let count = 0;
    if (sets.every(exists)) forEachInAll(sets, () => ++count < limit);
    client.reply.integer(count);
  },
};

function estimateUnion(sets: ReadonlyMemberSet[]): number {
  const sketch = new HyperLogLog();
  for (const set of sets) for (const at = set.cursor.rewind(); at.next(); ) sketch.add(at.member);
  return sketch.count();
}

const countUnion: CommandSpec = {
  ...COUNTER,
  name: 'sunioncard',
  syntax: 'numkeys key [key ...] [APPROX] [LIMIT limit]',
  summary: 'Counts or estimates the members that any of the sets has, up to a limit.',
  run(client, args) {
    const { sets, limit, isRough } = readQuestion(client, args, true);
    const present = sets.filter(exists);
    if (present.some(({ size }) => size >= limit)) return client.reply.integer(limit);
    const count = isRough ? estimateUnion(present) : withResult(client.core, UNION, sets, sizeOf);
    client.reply.integer(Math.min(count, limit));
  },
};

function countOnlyIn(first: ReadonlyMemberSet, others: ReadonlyMemberSet[], limit: number): number {
  if (others.some((set) => sharesObject(set, first))) return 0;
  let count = 0;
  for (const at = first.cursor.rewind(); count < limit && at.next(); )
    if (!others.some((set) => set.has(at.member))) count++;
  return count;
}

const countDifference: CommandSpec = {
  ...COUNTER,
  name: 'sdiffcard',
  summary: 'Counts the members of the first set that no other has, up to a limit.',
  run(client, args) {
    const { sets, limit } = readQuestion(client, args);
    const [first] = sets;
    client.reply.integer(
      first !== undefined && limit < first.size
        ? countOnlyIn(first, sets.slice(1).filter(exists), limit)
        : withResult(client.core, DIFFERENCE, sets, sizeOf),
    );
  },
};

export const countingCommands = [countIntersection, countUnion, countDifference];
