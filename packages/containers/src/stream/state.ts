// Everything about a stream but its nodes, as plain data. It takes an object for each pending entry, so it is for
// looking at small streams: saves and copies do without it.

import { type Int64, Slice } from '@russet/bytes';
import { StreamBuilder } from './builder';
import type { ConsumerGroup } from './group';
import { StreamId } from './id';
import type { Idempotency } from './idempotency';
import type { StreamCounters } from './progress';
import type { Stream } from './stream';

export interface PendingState {
  id: StreamId;
  deliveredAt: number;
  deliveries: Int64;
}

export interface ConsumerState {
  name: Uint8Array;
  seenAt: number;
  /** -1 is never. */
  activeAt: number;
  pending: StreamId[];
}

export interface GroupState {
  name: Uint8Array;
  lastId: StreamId;
  /** -1 is unknown. */
  entriesRead: Int64;
  pending: PendingState[];
  consumers: ConsumerState[];
  /** The pending entries that have no consumer, in the order of their release. */
  released: StreamId[];
}

export interface IdempotencyState {
  durationSeconds: number;
  maxSize: number;
  producers: { name: Uint8Array; keys: { key: Uint8Array; id: StreamId }[] }[];
  added: Int64;
  duplicates: Int64;
}

/** Names and IDs are in ascending order, and idempotency keys oldest first. Counters are signed. */
export interface StreamState extends StreamCounters {
  groups: GroupState[];
  idempotency: IdempotencyState;
}

function groupStateOf({ name, lastId, entriesRead, pending, consumers }: ConsumerGroup): GroupState {
  const idOf = (entry: number) => pending.readId(entry, new StreamId());
  const released: StreamId[] = [];
  for (let entry = pending.oldest; released.length < pending.releasedCount; entry = pending.newer(entry))
    released.push(idOf(entry));
  return {
    name,
    lastId: lastId.clone(),
    entriesRead,
    pending: Array.from(pending.inIdOrder(), (entry) => ({
      id: idOf(entry),
      deliveredAt: pending.deliveredAt(entry),
      deliveries: pending.deliveries(entry),
    })),
    consumers: consumers.values().map((consumer) => ({
      name: consumer.name,
      seenAt: consumer.seenAt,
      activeAt: consumer.activeAt,
      pending: Array.from(pending.inIdOrder(consumer), idOf),
    })),
    released,
  };
}

function idempotencyStateOf(idempotency: Idempotency): IdempotencyState {
  const { durationSeconds, maxSize, added, duplicates } = idempotency;
  const producers = (idempotency.producers?.values() ?? []).map(({ name, keys }) => ({
    name,
    keys: Array.from(keys, ([key, id]) => ({ key: Slice.fromLatin1(key).bytes, id: id.clone() })),
  }));
  return { durationSeconds, maxSize, producers, added, duplicates };
}

export function stateOf(stream: Stream): StreamState {
  return {
    length: stream.length,
    entriesAdded: stream.entriesAdded,
    firstId: stream.firstId.clone(),
    lastId: stream.lastId.clone(),
    maxDeletedId: stream.maxDeletedId.clone(),
    groups: stream.groups.map(groupStateOf),
    idempotency: idempotencyStateOf(stream.idempotency),
  };
}

function restoreGroup(builder: StreamBuilder, group: GroupState): void {
  builder.startGroup(Slice.from(group.name), group.lastId, group.entriesRead, group.pending.length);
  for (const { id, deliveredAt, deliveries } of group.pending)
    builder.addPending(id, deliveredAt, deliveries);
  for (const { name, seenAt, activeAt, pending } of group.consumers) {
    builder.startConsumer(Slice.from(name), seenAt, activeAt);
    for (const id of pending) builder.claim(id, false);
  }
  for (const id of group.released) builder.claim(id, true);
  builder.endGroup();
}

/** Gives a state to a stream that has its nodes and nothing else. Throws `CorruptDataError` if it disagrees with itself. */
export function restoreState(stream: Stream, state: StreamState): void {
  const builder = new StreamBuilder(stream);
  const { durationSeconds, maxSize, producers, added, duplicates } = state.idempotency;
  builder.setCounters(state);
  for (const group of state.groups) restoreGroup(builder, group);
  builder.setIdempotencyLimits(durationSeconds, maxSize);
  for (const { name, keys } of producers) {
    builder.startProducer(Slice.from(name));
    for (const { key, id } of keys) builder.addIdempotencyKey(Slice.from(key), id);
  }
  builder.setIdempotencyCounts(added, duplicates);
  builder.finish();
}
