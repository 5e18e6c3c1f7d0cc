import { KEPT_BYTES, type Slice } from '@russet/bytes/internals';
import type { ReadonlyMemberSet } from '@russet/containers/internals';
import {
  type Context,
  fillDifference,
  fillIntersection,
  fillUnion,
  forEachInAll,
  MemberSet,
  SET,
} from '@russet/containers/internals';
import { countArgument, integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysCountedAt, keysFrom } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { ensureRoomForKeys } from '../../runtime/many-keys';
import { replyMembers } from './members';

/** Undefined stands for a missing key. */
type Operands = (ReadonlyMemberSet | undefined)[];

interface Operation {
  name: string;
  /** What the result holds, for the summaries. */
  members: string;
  /** Fills an empty set. */
  build(result: MemberSet, operands: Operands): void;
  /** Replies without building the result. */
  reply?(client: Client, operands: Operands): void;
}

/** Reuses the set of a small result, since making its bytes anew costs as much as the operation. */
class Results {
  private spare: MemberSet | undefined = undefined;

  empty(context: Context): MemberSet {
    const set = this.spare ?? new MemberSet(context);
    this.spare = undefined;
    return set;
  }

  /** After its members have been listed or stored. */
  recycle(set: MemberSet): void {
    if (set.cell.object !== undefined || set.cell.bytes.length > KEPT_BYTES) return;
    SET.initialise(set.cell);
    this.spare = set;
  }
}

function readOperands(db: Database, args: Slice[], from: number, to = args.length): Operands {
  ensureRoomForKeys(db.core, to - from);
  const operands: Operands = [];
  for (let i = from; i < to; i++) operands.push(db.read(args[i])?.as(SET));
  return operands;
}

function exists(set: ReadonlyMemberSet | undefined): set is MemberSet {
  return set !== undefined;
}

const INTERSECTION: Operation = {
  name: 'sinter',
  members: 'the members that all the sets have',
  build: (result, sets) => sets.every(exists) && fillIntersection(result, sets),
  reply({ reply }, sets) {
    if (!sets.every(exists)) return reply.set(0);
    const mark = reply.defer();
    let count = 0;
    forEachInAll(sets, (member) => {
      reply.bulk(member);
      count++;
      return true;
    });
    reply.endSet(mark, count);
  },
};

const UNION: Operation = {
  name: 'sunion',
  members: 'the members that any of the sets has',
  build: (result, sets) => fillUnion(result, sets.filter(exists)),
};

const DIFFERENCE: Operation = {
  name: 'sdiff',
  members: 'the members of the first set that no other has',
  build: (result, sets) => exists(sets[0]) && fillDifference(result, sets.filter(exists)),
};

function lister(operation: Operation): CommandSpec {
  return {
    name: operation.name,
    since: '1.0.0',
    arity: -2,
    flags: 'readonly',
    tips: 'nondeterministic_output_order',
    keys: [keysFrom(1, 'RO access')],
    syntax: 'key [key ...]',
    reply: 'text[]',
    summary: `Lists ${operation.members}.`,
    run(client, args) {
      const operands = readOperands(client.db, args, 1);
      if (operation.reply !== undefined) return operation.reply(client, operands);
      const { core, reply } = client;
      const results = core.reuse(Results);
      const result = results.empty(core.context);
      operation.build(result, operands);
      replyMembers(reply, result);
      if (result.cell.object !== undefined) core.reclaimer.discard(result.cell.object);
      results.recycle(result);
    },
  };
}

function storer(operation: Operation): CommandSpec {
  const name = `${operation.name}store`;
  return {
    name,
    since: '1.0.0',
    arity: -3,
    flags: 'write denyoom',
    keys: [keyAt(1, 'OW update'), keysFrom(2, 'RO access')],
    syntax: 'destination key [key ...]',
    reply: 'int',
    summary: `Stores ${operation.members}, and counts them.`,
    run({ core, db, reply }, args) {
      const key = args[1];
      const results = core.reuse(Results);
      const result = results.empty(core.context);
      operation.build(result, readOperands(db, args, 2));
      reply.integer(result.size);
      if (result.size > 0) {
        db.store(key, result.cell);
        db.changed(key, EventClass.Set, name);
      } else {
        if (result.cell.object !== undefined) core.reclaimer.discard(result.cell.object);
        if (db.delete(key)) db.changed(key, EventClass.Generic, 'del');
      }
      results.recycle(result);
    },
  };
}

const NO_KEYS = failure('numkeys should be greater than 0');
const NEGATIVE_LIMIT = failure("LIMIT can't be negative");

const countIntersection: CommandSpec = {
  name: 'sintercard',
  since: '7.0.0',
  arity: -3,
  flags: 'readonly',
  keys: [keysCountedAt(1, 'RO access')],
  syntax: 'numkeys key [key ...] [LIMIT limit]',
  reply: 'int',
  summary: 'Counts the members that all the sets have, up to a limit.',
  run({ db, reply }, args) {
    const end = 2 + integerBetween(args[1], 1, Number.POSITIVE_INFINITY, NO_KEYS);
    if (end > args.length) throw failure("Number of keys can't be greater than number of args");
    let limit = 0;
    for (let i = end; i < args.length; i += 2) {
      if (!args[i].is('limit') || i + 1 === args.length) throw SYNTAX_ERROR;
      limit = countArgument(args[i + 1], NEGATIVE_LIMIT);
    }
    const sets = readOperands(db, args, 2, end);
    let count = 0;
    if (sets.every(exists)) forEachInAll(sets, () => ++count !== limit);
    reply.integer(count);
  },
};

const OPERATIONS = [INTERSECTION, UNION, DIFFERENCE];

export const algebraCommands = [...OPERATIONS.map(lister), ...OPERATIONS.map(storer), countIntersection];
