import type { Slice } from '@russet/bytes';
import { Encoding, type MemberSet, SET } from '@russet/containers/internals';
import { countArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { lazyServerDelete } from '../../config/engine-settings';
import { EventClass } from '../../data/events';
import { SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { drawCountArgument, replyDraws } from '../shared/drawing';
import { replyEmptyScan, replyScan } from '../shared/scan-elements';
import { cursorArgument, matches, scanOptions } from '../shared/scanning';
import { replyMembers } from './members';

const MEMBERS_PER_SREM = 1024;
/** Redis rebuilds a set that loses this many members for each that it keeps, which can change its encoding. */
const REBUILD_RATIO = 5;

function popOne(client: Client, key: Slice): void {
  const { core, db, reply } = client;
  const set = db.write(key)?.as(SET);
  if (set === undefined) {
    reply.null();
    return;
  }
  const { member } = set.cursor.random();
  reply.bulk(member);
  if (core.feed.isActive) client.propagate('SREM', key, member);
  set.delete(member);
  db.changed(key, EventClass.Set, 'spop');
  if (set.size === 0) db.deleteEmptied(key);
}

/** `count` is less than the set's size. */
function popSome(client: Client, key: Slice, set: MemberSet, count: number): void {
  const { core, db, reply } = client;
  reply.set(count);
  for (let left = count; left > 0; left -= MEMBERS_PER_SREM) {
    const batch: Slice[] = [];
    for (let i = Math.min(left, MEMBERS_PER_SREM); i > 0; i--) {
      const { member } = set.cursor.random();
      reply.bulk(member);
      if (core.feed.isActive) batch.push(member.clone());
      set.delete(member);
    }
    if (core.feed.isActive) client.propagateAll(['SREM', key, ...batch]);
  }
  if (set.size * REBUILD_RATIO <= count) {
    if (set.cell.encoding === Encoding.SetIntset) set.repack(Encoding.SetIntset);
    else if (set.cell.object === undefined || set.size <= core.context.limits.setMaxListpackEntries) {
      set.repack(Encoding.SetListpack);
    }
  }
  db.changed(key, EventClass.Set, 'spop', count);
}

const pop: CommandSpec = {
  name: 'spop',
  since: '1.0.0',
  arity: -2,
  flags: 'write fast',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RW access delete')],
  syntax: 'key [count]',
  reply: 'more: text[]; text?',
  summary: 'Removes members at random, and returns them.',
  run(client, args) {
    const { core, db, reply } = client;
    const key = args[1];
    if (args.length === 2) return popOne(client, key);
    if (args.length > 3) throw SYNTAX_ERROR;
    const count = countArgument(args[2]);
    const set = db.write(key)?.as(SET);
    if (set === undefined || count === 0) return reply.set(0);
    if (count < set.size) return popSome(client, key, set, count);
    replyMembers(reply, set);
    db.changed(key, EventClass.Set, 'spop', set.size);
    db.deleteEmptied(key);
    client.propagate(core.config.get(lazyServerDelete) ? 'UNLINK' : 'DEL', key);
  },
};

const randomMember: CommandSpec = {
  name: 'srandmember',
  since: '1.0.0',
  arity: -2,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key [count]',
  reply: 'more: text[]; text?',
  summary: 'Picks members at random; with a negative count they may repeat.',
  run({ db, reply }, args) {
    if (args.length > 3) throw SYNTAX_ERROR;
    const count = args.length === 2 ? undefined : drawCountArgument(args);
    const cursor = db.read(args[1])?.as(SET).cursor;
    if (count === undefined) reply.bulkOrNull(cursor?.random().member);
    else if (cursor === undefined) reply.array(0);
    else replyDraws(reply, cursor, count, false, () => reply.bulk(cursor.member));
  },
};

const scan: CommandSpec = {
  name: 'sscan',
  since: '2.8.0',
  arity: -3,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key cursor [MATCH pattern] [COUNT count]',
  reply: '[text, text[]]',
  summary: "Takes one step of a walk over a set's members.",
  run({ db, reply }, args) {
    const from = cursorArgument(args[2]);
    const cursor = db.read(args[1])?.as(SET).cursor;
    if (cursor === undefined) return replyEmptyScan(reply);
    const options = scanOptions(args, 3, 'members');
    replyScan(reply, cursor, from, options, () => {
      if (!matches(options.pattern, cursor.member)) return 0;
      reply.bulk(cursor.member);
      return 1;
    });
  },
};

export const samplingCommands = [pop, randomMember, scan];
