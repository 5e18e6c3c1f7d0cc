// How far a group has read, counted in entries. A stream keeps no index of positions, so the count is
// carried along from one delivery to the next, and is lost when a deletion lies ahead of the group.

import { addInt64, type Int64, narrow } from '@russet/bytes/internals';
import type { StreamId } from './id';

export const UNKNOWN_COUNT = -1;

export interface StreamCounters {
  length: number;
  entriesAdded: Int64;
  firstId: StreamId;
  lastId: StreamId;
  maxDeletedId: StreamId;
}

interface Progress {
  lastId: StreamId;
  entriesRead: Int64;
}

/** Counters wrap at 64 signed bits, as Redis reports them. */
export function wrappingAdd(a: Int64, b: Int64): Int64 {
  return addInt64(a, b) ?? narrow(BigInt.asIntN(64, BigInt(a) + BigInt(b)));
}

function hasDeletionFrom({ length, maxDeletedId }: StreamCounters, id: StreamId): boolean {
  return length > 0 && !maxDeletedId.isZero && maxDeletedId.compare(id) >= 0;
}

/** How many entries were ever added up to `id`, where the stream's counters tell; otherwise -1. */
export function estimateEntriesRead(stream: StreamCounters, id: StreamId): Int64 {
  const { length, entriesAdded, firstId, lastId, maxDeletedId } = stream;
  if (entriesAdded === 0 || (length === 0 && id.compare(lastId) <= 0)) return entriesAdded;
  if (id.compare(lastId) > 0 || (!id.isZero && id.compare(maxDeletedId) < 0)) return UNKNOWN_COUNT;
  if (id.compare(lastId) === 0) return entriesAdded;
  if (id.compare(firstId) > 0 || hasDeletionFrom(stream, firstId)) return UNKNOWN_COUNT;
  return wrappingAdd(entriesAdded, id.compare(firstId) === 0 ? 1 - length : -length);
}

function isCountSound(stream: StreamCounters, group: Progress): boolean {
  return group.entriesRead !== UNKNOWN_COUNT && !hasDeletionFrom(stream, group.lastId);
}

/** A group's count once it has been given its next entry. */
export function entriesReadAfter(stream: StreamCounters, group: Progress, next: StreamId): Int64 {
  if (isCountSound(stream, group) && group.lastId.compare(stream.firstId) >= 0)
    return wrappingAdd(group.entriesRead, 1);
  return stream.entriesAdded === 0 ? group.entriesRead : estimateEntriesRead(stream, next);
}

export function lagOf(stream: StreamCounters, group: Progress): Int64 | undefined {
  const { length, entriesAdded, firstId, maxDeletedId } = stream;
  if (entriesAdded === 0 || length === 0) return 0;
  if (group.lastId.compare(firstId) < 0 && maxDeletedId.compare(firstId) < 0) return length;
  const read = isCountSound(stream, group) ? group.entriesRead : estimateEntriesRead(stream, group.lastId);
  return read === UNKNOWN_COUNT ? undefined : wrappingAdd(entriesAdded, -read);
}
