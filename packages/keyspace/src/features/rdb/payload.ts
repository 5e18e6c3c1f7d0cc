import { Slice } from '@russet/bytes';
import { dump, RdbError } from '@russet/rdb';
import type { ReadonlyEntry } from '../../data/entry';
import { failure } from '../../errors';
import type { Core } from '../../runtime/core';
import { rdbOptions } from './settings';

/** A key's DUMP payload. Throws `CommandError` if `rdb-version` cannot hold the value. */
export function payloadOf(core: Core, entry: ReadonlyEntry): Slice {
  try {
    return new Slice(dump(entry, rdbOptions(core)));
  } catch (error) {
    throw error instanceof RdbError ? failure(error.reason) : error;
  }
}
