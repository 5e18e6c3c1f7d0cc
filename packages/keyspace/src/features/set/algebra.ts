import { KEPT_BYTES, type Slice, wordAddressable } from '@russet/bytes/internals';
import type { ReadonlyMemberSet } from '@russet/containers/internals';
import {
  type Context,
  fillDifference,
  fillIntersection,
  fillUnion,
  forEachInAll,
  LooseCell,
  type MemberSet,
  SET,
} from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { ensureRoomForKeys } from '../../runtime/many-keys';
import { replyMembers } from './members';

/** Undefined stands for a missing key. */
export type Operands = (ReadonlyMemberSet | undefined)[];

interface Operation {
  name: string;
  /** What the result holds, for the summaries. */
  members: string;
  /** Fills an empty set. */
  build(result: MemberSet, operands: Operands): void;
  /** Replies without building the result. */
  reply?(client: Client, operands: Operands): void;
}

const FIRST_ROOM = 2048;

function roomySet(context: Context): MemberSet {
  const cell = new LooseCell(context);
  cell.bytes = wordAddressable(FIRST_ROOM);
  SET.initialise(cell);
  return SET.wrap(cell);
}

/** Reuses the set of a small result, since making its bytes anew costs as much as the operation. */
class Results {
  private spare: MemberSet | undefined = undefined;

  empty(context: Context): MemberSet {
    const set = this.spare ?? roomySet(context);
    this.spare = undefined;
    return set;
  }

  /** After its members have been listed or stored. */
  recycle(set: MemberSet): void {
    if (set.cell.bytes.length > KEPT_BYTES) return;
    SET.initialise(set.cell);
    this.spare = set;
  }
}

export function readOperands(db: Database, args: Slice[], from: number, to = args.length): Operands {
  ensureRoomForKeys(db.core, to - from);
  const operands: Operands = [];
  for (let i = from; i < to; i++) operands.push(db.read(args[i])?.as(SET));
  return operands;
}

export function exists(set: ReadonlyMemberSet | undefined): set is MemberSet {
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

export const UNION: Operation = {
  name: 'sunion',
  members: 'the members that any of the sets has',
  build: (result, sets) => fillUnion(result, sets.filter(exists)),
};

export const DIFFERENCE: Operation = {
  name: 'sdiff',
  members: 'the members of the first set that no other has',
  build: (result, sets) => exists(sets[0]) && fillDifference(result, sets.filter(exists)),
};

/** Builds a result that nothing keeps. */
export function withResult<Outcome>(
  core: Core,
  operation: Operation,
  operands: Operands,
  use: (result: MemberSet) => Outcome,
): Outcome {
  const results = core.reuse(Results);
  const result = results.empty(core.context);
  operation.build(result, operands);
  const outcome = use(result);
  if (result.cell.object !== undefined) core.reclaimer.discard(result.cell.object);
  results.recycle(result);
  return outcome;
}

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
      withResult(client.core, operation, operands, (result) => replyMembers(client.reply, result));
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

const OPERATIONS = [INTERSECTION, UNION, DIFFERENCE];

export const algebraCommands = [...OPERATIONS.map(lister), ...OPERATIONS.map(storer)];
