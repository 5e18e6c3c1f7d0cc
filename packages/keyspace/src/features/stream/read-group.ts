import type { Slice } from '@russet/bytes';
import { type Pending, STREAM, type Stream, StreamId } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keysAfter } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { consumeStream, requireGroup } from './access';
import { ClaimAlarms } from './claim-alarms';
import { Delivery, ensureConsumerRoom } from './delivery';
import { idArgument } from './ids';
import { replyPerStream } from './read';
import { type ReadOptions, readOptions } from './read-options';
import { entriesIn, entryAt, replyEntry, replyId } from './replies';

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
  stream: Stream,
  delivery: Delivery,
  after: StreamId,
  count: number,
): number {
  const { pending } = delivery.group;
  let served = 0;
  const id = new StreamId();
  after.increment();
  for (const entry of pending.inIdOrder(delivery.consumer, after)) {
    const found = entryAt(core, stream, pending.readId(entry, id));
    if (found === undefined) {
      reply.array(2);
      replyId(reply, id);
      reply.nullArray();
    } else {
      replyEntry(reply, found);
      delivery.record(id, delivery.deliveriesAfter(entry));
    }
    if (++served === count) break;
  }
  return served;
}

/** Takes over the entries that have been pending for long enough, longest first. */
function serveIdle(
  { core, reply }: Client,
  stream: Stream,
  delivery: Delivery,
  minIdle: number,
  count: number,
): number {
  const { pending } = delivery.group;
  let served = 0;
  const id = new StreamId();
  let next = pending.oldest;
  // Each entry that is claimed moves to the end of the list, where it must not be met again.
  for (let left = pending.size; left > 0 && served < count && delivery.idleTime(next) >= minIdle; left--) {
    const entry = next;
    next = pending.newer(entry);
    const found = entryAt(core, stream, pending.readId(entry, id));
    if (found === undefined) continue;
    replyEntry(reply, found, 4);
    reply.integer(delivery.idleTime(entry));
    reply.integer(pending.deliveries(entry));
    delivery.hand(id, delivery.deliveriesAfter(entry));
    served++;
  }
  return served;
}

function serveNew(client: Client, stream: Stream, delivery: Delivery, options: ReadOptions): number {
  const { core, reply } = client;
  const { group } = delivery;
  const { count, minIdle, noAck } = options;
  let served = minIdle === undefined ? 0 : serveIdle(client, stream, delivery, minIdle, count);
  if (group.lastId.compare(stream.lastId) >= 0) return served;
  const id = new StreamId().copy(group.lastId);
  id.increment();
  for (
    const entries = entriesIn(core, stream, id, StreamId.MAX);
    served < count && entries.advance();
    served++
  ) {
    replyEntry(reply, entries, minIdle === undefined ? 2 : 4);
    if (minIdle !== undefined) {
      reply.integer(0);
      reply.integer(0);
    }
    if (!noAck) delivery.hand(entries.id, 1);
    group.advanceTo(entries.id);
    delivery.noteAdvance();
  }
  return served;
}

/** For a key that has been checked already. */
function reopen(db: Database, key: Slice): Stream {
  return db.writable(db.find(key) as ReadonlyEntry).as(STREAM).stream;
}

function serve(client: Client, args: Slice[], options: ReadOptions, keyAt: number): number | undefined {
  const [key, start, groupName] = [args[keyAt], args[keyAt + options.keyCount], args[options.groupAt]];
  const stream = reopen(client.db, key);
  const group = requireGroup(stream, key, groupName);
  const delivery = new Delivery(client, key, group, groupName, args[options.groupAt + 1]);
  const id = new StreamId();
  let served: number | undefined;
  if (start.is('>') || idArgument(start, id).isMax) {
    served = serveNew(client, stream, delivery, options) || undefined;
  } else {
    // As in Redis, asking for history turns CLAIM off for the keys that follow too.
    options.minIdle = undefined;
    served = serveHistory(client, stream, delivery, id, options.count);
  }
  delivery.finish();
  return served;
}

/** When the stream's longest pending entry was delivered; anything delivered from now on is later. */
function oldestDelivery(stream: Stream, key: Slice, groupName: Slice, now: number): number {
  const { pending } = requireGroup(stream, key, groupName);
  const id = new StreamId();
  let entry: Pending = pending.oldest;
  while (entry !== 0 && !stream.entries.has(pending.readId(entry, id))) entry = pending.newer(entry);
  return entry === 0 ? now : pending.deliveredAt(entry);
}

function block(client: Client, args: Slice[], options: ReadOptions, deadline: number): void {
  const { core, db } = client;
  const { keysAt, keyCount, groupAt, minIdle } = options;
  const keys = args.slice(keysAt, keysAt + keyCount);
  const earlier = (time: number, key: Slice) =>
    Math.min(time, oldestDelivery(reopen(db, key), key, args[groupAt], core.now));
  core.blocking.block(client, args, { deadline, keys, type: 'stream', wakesOnLoss: true });
  if (minIdle === undefined) return;
  const claimableAt = keys.reduce(earlier, core.now) + (minIdle || core.background.tickMs);
  core.use(ClaimAlarms).set(client, keys[0].clone(), claimableAt);
}

export const xreadgroup: CommandSpec = {
  name: 'xreadgroup',
  since: '5.0.0',
  arity: -7,
  flags: 'write blocking',
  keys: [keysAfter('STREAMS', 4, 'RO access', { limit: 2 })],
  syntax:
    'GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] STREAMS key [key ...] id [id ...]',
  additions: [{ since: '8.4.0', options: 'CLAIM' }],
  reply: '[text, [text, text[]?, ...int[]][]][]?',
  summary:
    'Hands a consumer the entries that its group has not seen, or those that it has yet to acknowledge.',
  run(client, args) {
    const options = readOptions(client, args, true);
    const { keysAt, keyCount, groupAt, deadline } = options;
    for (let i = keysAt; i < keysAt + keyCount; i++) {
      const group = requireGroup(
        consumeStream(client.db, args[i]),
        args[i],
        args[groupAt],
        ' in XREADGROUP with GROUP option',
      );
      checkStart(args[i + keyCount]);
      ensureConsumerRoom(client, group, args[groupAt + 1], keyCount);
    }
    if (replyPerStream(client.reply, args, options, (keyAt) => serve(client, args, options, keyAt))) return;
    if (deadline === undefined || !client.canBlock) client.reply.nullArray();
    else block(client, args, options, deadline);
  },
};
