import type { Int64, Slice } from '@russet/bytes';
import { type Consumer, StreamId } from '@russet/containers';
import type { ReadonlyConsumerGroup, ReadonlyStream } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { badSubcommand, integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Client } from '../../runtime/client';
import { consumeStream, existing, groupOfSubcommand, readStream } from './access';
import { entriesIn, pendingFrom, replyEntries, replyId, replyRange } from './replies';

const DEFAULT_FULL_COUNT = 10;
/** The pairs that `replyProgress` and `replyCounters` write. */
const PROGRESS_PAIRS = 3;
const COUNTER_PAIRS = 13;

function numberPair(reply: ReplyWriter, name: string, value: Int64 | undefined): void {
  reply.text(name);
  if (value === undefined) reply.null();
  else reply.integer(value);
}

function idPair(reply: ReplyWriter, name: string, id: StreamId): void {
  reply.text(name);
  replyId(reply, id);
}

/** Opens the map of a group or a consumer, which has `more` pairs after its name. */
function openNamed(reply: ReplyWriter, label: string, more: number): void {
  reply.map(1 + more);
  reply.text('name');
  reply.text(label);
}

function replyProgress(reply: ReplyWriter, { lastId, entriesRead, lag }: ReadonlyConsumerGroup): void {
  idPair(reply, 'last-delivered-id', lastId);
  numberPair(reply, 'entries-read', entriesRead === -1 ? undefined : entriesRead);
  numberPair(reply, 'lag', lag);
}

/** The first `count` pending entries of a consumer, or with their owners those of the whole group. */
function replyPending(
  { core, reply }: Client,
  group: ReadonlyConsumerGroup,
  count: number,
  consumer?: Consumer,
): void {
  const { pending } = group;
  const id = new StreamId();
  const walk = pendingFrom(core, group, consumer, StreamId.MIN);
  const listed = Math.min(count, (consumer?.pending ?? pending).size);
  reply.text('pending');
  reply.array(listed);
  for (let left = listed; left > 0; left--) {
    const entry = walk.next();
    reply.array(consumer ? 3 : 4);
    replyId(reply, pending.readId(entry, id));
    if (consumer === undefined) reply.text(pending.owner(entry)?.label ?? '');
    reply.integer(pending.deliveredAt(entry));
    reply.integer(pending.deliveries(entry));
  }
}

function replyFullGroup(client: Client, group: ReadonlyConsumerGroup, count: number): void {
  const { reply } = client;
  openNamed(reply, group.label, PROGRESS_PAIRS + 4);
  replyProgress(reply, group);
  numberPair(reply, 'pel-count', group.pending.size);
  numberPair(reply, 'nacked-count', group.pending.releasedCount);
  replyPending(client, group, count);
  reply.text('consumers');
  reply.array(group.consumers.size);
  for (const consumer of group.consumers.values()) {
    openNamed(reply, consumer.label, 4);
    numberPair(reply, 'seen-time', consumer.seenAt);
    numberPair(reply, 'active-time', consumer.activeAt);
    numberPair(reply, 'pel-count', consumer.pending.size);
    replyPending(client, group, count, consumer);
  }
}

function replyCounters(reply: ReplyWriter, stream: ReadonlyStream): void {
  const { entries, idempotency } = stream;
  numberPair(reply, 'length', stream.length);
  numberPair(reply, 'radix-tree-keys', entries.nodes.size);
  // An empty tree is its anchor alone.
  numberPair(reply, 'radix-tree-nodes', Math.max(1, entries.nodes.nodeCount));
  idPair(reply, 'last-generated-id', stream.lastId);
  idPair(reply, 'max-deleted-entry-id', stream.maxDeletedId);
  numberPair(reply, 'entries-added', stream.entriesAdded);
  idPair(reply, 'recorded-first-entry-id', stream.firstId);
  numberPair(reply, 'idmp-duration', idempotency.durationSeconds);
  numberPair(reply, 'idmp-maxsize', idempotency.maxSize);
  numberPair(reply, 'pids-tracked', idempotency.producers?.size ?? 0);
  numberPair(reply, 'iids-tracked', idempotency.keyCount);
  numberPair(reply, 'iids-added', idempotency.added);
  numberPair(reply, 'iids-duplicates', idempotency.duplicates);
}

function replyEdge({ core, reply }: Client, stream: ReadonlyStream, isLast: boolean): void {
  reply.text(isLast ? 'last-entry' : 'first-entry');
  if (replyEntries(reply, entriesIn(core, stream, StreamId.MIN, StreamId.MAX, isLast), 1) === 0) reply.null();
}

function replyBrief(client: Client, stream: ReadonlyStream): void {
  const { reply } = client;
  reply.map(COUNTER_PAIRS + 3);
  replyCounters(reply, stream);
  numberPair(reply, 'groups', stream.groupsByName?.size ?? 0);
  replyEdge(client, stream, false);
  replyEdge(client, stream, true);
}

function replyFull(client: Client, stream: ReadonlyStream, count: number): void {
  const { core, reply } = client;
  reply.map(COUNTER_PAIRS + 2);
  replyCounters(reply, stream);
  reply.text('entries');
  replyRange(reply, entriesIn(core, stream, StreamId.MIN, StreamId.MAX), count);
  reply.text('groups');
  reply.array(stream.groups.length);
  for (const group of stream.groups) replyFullGroup(client, group, count);
}

function readFullCount(args: Slice[]): number {
  const hasCount = args.length === 6 && args[4].is('count');
  if (!args[3].is('full') || (args.length > 4 && !hasCount)) throw badSubcommand(args);
  const count = hasCount ? integerArgument(args[5]) : DEFAULT_FULL_COUNT;
  return count < 0 ? DEFAULT_FULL_COUNT : count || Infinity;
}

const READS_KEY = { flags: 'readonly', keys: [keyAt(2, 'RO access')] };

const stream: CommandSpec = {
  ...READS_KEY,
  name: 'stream',
  since: '5.0.0',
  arity: -3,
  syntax: 'key [FULL [COUNT count]]',
  reply: 'any[]',
  summary: "Shows a stream's counters and ends, or with FULL its entries and groups.",
  run(client, args) {
    const { core, db } = client;
    const found = existing(consumeStream(db, args[2]));
    found.idempotency.expire(core.now);
    if (args.length === 3) replyBrief(client, found);
    else replyFull(client, found, readFullCount(args));
  },
};

const groups: CommandSpec = {
  ...READS_KEY,
  name: 'groups',
  since: '5.0.0',
  arity: 3,
  syntax: 'key',
  reply: 'any[][]',
  summary: "Lists a stream's groups, and how far each has read.",
  run({ db, reply }, args) {
    const found = existing(readStream(db, args[2])).groups;
    reply.array(found.length);
    for (const group of found) {
      openNamed(reply, group.label, 2 + PROGRESS_PAIRS);
      numberPair(reply, 'consumers', group.consumers.size);
      numberPair(reply, 'pending', group.pending.size);
      replyProgress(reply, group);
    }
  },
};

const consumers: CommandSpec = {
  ...READS_KEY,
  name: 'consumers',
  since: '5.0.0',
  arity: 4,
  tips: 'nondeterministic_output',
  syntax: 'key group',
  reply: 'any[][]',
  summary: "Lists a group's consumers, and how long each has been quiet.",
  run({ core, db, reply }, args) {
    const group = groupOfSubcommand(existing(readStream(db, args[2])), args);
    reply.array(group.consumers.size);
    for (const { label, pending, seenAt, activeAt } of group.consumers.values()) {
      openNamed(reply, label, 3);
      numberPair(reply, 'pending', pending.size);
      numberPair(reply, 'idle', Math.max(0, core.now - seenAt));
      numberPair(reply, 'inactive', activeAt === -1 ? -1 : core.now - activeAt);
    }
  },
};

export const xinfo: CommandSpec = {
  name: 'xinfo',
  since: '5.0.0',
  arity: -2,
  reply: 'subcommand',
  summary: 'Describes streams, groups and consumers.',
  subcommands: [consumers, groups, stream],
};
