import { switchArgument } from '../../arguments';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { peekPayload } from './payload';
import { PayloadChecks, restoreCommand } from './restore';
import { RDB_SETTINGS } from './settings';

const dumpCommand: CommandSpec = {
  name: 'dump',
  since: '2.6.0',
  arity: 2,
  flags: 'readonly',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  reply: 'text?',
  summary: "Returns a key's value in the RDB format, for RESTORE.",
  run({ core, db, reply }, args) {
    const entry = db.read(args[1]);
    reply.bulkOrNull(entry && peekPayload(core, entry));
  },
};

const restoreAsking: CommandSpec = {
  ...restoreCommand,
  name: 'restore-asking',
  since: '3.0.0',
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
