import type { Int64, Slice } from '@russet/bytes';
import { STREAM, type Stream, StreamId } from '@russet/containers/internals';
import { badSubcommand, int64Argument } from '../../arguments';
import { unplacedSubcommand } from '../../catalog/additions';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { CommandError, failure, SYNTAX_ERROR } from '../../errors';
import { changedQuietly, existing, groupOfSubcommand, writeStream } from './access';
import { idArgument, idOrExtreme } from './ids';

const KEY_MUST_EXIST = failure(
  'The XGROUP subcommand requires the key to exist. ' +
    'Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
);

function requireStream(db: Database, key: Slice): Stream {
  const stream = writeStream(db, key);
  if (stream === undefined) throw KEY_MUST_EXIST;
  return stream;
}

function readGroupOptions(args: Slice[], isCreating: boolean): { mayCreate: boolean; entriesRead: Int64 } {
  let mayCreate = false;
  let entriesRead: Int64 = -1;
  for (let i = 5; i < args.length; i++) {
    if (isCreating && args[i].is('mkstream')) mayCreate = true;
    else if (args[i].is('entriesread') && i + 1 < args.length) entriesRead = int64Argument(args[++i]);
    else throw badSubcommand(args);
    if (entriesRead < -1) throw failure('value for ENTRIESREAD must be positive or -1');
  }
  return { mayCreate, entriesRead };
}

/** No group has read more than was ever added. A negative total is one that has passed 2^63. */
function capped(entriesRead: Int64, { entriesAdded }: Stream): Int64 {
  return entriesAdded >= 0 && entriesRead > entriesAdded ? entriesAdded : entriesRead;
}

const create: CommandSpec = {
  name: 'create',
  since: '5.0.0',
  arity: -5,
  flags: 'write denyoom',
  keys: [keyAt(2, 'RW insert')],
  syntax: 'key group <id | $> [MKSTREAM] [ENTRIESREAD entries-read]',
  additions: [{ since: '7.0.0', options: 'ENTRIESREAD', refusal: unplacedSubcommand }],
  reply: 'ok',
  summary: 'Makes a consumer group that will be given the entries after an ID.',
  run({ db, reply }, args) {
    const [, , key, name, start] = args;
    const { mayCreate, entriesRead } = readGroupOptions(args, true);
    const found = mayCreate ? writeStream(db, key) : requireStream(db, key);
    if (args.length > 8) throw badSubcommand(args);
    const lastId = start.is('$') ? (found?.lastId ?? StreamId.MIN) : idArgument(start);
    if (found?.group(name)) throw new CommandError('BUSYGROUP Consumer Group name already exists');
    db.core.context.heap.ensureObjectRoom(name.length);
    const stream = found ?? db.writeOrCreate(key, STREAM).stream;
    stream.createGroup(name, lastId).entriesRead = capped(entriesRead, stream);
    if (found) changedQuietly(db, key, 'xgroup-create');
    else db.changed(key, EventClass.Stream, 'xgroup-create');
    reply.ok();
  },
};

const setId: CommandSpec = {
  name: 'setid',
  since: '5.0.0',
  arity: -5,
  flags: 'write',
  keys: [keyAt(2, 'RW update')],
  syntax: 'key group <id | $> [ENTRIESREAD entries-read]',
  additions: [{ since: '7.0.0', options: 'ENTRIESREAD', refusal: unplacedSubcommand }],
  reply: 'ok',
  summary: 'Sets the ID after which a group carries on.',
  run({ db, reply }, args) {
    const { entriesRead } = readGroupOptions(args, false);
    const stream = requireStream(db, args[2]);
    const group = groupOfSubcommand(stream, args);
    if (args.length > 7) throw badSubcommand(args);
    group.lastId.copy(args[4].is('$') ? stream.lastId : idOrExtreme(args[4], new StreamId()));
    group.entriesRead = capped(entriesRead, stream);
    changedQuietly(db, args[2], 'xgroup-setid');
    reply.ok();
  },
};

const destroy: CommandSpec = {
  name: 'destroy',
  since: '5.0.0',
  arity: 4,
  flags: 'write',
  keys: [keyAt(2, 'RW delete')],
  syntax: 'key group',
  reply: 'int',
  summary: 'Removes a group, with its consumers and its pending list.',
  run({ core, db, reply }, [, , key, name]) {
    if (!requireStream(db, key).deleteGroup(name)) return reply.integer(0);
    changedQuietly(db, key, 'xgroup-destroy');
    core.blocking.signal(db, key);
    reply.integer(1);
  },
};

const createConsumer: CommandSpec = {
  name: 'createconsumer',
  since: '6.2.0',
  arity: 5,
  flags: 'write denyoom',
  keys: [keyAt(2, 'RW insert')],
  syntax: 'key group consumer',
  reply: 'int',
  summary: 'Adds a consumer to a group.',
  run({ core, db, reply }, args) {
    const group = groupOfSubcommand(requireStream(db, args[2]), args);
    if (group.consumers.has(args[4])) return reply.integer(0);
    core.context.heap.ensureObjectRoom(args[4].length);
    group.createConsumer(args[4], core.now);
    changedQuietly(db, args[2], 'xgroup-createconsumer');
    reply.integer(1);
  },
};

const deleteConsumer: CommandSpec = {
  name: 'delconsumer',
  since: '5.0.0',
  arity: 5,
  flags: 'write',
  keys: [keyAt(2, 'RW delete')],
  syntax: 'key group consumer',
  reply: 'int',
  summary: 'Removes a consumer, and counts the pending entries that go with it.',
  run({ db, reply }, args) {
    const group = groupOfSubcommand(requireStream(db, args[2]), args);
    const consumer = group.consumers.get(args[4]);
    reply.integer(consumer?.pending.size ?? 0);
    if (consumer === undefined) return;
    group.deleteConsumer(consumer);
    changedQuietly(db, args[2], 'xgroup-delconsumer');
  },
};

export const xgroup: CommandSpec = {
  name: 'xgroup',
  since: '5.0.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Manages consumer groups.',
  subcommands: [create, createConsumer, deleteConsumer, destroy, setId],
};

function smallerThan(what: string): CommandError {
  return failure(`The ID specified in XSETID is smaller than ${what}`);
}

function readCounters(args: Slice[], lastId: StreamId): { entriesAdded?: Int64; maxDeletedId: StreamId } {
  let entriesAdded: Int64 | undefined;
  const maxDeletedId = new StreamId();
  for (let i = 3; i < args.length; i += 2) {
    if (i + 1 === args.length) throw SYNTAX_ERROR;
    if (args[i].is('entriesadded')) {
      entriesAdded = int64Argument(args[i + 1]);
      if (entriesAdded < 0) throw failure('entries_added must be positive');
    } else if (!args[i].is('maxdeletedid')) {
      throw SYNTAX_ERROR;
    } else if (lastId.compare(idArgument(args[i + 1], maxDeletedId)) < 0) {
      throw smallerThan('the provided max_deleted_entry_id');
    }
  }
  return { entriesAdded, maxDeletedId };
}

export const xsetid: CommandSpec = {
  name: 'xsetid',
  since: '5.0.0',
  arity: -3,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]',
  additions: [{ since: '7.0.0', options: 'ENTRIESADDED MAXDELETEDID', arityBefore: 3 }],
  reply: 'ok',
  summary: "Sets a stream's last ID and its counters.",
  run({ db, reply }, args) {
    const lastId = idArgument(args[2], new StreamId());
    const { entriesAdded, maxDeletedId } = readCounters(args, lastId);
    const stream = existing(writeStream(db, args[1]));
    if (lastId.compare(stream.maxDeletedId) < 0) throw smallerThan('current max_deleted_entry_id');
    if (lastId.compare(stream.entries.edgeId(true)) < 0) throw smallerThan('the target stream top item');
    if (entriesAdded !== undefined && entriesAdded < stream.length)
      throw failure('The entries_added specified in XSETID is smaller than the target stream length');
    stream.lastId.copy(lastId);
    stream.entriesAdded = entriesAdded ?? stream.entriesAdded;
    if (!maxDeletedId.isZero) stream.maxDeletedId.copy(maxDeletedId);
    changedQuietly(db, args[1], 'xsetid');
    reply.ok();
  },
};
