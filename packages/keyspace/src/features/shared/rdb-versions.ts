import type { Slice } from '@russet/bytes';
import { OLDEST_WRITTEN_VERSION } from '@russet/rdb';
import type { Addition } from '../../catalog/additions';
import { Offer } from '../../catalog/offer';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import type { Version } from '../../version';

/** The first Redis to read each RDB version after 9, which is that of 6.2. */
const RDB_VERSIONS_SINCE: readonly (readonly [rdbVersion: number, since: Version])[] = [
  [10, '7.0.0'],
  [11, '7.2.0'],
  [12, '7.4.0'],
  [13, '8.6.0'],
  [14, '8.8.0'],
];

/** What the Redis that the engine stands in for writes, and the last that it reads. */
export function newestRdbVersion(core: Core): number {
  const offer = core.use(Offer);
  return RDB_VERSIONS_SINCE.findLast(([, since]) => !offer.predates(since))?.[0] ?? OLDEST_WRITTEN_VERSION;
}

export const BAD_FOOTER = failure('DUMP payload version or checksum are wrong');

/** Of a command with a `serialized-value`. */
export const PAYLOAD_VERSIONS = RDB_VERSIONS_SINCE.map(
  ([rdbVersion, since]): Addition => ({
    since,
    isUsed: (_, named) => versionOf(named.get('serialized-value') as Slice) >= rdbVersion,
    refusal: () => BAD_FOOTER,
  }),
);

/** A payload ends with two bytes of version and eight of checksum. */
function versionOf({ bytes, end, length }: Slice): number {
  return length < 10 ? 0 : bytes[end - 10] | (bytes[end - 9] << 8);
}
