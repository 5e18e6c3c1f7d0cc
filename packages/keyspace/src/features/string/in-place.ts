import { MAX_STRING_LENGTH, type Slice } from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import type { Client } from '../../runtime/client';

/** A primary or an AOF has accepted its commands already, perhaps under a higher limit. */
export function maxStringLength({ core, isReplaying }: Client): number {
  return isReplaying ? MAX_STRING_LENGTH : core.requestLimits.maxBulkLength;
}

/** Readies a string for a change in place of its bytes `from` up to `to`. From then on it is `raw`, and grows as an SDS does. */
export function makeRaw(entry: Entry, length = entry.length, from = 0, to = length): void {
  entry.preserveBytes(from, to);
  if (entry.encoding !== Encoding.RawString || length !== entry.length)
    entry.holdBytes(Encoding.RawString, length);
}

/**
 * `entry`, or a new key if there is none, as a raw string of at least `length` bytes, padded with zeros.
 * The bytes `from` up to `length` may then be changed.
 */
export function paddedString(
  db: Database,
  key: Slice,
  entry: Entry | undefined,
  from: number,
  length: number,
): Entry {
  const oldLength = entry === undefined ? 0 : entry.string().length;
  if (entry === undefined) entry = db.set(key, Encoding.RawString, length);
  else makeRaw(entry, Math.max(length, oldLength), from, length);
  if (length > oldLength) entry.bytes.fill(0, entry.start + oldLength, entry.end);
  return entry;
}
