import { OLDEST_WRITTEN_VERSION, RDB_VERSION, type WriterOptions } from '@russet/rdb';
import { integer, oneOf, type Setting, setting, YES_OR_NO } from '../../config/setting';
import type { Core } from '../../runtime/core';

const rdbVersion = setting({
  name: 'rdb-version',
  type: integer(OLDEST_WRITTEN_VERSION, RDB_VERSION),
  default: RDB_VERSION,
  summary: 'The format of saved files and DUMP payloads: 9 for Redis 5, 10 for 7.0, 11 for 7.2 and Valkey.',
});

const rdbCompression = setting({
  name: 'rdbcompression',
  type: YES_OR_NO,
  default: true,
  summary: 'Whether long strings in saved files and DUMP payloads are compressed.',
});

export const rdbChecksum = setting({
  name: 'rdbchecksum',
  type: YES_OR_NO,
  default: true,
  access: 'startup',
  summary: 'Whether files get a checksum when they are saved, and have it verified when they are loaded.',
});

const sanitizeDumpPayload = setting({
  name: 'sanitize-dump-payload',
  type: oneOf('no', 'yes', 'clients'),
  default: 'yes',
  summary: 'Accepted for compatibility: files and payloads are always validated in depth.',
});

export const RDB_SETTINGS: Setting[] = [rdbVersion, rdbCompression, rdbChecksum, sanitizeDumpPayload];

/** How this engine writes payloads. They always have a checksum. */
export function rdbOptions({ config }: Core): WriterOptions {
  return { version: config.get(rdbVersion), compression: config.get(rdbCompression) };
}
