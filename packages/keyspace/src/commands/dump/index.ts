import { Slice } from '@russet/bytes';
import { dump, RdbError } from '@russet/rdb';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Entry } from '../../data/entry';
import { failure } from '../../errors';
import { RDB_SETTINGS, rdbOptions } from '../../rdb/settings';
import type { Core } from '../../runtime/core';
import { switchArgument } from '../server/debug';
import { PayloadChecks, restoreCommand } from './restore';

/** A key's DUMP payload. Throws `CommandError` if `rdb-version` cannot hold the value. */
export function payloadOf(core: Core, entry: Entry): Slice {
  try {
    return new Slice(dump(entry, rdbOptions(core)));
  } catch (error) {
    throw error instanceof RdbError ? failure(error.reason) : error;
  }
}

const dumpCommand: CommandSpec = {
  name: 'dump',
  arity: 2,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  summary: "Returns a key's value in the RDB format, for RESTORE.",
  run({ core, db, reply }, args) {
    const entry = db.read(args[1]);
    reply.bulkOrNull(entry && payloadOf(core, entry));
  },
};

const restoreAsking: CommandSpec = {
  ...restoreCommand,
  name: 'restore-asking',
  flags: 'write denyoom asking',
  summary: 'RESTORE, as the nodes of a cluster send it.',
};

export const dumps: Feature = {
  group: 'generic',
  commands: [dumpCommand, restoreCommand, restoreAsking],
  settings: RDB_SETTINGS,
  debug: [
    {
      name: 'set-skip-checksum-validation',
      arity: 3,
      syntax: '<0 | 1>',
      summary: 'Makes RESTORE ignore the checksum of a payload.',
      run({ core, reply }, args) {
        core.use(PayloadChecks).verifyChecksum = !switchArgument(args[2]);
        reply.ok();
      },
    },
  ],
};
