import { addInt64, INT64_MAX, type Int64, type Slice } from '@russet/bytes/internals';
import { StreamId } from '@russet/containers';
import type { ReadonlyConsumerGroup } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { int64Argument, integerArgument, integerBetween, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { INT_MAX } from '../../config/setting';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { changedQuietly, consumeStream, readStream, requireGroup, writeStream } from './access';
import { boundArgument, checkIds, idArgument } from './ids';
import { pendingFrom, replyId } from './replies';

export const xack: CommandSpec = {
  name: 'xack',
  since: '5.0.0',
  arity: -4,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key group id [id ...]',
  reply: 'int',
  summary: "Takes entries off a group's pending list, and counts those that were on it.",
  run({ db, reply }, args) {
    const group = consumeStream(db, args[1])?.group(args[2]);
    if (group === undefined) return reply.integer(0);
    checkIds(args, 3, args.length);
    let acknowledged = 0;
    for (let i = 3; i < args.length; i++) if (group.acknowledge(idArgument(args[i]))) acknowledged++;
    db.core.countChanges(acknowledged);
    reply.integer(acknowledged);
  },
};

/** What each mode of XNACK makes of an entry's delivery count. */
const RELEASE_MODES: Record<string, (deliveries: Int64) => Int64> = {
  silent: (deliveries) => (deliveries > 0 ? (addInt64(deliveries, -1) as Int64) : 0),
  fail: (deliveries) => deliveries,
  fatal: () => INT64_MAX,
};

interface Release {
  recount: (deliveries: Int64) => Int64;
  force: boolean;
  /** The IDs are `args[from]` up to `args[to]`. */
  from: number;
  to: number;
}

function readRelease(args: Slice[]): Release {
  const mode = Object.keys(RELEASE_MODES).find((name) => args[3].is(name));
  if (mode === undefined) throw failure('mode must be SILENT, FAIL, or FATAL');
  const release: Release = { recount: RELEASE_MODES[mode], force: false, from: 0, to: 0 };
  for (let i = 4; i < args.length; i++) {
    const hasValue = i + 1 < args.length;
    if (args[i].is('force')) {
      release.force = true;
    } else if (hasValue && args[i].is('ids')) {
      release.from = i + 2;
      release.to =
        i + 2 + integerBetween(args[i + 1], 1, INT_MAX, failure('numids must be a positive integer'));
      if (release.to > args.length) throw failure("number of IDs doesn't match numids");
      i = release.to - 1;
    } else if (hasValue && args[i].is('retrycount')) {
      const deliveries = int64Argument(args[++i]);
      if (deliveries < 0) throw failure('Invalid RETRYCOUNT value, must be >= 0');
      release.recount = () => deliveries;
    } else {
      throw failure(`Unrecognized XNACK option '${quoted(args[i])}'`);
    }
  }
  if (release.from === 0) throw failure('syntax error, expected IDS keyword');
  return release;
}

export const xnack: CommandSpec = {
  name: 'xnack',
  since: '8.8.0',
  arity: -7,
  flags: 'write fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key group <SILENT | FAIL | FATAL> IDS numids id [id ...] [RETRYCOUNT count] [FORCE]',
  reply: 'int',
  summary: 'Releases pending entries from their consumer, so that another may claim them at once.',
  run({ core, db, reply }, args) {
    const stream = writeStream(db, args[1]);
    const { pending } = requireGroup(stream, args[1], args[2]);
    const { recount, force, from, to } = readRelease(args);
    checkIds(args, from, to);
    let released = 0;
    for (let i = from; i < to; i++) {
      const id = idArgument(args[i]);
      const entry = pending.find(id);
      if (entry === 0 && !(force && stream?.entries.has(id))) continue;
      pending.assign(id, undefined, 0, recount(entry === 0 ? 0 : pending.deliveries(entry)));
      changedQuietly(db, args[1]);
      released++;
    }
    if (released > 0) core.blocking.signal(db, args[1]);
    reply.integer(released);
  },
};

function replySummary(reply: ReplyWriter, { pending, consumers }: ReadonlyConsumerGroup): void {
  reply.array(4);
  reply.integer(pending.size);
  if (pending.size === 0) {
    reply.null();
    reply.null();
    reply.nullArray();
    return;
  }
  for (const id of pending.idRange()) replyId(reply, id);
  const owners = consumers.values().filter((consumer) => consumer.pending.size > 0);
  reply.array(owners.length);
  for (const owner of owners) {
    reply.array(2);
    reply.text(owner.label);
    reply.bulkInteger(owner.pending.size);
  }
}

function listPending({ core, db, reply }: Client, args: Slice[]): void {
  const hasIdle = args[3].is('idle');
  const minIdle = hasIdle ? integerArgument(args[4]) : 0;
  if (hasIdle && args.length < 8) throw SYNTAX_ERROR;
  const startAt = hasIdle ? 5 : 3;
  const count = integerArgument(args[startAt + 2]);
  const start = boundArgument(args[startAt], 'start', new StreamId());
  const end = boundArgument(args[startAt + 1], 'end', new StreamId());
  const group = requireGroup(readStream(db, args[1]), args[1], args[2]);
  const { pending } = group;
  const hasConsumer = args.length > startAt + 3;
  const consumer = hasConsumer ? group.consumers.get(args[startAt + 3]) : undefined;
  if (hasConsumer && consumer === undefined) {
    reply.array(0);
    return;
  }

  const mark = reply.defer();
  const id = new StreamId();
  let listed = 0;
  const walk = pendingFrom(core, group, consumer, start);
  for (let entry = walk.next(); entry !== 0; entry = walk.next()) {
    if (listed >= count || pending.readId(entry, id).compare(end) > 0) break;
    const owner = pending.owner(entry);
    const idle = Math.max(0, core.now - pending.deliveredAt(entry));
    if (owner !== undefined && idle < minIdle) continue;
    reply.array(4);
    replyId(reply, id);
    reply.text(owner?.label ?? '');
    reply.integer(owner === undefined ? -1 : idle);
    reply.integer(pending.deliveries(entry));
    listed++;
  }
  reply.endArray(mark, listed);
}

export const xpending: CommandSpec = {
  name: 'xpending',
  since: '5.0.0',
  arity: -3,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key group [[IDLE min-idle-time] start end count [consumer]]',
  reply: 'more: [text, text, int, int][]; [int, text?, text?, [text, text][]?]',
  summary: 'Sums up, or lists, the entries that a group has been given and has not acknowledged.',
  run(client, args) {
    if (args.length === 3)
      replySummary(client.reply, requireGroup(readStream(client.db, args[1]), args[1], args[2]));
    else if (args.length < 6 || args.length > 9) throw SYNTAX_ERROR;
    else listPending(client, args);
  },
};
