/*
 * A stream, with the type that added each part:
 *
 *     | n x (raw master ID: str, listpack: str) | length | last ID |
 *     | 19: first ID, max deleted ID, entries added | n x group | 26: idempotency |
 *
 *     group:     | name | last ID | 19: entries read | n x (raw ID, time, deliveries) | n x consumer |
 *                | 27: n x raw ID of a released entry |
 *     consumer:  | name | time seen | 21: time active | n x raw ID |
 */
import { type Int64, narrow } from '@russet/bytes/internals';
import {
  type ConsumerState,
  DEFAULT_LIMITS,
  estimateEntriesRead,
  type GroupState,
  type IdempotencyState,
  type Limits,
  type PendingState,
  RAW_ID_BYTES,
  StreamId,
  type StreamNode,
  type StreamState,
  validateStreamNode,
  validateStreamState,
} from '@russet/containers/internals';
import { corrupt } from '../errors';
import { RdbType } from '../format';
import type { Input } from './input';
import type { StoredValue } from './stored-value';
import { readList, readString } from './string-table';

/** What an older type leaves out is filled in as Redis does on loading. */
export interface StoredStream extends StreamState {
  /** One for each of the value's parts. */
  masterIds: StreamId[];
}

function readId(input: Input): StreamId {
  return new StreamId(input.unsigned(), input.unsigned());
}

function readRawId(input: Input): StreamId {
  return new StreamId().readRaw(input.bytes, input.take(RAW_ID_BYTES));
}

function readCounter(input: Input): Int64 {
  const unsigned = input.unsigned();
  return typeof unsigned === 'number' ? unsigned : narrow(BigInt.asIntN(64, unsigned));
}

function readTime(input: Input): number {
  const time = input.signed();
  return typeof time === 'number' ? time : corrupt(`a stream holds the impossible time ${time}`);
}

function readPending(input: Input): PendingState {
  return { id: readRawId(input), deliveredAt: readTime(input), deliveries: readCounter(input) };
}

function readConsumer(input: Input, type: RdbType): ConsumerState {
  const name = readString(input).bytes;
  const seenAt = readTime(input);
  const activeAt = type >= RdbType.StreamWithActiveTimes ? readTime(input) : seenAt;
  return { name, seenAt, activeAt, pending: readList(input, readRawId) };
}

function readGroup(input: Input, type: RdbType): GroupState {
  return {
    name: readString(input).bytes,
    lastId: readId(input),
    entriesRead: type >= RdbType.StreamWithCounters ? readCounter(input) : -1,
    pending: readList(input, readPending),
    consumers: readList(input, () => readConsumer(input, type)),
    released: type >= RdbType.StreamWithReleases ? readList(input, readRawId) : [],
  };
}

export function unusedIdempotency({ streamIdmpDuration, streamIdmpMaxsize }: Limits): IdempotencyState {
  return {
    durationSeconds: streamIdmpDuration,
    maxSize: streamIdmpMaxsize,
    producers: [],
    added: 0,
    duplicates: 0,
  };
}

function readIdempotency(input: Input, type: RdbType): IdempotencyState {
  if (type < RdbType.StreamWithIdempotency) return unusedIdempotency(DEFAULT_LIMITS);
  return {
    durationSeconds: input.length(),
    maxSize: input.length(),
    producers: readList(input, () => ({
      name: readString(input).bytes,
      keys: readList(input, () => ({ key: readString(input).bytes, id: readId(input) })),
    })),
    added: readCounter(input),
    duplicates: readCounter(input),
  };
}

export function readStream(input: Input, value: StoredValue): void {
  const { type } = value;
  const masterIds = readList(input, () => {
    const key = readString(input);
    if (key.length !== RAW_ID_BYTES) corrupt('the key of a stream node is not an ID');
    value.strings.add(input);
    return new StreamId().readRaw(key.bytes);
  });
  const length = input.length();
  const hasCounters = type >= RdbType.StreamWithCounters;
  value.stream = {
    masterIds,
    length,
    lastId: readId(input),
    firstId: hasCounters ? readId(input) : new StreamId(),
    maxDeletedId: hasCounters ? readId(input) : new StreamId(),
    entriesAdded: hasCounters ? readCounter(input) : length,
    groups: readList(input, () => readGroup(input, type)),
    idempotency: readIdempotency(input, type),
  };
}

/** The nodes of a stored stream, which point into the reader's buffer. */
export function streamNodesOf(value: StoredValue): StreamNode[] {
  const masterIds = value.stream?.masterIds ?? [];
  return masterIds.map((masterId, index) => ({ masterId, listpack: value.modernPart(index) }));
}

/** Checks a stream whose listpacks are valid, and returns its length. */
export function validateStream(value: StoredValue, stream: StoredStream): number {
  let length = 0;
  let firstLive: StreamId | undefined;
  let lastLive: StreamId | undefined;
  let highest: StreamId | undefined;
  for (const { masterId, listpack } of streamNodesOf(value)) {
    if (highest !== undefined && masterId.compare(highest) <= 0) corrupt('stream nodes are out of order');
    const node = validateStreamNode(masterId, listpack.view());
    length += node.liveCount;
    firstLive ??= node.firstId;
    lastLive = node.lastId ?? lastLive;
    highest = node.lastId ?? masterId;
  }
  if (length !== stream.length) corrupt(`a stream states ${stream.length} entries but has ${length}`);
  if (lastLive && lastLive.compare(stream.lastId) > 0) corrupt('a stream has an entry past its last ID');
  validateStreamState(stream);
  stream.firstId = firstLive ?? new StreamId();
  if (value.type === RdbType.Stream) {
    for (const group of stream.groups) group.entriesRead = estimateEntriesRead(stream, group.lastId);
  }
  return length;
}
