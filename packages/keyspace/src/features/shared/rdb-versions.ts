import type { Slice } from '@russet/bytes';
import type { Addition } from '../../catalog/additions';
import { failure } from '../../errors';
import type { Version } from '../../version';

/** The first Redis to read each RDB version after 9, which is that of 6.2. */
export const RDB_VERSIONS_SINCE: readonly (readonly [rdbVersion: number, since: Version])[] = [
  [10, '7.0.0'],
  [11, '7.2.0'],
  [12, '7.4.0'],
  [13, '8.6.0'],
  [14, '8.8.0'],
];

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
