import {
  type Cell,
  Encoding,
  type FieldTable,
  HASH,
  NO_DEADLINE,
  STREAM,
} from '@russet/containers/internals';
import { unsupported } from '../errors';
import { RdbType } from '../format';

/** The first version that can hold each thing. */
export const SINCE = {
  listpacks: 10,
  functions: 10,
  setListpacks: 11,
  activeTimes: 11,
  fieldDeadlines: 12,
  idempotency: 13,
  keyMetadata: 13,
  releases: 14,
  arrays: 14,
  shortBacklens: 14,
};

export function requireVersion(version: number, needed: number, what: string): void {
  if (version < needed)
    unsupported(`RDB version ${version} cannot hold ${what}, which takes version ${needed}`);
}

function hashType(cell: Cell, version: number) {
  const isPacked = cell.encoding === Encoding.HashListpackEx;
  if (isPacked && version >= SINCE.fieldDeadlines) return RdbType.HashListpackEx;
  const { earliestDeadline } = isPacked ? HASH.wrap(cell) : (cell.object as FieldTable);
  if (earliestDeadline === NO_DEADLINE) return RdbType.Hash;
  requireVersion(version, SINCE.fieldDeadlines, 'a hash field with a TTL');
  return RdbType.HashDeadlines;
}

/** An older type drops statistics, but nothing that changes what is stored or delivered. */
function streamType(cell: Cell, version: number) {
  if (version >= SINCE.releases) return RdbType.StreamWithReleases;
  const { groups, idempotency } = STREAM.wrap(cell).stream;
  const { streamIdmpDuration, streamIdmpMaxsize } = cell.context.limits;
  if (groups.some(({ pending }) => pending.releasedCount > 0)) {
    requireVersion(version, SINCE.releases, 'a stream entry released by XNACK');
  }
  const { keyCount, durationSeconds, maxSize } = idempotency;
  if (keyCount > 0 || durationSeconds !== streamIdmpDuration || maxSize !== streamIdmpMaxsize) {
    requireVersion(version, SINCE.idempotency, "a stream's idempotency keys or settings");
  }
  if (version >= SINCE.idempotency) return RdbType.StreamWithIdempotency;
  if (version >= SINCE.activeTimes) return RdbType.StreamWithActiveTimes;
  return version >= SINCE.listpacks ? RdbType.StreamWithCounters : RdbType.Stream;
}

/** The types that Russet writes. */
export type WrittenType = ReturnType<typeof typeFor>;

/** The type under which a version stores a value. Throws `RdbError` if it has none. */
export function typeFor(cell: Cell, version: number) {
  const hasListpacks = version >= SINCE.listpacks;
  switch (cell.encoding) {
    case Encoding.String:
    case Encoding.TextString:
    case Encoding.RawString:
      return RdbType.String;
    case Encoding.HashListpack:
      return hasListpacks ? RdbType.HashListpack : RdbType.HashZiplist;
    case Encoding.HashListpackEx:
    case Encoding.HashTable:
      return hashType(cell, version);
    case Encoding.ListListpack:
    case Encoding.ListQuicklist:
      return hasListpacks ? RdbType.ListQuicklist : RdbType.ListZiplists;
    case Encoding.SetIntset:
      return RdbType.SetIntset;
    case Encoding.SetListpack:
      return version >= SINCE.setListpacks ? RdbType.SetListpack : RdbType.Set;
    case Encoding.SetTable:
      return RdbType.Set;
    case Encoding.SortedSetListpack:
      return hasListpacks ? RdbType.SortedSetListpack : RdbType.SortedSetZiplist;
    case Encoding.SortedSetSkiplist:
      return RdbType.SortedSet;
    case Encoding.Stream:
      return streamType(cell, version);
    case Encoding.Array:
      requireVersion(version, SINCE.arrays, 'an array');
      return RdbType.Array;
    case Encoding.Module:
      return RdbType.Module;
  }
}
