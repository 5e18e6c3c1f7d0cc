import { Slice } from '@russet/bytes';
import { type Consumer, StreamId } from '@russet/containers';
import type { ReadonlyConsumerGroup, ReadonlyStream } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import { badSubcommand, integerArgument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Client } from '../../runtime/client';
import { replyTree, type Tree } from '../../tree-reply';
import { consumeStream, existing, groupOfSubcommand, readStream } from './access';
import { entriesIn, replyEntries, replyId, replyName, replyRange } from './replies';

type InfoMap = Record<string, Tree>;

const DEFAULT_FULL_COUNT = 10;

function progressInfo({ lastId, entriesRead, lag }: ReadonlyConsumerGroup): InfoMap {
  return {
    'last-delivered-id': `${lastId}`,
    'entries-read': entriesRead === -1 ? null : entriesRead,
    lag: lag ?? null,
  };
}

/** The first `count` pending entries of a consumer, or with their owners those of the whole group. */
function replyPending(
  reply: ReplyWriter,
  { pending }: ReadonlyConsumerGroup,
  count: number,
  consumer?: Consumer,
): void {
  const id = new StreamId();
  let left = Math.min(count, (consumer?.pending ?? pending).size);
  reply.text('pending');
  reply.array(left);
  for (const entry of pending.inIdOrder(consumer)) {
    if (left-- === 0) break;
    reply.array(consumer ? 3 : 4);
    replyId(reply, pending.readId(entry, id));
    if (consumer === undefined) replyName(reply, pending.owner(entry)?.name);
    reply.integer(pending.deliveredAt(entry));
    reply.integer(pending.deliveries(entry));
  }
}

function replyFullGroup(reply: ReplyWriter, group: ReadonlyConsumerGroup, count: number): void {
  const { size, releasedCount } = group.pending;
  const name = new Slice(group.name);
  openMap(reply, { name, ...progressInfo(group), 'pel-count': size, 'nacked-count': releasedCount }, 2);
  replyPending(reply, group, count);
  reply.text('consumers');
  replyEach(reply, group.consumers.values(), (consumer) => {
    const times = { 'seen-time': consumer.seenAt, 'active-time': consumer.activeAt };
    openMap(reply, { name: new Slice(consumer.name), ...times, 'pel-count': consumer.pending.size }, 1);
    replyPending(reply, group, count, consumer);
  });
}

/** One item at a time, so that the reply is never held as objects. */
function replyEach<Item>(reply: ReplyWriter, items: readonly Item[], replyItem: (item: Item) => void): void {
  reply.array(items.length);
  for (const item of items) replyItem(item);
}

function streamInfo(stream: ReadonlyStream): InfoMap {
  const { entries, idempotency } = stream;
  return {
    length: stream.length,
    'radix-tree-keys': entries.nodes.size,
    // An empty tree is its anchor alone.
    'radix-tree-nodes': Math.max(1, entries.nodes.nodeCount),
    'last-generated-id': `${stream.lastId}`,
    'max-deleted-entry-id': `${stream.maxDeletedId}`,
    'entries-added': stream.entriesAdded,
    'recorded-first-entry-id': `${stream.firstId}`,
    'idmp-duration': idempotency.durationSeconds,
    'idmp-maxsize': idempotency.maxSize,
    'pids-tracked': idempotency.producers?.size ?? 0,
    'iids-tracked': idempotency.keyCount,
    'iids-added': idempotency.added,
    'iids-duplicates': idempotency.duplicates,
  };
}

/** Opens a map with `info`, and leaves `more` pairs to the caller, who writes entries straight from the stream. */
function openMap(reply: ReplyWriter, info: InfoMap, more: number): void {
  reply.map(Object.keys(info).length + more);
  for (const item of Object.entries(info).flat()) replyTree(reply, item);
}

function replyBrief({ core, reply }: Client, stream: ReadonlyStream): void {
  openMap(reply, { ...streamInfo(stream), groups: stream.groupsByName?.size ?? 0 }, 2);
  for (const isLast of [false, true]) {
    reply.text(isLast ? 'last-entry' : 'first-entry');
    if (replyEntries(reply, entriesIn(core, stream, StreamId.MIN, StreamId.MAX, isLast), 1) === 0)
      reply.null();
  }
}

function replyFull({ core, reply }: Client, stream: ReadonlyStream, count: number): void {
  openMap(reply, streamInfo(stream), 2);
  reply.text('entries');
  replyRange(reply, entriesIn(core, stream, StreamId.MIN, StreamId.MAX), count);
  reply.text('groups');
  replyEach(reply, stream.groups, (group) => replyFullGroup(reply, group, count));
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
    replyEach(reply, existing(readStream(db, args[2])).groups, (group) =>
      replyTree(reply, {
        name: new Slice(group.name),
        consumers: group.consumers.size,
        pending: group.pending.size,
        ...progressInfo(group),
      }),
    );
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
    replyEach(reply, group.consumers.values(), ({ name, pending, seenAt, activeAt }) =>
      replyTree(reply, {
        name: new Slice(name),
        pending: pending.size,
        idle: Math.max(0, core.now - seenAt),
        inactive: activeAt === -1 ? -1 : core.now - activeAt,
      }),
    );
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
