import type { Slice } from '@russet/bytes';
import { type ConsumerGroup, type Pending, StreamId } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keysAfter } from '../../catalog/key-specs';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { BLOCK_IN_SCRIPTS, READ_BUDGETS } from '../shared/additions';
import { consumeStream, requireGroup } from './access';
import { ClaimAlarms } from './claim-alarms';
import { Delivery, ensureConsumerRoom } from './delivery';
import { idArgument } from './ids';
import { replyPerStream } from './read';
import { hasRoom, type ReadOptions, readOptions } from './read-options';
import { entriesIn, entryAt, pendingFrom, replyEntry, replyId } from './replies';

function checkStart(text: Slice): void {
  if (text.is('>')) return;
  if (!text.is('$') && !text.is('+')) return void idArgument(text);
  throw failure(
    `The ${text} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer ` +
      `by specifying a proper ID, or use the > ID to get new messages. The ${text} ID would just return an empty result set.`,
  );
}

/** The consumer's own pending entries after an ID. One that has been deleted has no fields. */
function serveHistory(
  { core, reply }: Client,
  delivery: Delivery,
  after: StreamId,
  options: ReadOptions,
): number {
  const { group, consumer } = delivery;
  const id = new StreamId();
  after.increment();
  const entries = entriesIn(core, group.stream, after, StreamId.MAX);
  const walk = pendingFrom(core, group, consumer, after);
  let served = 0;
  for (
    let entry = walk.next();
    entry !== 0 && hasRoom(reply, options, served);
    entry = walk.next(), served++
  ) {
    if (entries.advanceTo(group.pending.readId(entry, id))) {
      replyEntry(reply, entries);
      delivery.record(id, entry, delivery.deliveriesAfter(entry));
    } else {
      reply.array(2);
      replyId(reply, id);
      reply.nullArray();
    }
  }
  return served;
}

/** Takes over the entries that have been pending for long enough, longest first. */
function serveIdle(
  { core, reply }: Client,
  delivery: Delivery,
  minIdle: number,
  options: ReadOptions,
): number {
  const { pending, stream } = delivery.group;
  let served = 0;
  const id = new StreamId();
  let next = pending.oldest;
  // Each entry that is claimed moves to the end of the list, where it must not be met again.
  for (
    let left = pending.size;
    left > 0 && hasRoom(reply, options, served) && delivery.idleTime(next) >= minIdle;
    left--
  ) {
    const entry = next;
    next = pending.newer(entry);
    const found = entryAt(core, stream, pending.readId(entry, id));
    if (found === undefined) continue;
    replyEntry(reply, found, 4);
    reply.integer(delivery.idleTime(entry));
    reply.integer(pending.deliveries(entry));
    delivery.hand(id, entry, delivery.deliveriesAfter(entry));
    served++;
  }
  return served;
}

function serveNew(client: Client, delivery: Delivery, options: ReadOptions): number {
  const { core, reply } = client;
  const { group } = delivery;
  const { stream } = group;
  const { minIdle, noAck } = options;
  let served = minIdle === undefined ? 0 : serveIdle(client, delivery, minIdle, options);
  if (group.lastId.compare(stream.lastId) >= 0) return served;
  const id = new StreamId().copy(group.lastId);
  id.increment();
  for (
    const entries = entriesIn(core, stream, id, StreamId.MAX);
    hasRoom(reply, options, served) && entries.advance();
    served++
  ) {
    replyEntry(reply, entries, minIdle === undefined ? 2 : 4);
    if (minIdle !== undefined) {
      reply.integer(0);
      reply.integer(0);
    }
    if (!noAck) delivery.hand(entries.id, 0, 1);
    group.advanceTo(entries.id);
    delivery.noteAdvance();
  }
  return served;
}

function serve(
  client: Client,
  args: Slice[],
  options: ReadOptions,
  group: ConsumerGroup,
  keyAt: number,
): number | undefined {
  const { groupAt } = options;
  const start = args[keyAt + options.keyCount];
  const delivery = new Delivery(client, args[keyAt], group, args[groupAt], args[groupAt + 1]);
  const after = start.is('>') ? StreamId.MAX : idArgument(start);
  let served: number | undefined;
  if (after.isMax) {
    served = serveNew(client, delivery, options) || undefined;
  } else {
    // As in Redis, asking for history turns CLAIM off for the keys that follow too.
    options.minIdle = undefined;
    served = serveHistory(client, delivery, after, options);
  }
  delivery.finish();
  return served;
}

/** When the group's longest pending entry was delivered; anything delivered from now on is later. */
function oldestDelivery({ pending, stream }: ConsumerGroup, now: number): number {
  const id = new StreamId();
  let entry: Pending = pending.oldest;
  while (entry !== 0 && !stream.entries.has(pending.readId(entry, id))) entry = pending.newer(entry);
  return entry === 0 ? now : pending.deliveredAt(entry);
}

/** Has a blocked client look again once an entry has been idle for long enough. */
function awaitIdle(client: Client, key: Slice, groups: ConsumerGroup[], minIdle: number): void {
  const { core } = client;
  const oldest = groups.reduce((time, group) => Math.min(time, oldestDelivery(group, core.now)), core.now);
  core.use(ClaimAlarms).set(client, key.clone(), oldest + (minIdle || core.background.tickMs));
}

/** Checks the arguments that concern the key at an index, and finds its group. */
function groupFor(
  client: Client,
  args: Slice[],
  { groupAt, keyCount }: ReadOptions,
  keyAt: number,
): ConsumerGroup {
  const stream = consumeStream(client.db, args[keyAt]);
  const group = requireGroup(stream, args[keyAt], args[groupAt], ' in XREADGROUP with GROUP option');
  checkStart(args[keyAt + keyCount]);
  ensureConsumerRoom(client, group, args[groupAt + 1], keyCount);
  return group;
}

export const xreadgroup: CommandSpec = {
  name: 'xreadgroup',
  since: '5.0.0',
  arity: -7,
  flags: 'write blocking',
  keys: [keysAfter('STREAMS', 4, 'RO access', { limit: 2 })],
  syntax:
    'GROUP group consumer [COUNT count] [MAXCOUNT maxcount] [MAXSIZE maxsize] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key [key ...] id [id ...]',
  additions: [BLOCK_IN_SCRIPTS, { since: '8.4.0', options: 'CLAIM' }, READ_BUDGETS],
  reply: '[text, [text, text[]?, ...int[]][]][]?',
  summary:
    'Hands a consumer the entries that its group has not seen, or those that it has yet to acknowledge.',
  run(client, args) {
    const options = readOptions(client, args, true);
    const { keysAt, keyCount, deadline } = options;
    const groups = [groupFor(client, args, options, keysAt)];
    for (let i = 1; i < keyCount; i++) groups.push(groupFor(client, args, options, keysAt + i));
    const serveKey = (keyAt: number) => serve(client, args, options, groups[keyAt - keysAt], keyAt);
    if (replyPerStream(client.reply, args, options, serveKey)) return;
    if (deadline === undefined || !client.canBlock) return client.reply.nullArray();
    const keys = args.slice(keysAt, keysAt + keyCount);
    client.core.blocking.block(client, args, { deadline, keys, type: 'stream', wakesOnLoss: true });
    if (options.minIdle !== undefined) awaitIdle(client, keys[0], groups, options.minIdle);
  },
};
