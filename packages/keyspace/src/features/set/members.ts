import { LISTPACK_HEADER_SIZE } from '@russet/bytes/internals';
import type { ReadonlyMemberSet } from '@russet/containers/internals';
import { Encoding, SET } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { replyPacked } from '../shared/packed-reply';

export function replyMembers(reply: ReplyWriter, set: ReadonlyMemberSet | undefined): void {
  reply.set(set?.size ?? 0);
  if (set === undefined) return;
  const { encoding, bytes, start } = set.cell;
  if (encoding === Encoding.SetListpack) replyPacked(reply, bytes, start + LISTPACK_HEADER_SIZE, set.size);
  else for (const at = set.cursor.rewind(); at.next(); ) reply.bulk(at.member);
}

const add: CommandSpec = {
  name: 'sadd',
  since: '1.0.0',
  arity: -3,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW insert')],
  syntax: 'key member [member ...]',
  reply: 'int',
  summary: 'Adds members to a set, and counts those that are new.',
  run({ db, reply }, args) {
    const set = db.writeOrCreate(args[1], SET);
    set.reserve(args.length - 2, args[2]);
    let added = 0;
    for (let i = 2; i < args.length; i++) if (set.add(args[i])) added++;
    if (added > 0) db.changed(args[1], EventClass.Set, 'sadd', added);
    reply.integer(added);
  },
};

const remove: CommandSpec = {
  name: 'srem',
  since: '1.0.0',
  arity: -3,
  flags: 'write fast',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key member [member ...]',
  reply: 'int',
  summary: 'Removes members from a set, and counts those that were there.',
  run({ db, reply }, args) {
    const set = db.write(args[1])?.as(SET);
    if (set === undefined) return reply.integer(0);
    let removed = 0;
    for (let i = 2; i < args.length; i++) if (set.delete(args[i])) removed++;
    if (removed > 0) db.changed(args[1], EventClass.Set, 'srem', removed);
    if (set.size === 0) db.deleteEmptied(args[1]);
    reply.integer(removed);
  },
};

const move: CommandSpec = {
  name: 'smove',
  since: '1.0.0',
  arity: 4,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'RW insert')],
  syntax: 'source destination member',
  reply: 'int',
  summary: 'Takes a member out of a set and puts it into a second one, as one step.',
  run({ db, reply }, args) {
    const sourceKey = args[1];
    const targetKey = args[2];
    const member = args[3];
    const source = db.write(sourceKey)?.as(SET);
    const targetEntry = db.write(targetKey);
    if (source === undefined) return reply.integer(0);
    const existing = targetEntry?.as(SET);
    if (sourceKey.equals(targetKey)) return reply.integer(source.has(member) ? 1 : 0);
    if (!source.delete(member)) return reply.integer(0);
    db.changed(sourceKey, EventClass.Set, 'srem');
    if (source.size === 0) db.deleteEmptied(sourceKey);
    const target = existing ?? db.writeOrCreate(targetKey, SET);
    if (existing === undefined) target.reserve(1, member);
    if (target.add(member)) db.changed(targetKey, EventClass.Set, 'sadd');
    reply.integer(1);
  },
};

const isMember: CommandSpec = {
  name: 'sismember',
  since: '1.0.0',
  arity: 3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key member',
  reply: 'int',
  summary: 'Tells whether a set has a member.',
  run: ({ db, reply }, args) => reply.integer(db.read(args[1])?.as(SET).has(args[2]) ? 1 : 0),
};

const areMembers: CommandSpec = {
  name: 'smismember',
  since: '6.2.0',
  arity: -3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key member [member ...]',
  reply: 'int[]',
  summary: 'Tells for each of several members whether a set has it.',
  run({ db, reply }, args) {
    const set = db.read(args[1])?.as(SET);
    reply.array(args.length - 2);
    for (let i = 2; i < args.length; i++) reply.integer(set?.has(args[i]) ? 1 : 0);
  },
};

const count: CommandSpec = {
  name: 'scard',
  since: '1.0.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key',
  reply: 'int',
  summary: 'Counts the members of a set.',
  run: ({ db, reply }, args) => reply.integer(db.read(args[1])?.as(SET).size ?? 0),
};

const list: CommandSpec = {
  name: 'smembers',
  since: '1.0.0',
  arity: 2,
  flags: 'readonly',
  tips: 'nondeterministic_output_order',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  reply: 'text[]',
  summary: 'Lists the members of a set.',
  run: ({ db, reply }, args) => replyMembers(reply, db.read(args[1])?.as(SET)),
};

export const memberCommands = [add, remove, move, isMember, areMembers, count, list];
