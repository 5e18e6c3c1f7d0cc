import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';

export const get: CommandSpec = {
  name: 'get',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  summary: 'Reads a string.',
  run({ db, reply }, args) {
    reply.bulkOrNull(db.read(args[1])?.string());
  },
};
