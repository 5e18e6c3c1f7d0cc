import { INT64_MAX, type Int64, type Slice } from '@russet/bytes/internals';
import { type Pending, type Stream, type StreamCursor, StreamId } from '@russet/containers/internals';
import { int64Argument, integerArgument, integerBetween, quoted } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import { RefList } from '../shared/ref-list';
import { consumeStream, requireGroup } from './access';
import { Delivery, ensureConsumerRoom } from './delivery';
import { boundArgument, idArgument, isId } from './ids';
import { entriesIn, entryAt, pendingFrom, replyEntry, replyId } from './replies';

const FIRST_ID = 5;
/** XAUTOCLAIM looks at this many pending entries for each that it may return. */
const ATTEMPTS_PER_CLAIM = 10;
const MAX_AUTOCLAIM_COUNT = INT64_MAX / 16n;

const BAD_CLAIM_IDLE = failure('Invalid min-idle-time argument for XCLAIM');
const BAD_AUTOCLAIM_IDLE = failure('Invalid min-idle-time argument for XAUTOCLAIM');
const BAD_COUNT = failure('COUNT must be > 0');
const BAD_IDLE = failure('Invalid IDLE option argument for XCLAIM');
const BAD_TIME = failure('Invalid TIME option argument for XCLAIM');
const BAD_RETRY_COUNT = failure('Invalid RETRYCOUNT option argument for XCLAIM');

interface ClaimOptions {
  force: boolean;
  justId: boolean;
  time: number;
  /** Negative leaves the count to go on by itself. */
  deliveries: Int64;
  lastId: StreamId;
}

function readClaimOptions(args: Slice[], from: number, now: number): ClaimOptions {
  const options: ClaimOptions = {
    force: false,
    justId: false,
    time: now,
    deliveries: -1,
    lastId: StreamId.MIN,
  };
  for (let i = from; i < args.length; i++) {
    const word = args[i];
    const hasValue = i + 1 < args.length;
    if (word.is('force')) options.force = true;
    else if (word.is('justid')) options.justId = true;
    else if (hasValue && word.is('idle')) options.time = now - integerArgument(args[++i], BAD_IDLE);
    else if (hasValue && word.is('time')) options.time = integerArgument(args[++i], BAD_TIME);
    else if (hasValue && word.is('retrycount'))
      options.deliveries = int64Argument(args[++i], BAD_RETRY_COUNT);
    else if (hasValue && word.is('lastid')) options.lastId = idArgument(args[++i], new StreamId());
    else throw failure(`Unrecognized XCLAIM option '${quoted(word)}'`);
  }
  if (options.time < 0 || options.time > now) options.time = now;
  return options;
}

/** A released entry is anyone's at once. */
function isClaimable(delivery: Delivery, entry: Pending, minIdle: number): boolean {
  return delivery.group.pending.owner(entry) === undefined || delivery.idleTime(entry) >= minIdle;
}

/** Only a claim that returns the fields counts as a delivery. */
function deliveriesAfterClaim(delivery: Delivery, entry: Pending, justId: boolean): Int64 {
  if (entry === 0) return justId ? 1 : 2;
  return justId ? delivery.group.pending.deliveries(entry) : delivery.deliveriesAfter(entry);
}

export const xclaim: CommandSpec = {
  name: 'xclaim',
  since: '5.0.0',
  arity: -6,
  flags: 'write fast',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RW update')],
  syntax:
    'key group consumer min-idle-time id [id ...] [IDLE ms] [TIME unix-time-milliseconds] [RETRYCOUNT count] [FORCE] [JUSTID] [LASTID lastid]',
  reply: 'JUSTID: text[]; [text, text[]][]',
  summary: 'Gives pending entries that have been idle for long enough to another consumer.',
  run(client, args) {
    const { core, db, reply } = client;
    const [, key, groupName, consumerName] = args;
    const stream = consumeStream(db, key) as Stream;
    const group = requireGroup(stream, key, groupName);
    const minIdle = integerArgument(args[4], BAD_CLAIM_IDLE);
    let idsEnd = FIRST_ID;
    while (idsEnd < args.length && isId(args[idsEnd])) idsEnd++;
    const { force, justId, time, deliveries, lastId } = readClaimOptions(args, idsEnd, core.now);

    ensureConsumerRoom(client, group, consumerName);
    const delivery = new Delivery(client, key, group, groupName, consumerName);
    if (lastId.compare(group.lastId) > 0) {
      group.lastId.copy(lastId);
      delivery.noteAdvance();
    }
    const mark = reply.defer();
    let claimed = 0;
    for (let i = FIRST_ID; i < idsEnd; i++) {
      const id = idArgument(args[i]);
      const entry = group.pending.find(id);
      const found = entryAt(core, stream, id);
      if (found === undefined) {
        delivery.drop(id);
      } else if (entry === 0 ? force : isClaimable(delivery, entry, minIdle)) {
        const count = deliveries >= 0 ? deliveries : deliveriesAfterClaim(delivery, entry, justId);
        delivery.hand(id, entry, count, time);
        if (justId) replyId(reply, id);
        else replyEntry(reply, found);
        claimed++;
      }
    }
    reply.endArray(mark, claimed);
    delivery.finish();
  },
};

interface Sweep {
  /** Pending entries. */
  claimed: RefList;
  deleted: RefList;
  /** Where to carry on; 0-0 at the end. */
  next: StreamId;
}

function findIdle(
  { core }: Client,
  delivery: Delivery,
  from: StreamId,
  minIdle: number,
  count: number,
): Sweep {
  const { group } = delivery;
  const entries = entriesIn(core, group.stream, from, StreamId.MAX);
  const walk = pendingFrom(core, group, undefined, from);
  const claimed = new RefList();
  const deleted = new RefList();
  const id = new StreamId();
  let attempts = count * ATTEMPTS_PER_CLAIM;
  for (let entry = walk.next(); entry !== 0; entry = walk.next()) {
    group.pending.readId(entry, id);
    if (attempts-- === 0 || claimed.length + deleted.length === count) return { claimed, deleted, next: id };
    if (!entries.advanceTo(id)) deleted.push(entry);
    else if (isClaimable(delivery, entry, minIdle)) claimed.push(entry);
  }
  return { claimed, deleted, next: StreamId.MIN };
}

export const xautoclaim: CommandSpec = {
  name: 'xautoclaim',
  since: '6.2.0',
  arity: -6,
  flags: 'write fast',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key group consumer min-idle-time start [COUNT count] [JUSTID]',
  reply: 'JUSTID: [text, text[], text[]]; [text, [text, text[]][], text[]]',
  summary: 'Scans a group for idle pending entries and gives them to a consumer.',
  run(client, args) {
    const { core, db, reply } = client;
    const [, key, groupName, consumerName] = args;
    // As in Redis, a missing key is a miss even if an argument is wrong.
    const isMissing = db.find(key) === undefined;
    if (isMissing) db.peek(key);
    const minIdle = integerArgument(args[4], BAD_AUTOCLAIM_IDLE);
    const from = boundArgument(args[5], 'start', new StreamId());
    let count = 100;
    let justId = false;
    for (let i = 6; i < args.length; i++) {
      if (args[i].is('justid')) justId = true;
      else if (!args[i].is('count') || i + 1 === args.length) throw SYNTAX_ERROR;
      else count = integerBetween(args[++i], 1, MAX_AUTOCLAIM_COUNT, BAD_COUNT);
    }
    const stream = (isMissing ? undefined : consumeStream(db, key)) as Stream;
    const group = requireGroup(stream, key, groupName);

    ensureConsumerRoom(client, group, consumerName);
    const delivery = new Delivery(client, key, group, groupName, consumerName);
    const { claimed, deleted, next } = findIdle(client, delivery, from, minIdle, count);
    reply.array(3);
    replyId(reply, next);
    reply.array(claimed.length);
    const id = new StreamId();
    let entries: StreamCursor | undefined;
    for (let i = 0; i < claimed.length; i++) {
      const entry = claimed.at(i);
      delivery.hand(group.pending.readId(entry, id), entry, deliveriesAfterClaim(delivery, entry, justId));
      if (justId) {
        replyId(reply, id);
      } else {
        entries ??= entriesIn(core, stream, id, StreamId.MAX);
        entries.advanceTo(id);
        replyEntry(reply, entries);
      }
    }
    reply.array(deleted.length);
    for (let i = 0; i < deleted.length; i++) {
      delivery.drop(group.pending.readId(deleted.at(i), id));
      replyId(reply, id);
    }
    delivery.finish();
  },
};
