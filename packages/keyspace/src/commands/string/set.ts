import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { SYNTAX_ERROR } from '../../errors';

export const set: CommandSpec = {
  name: 'set',
  arity: -3,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW access update variable_flags')],
  syntax: 'key value',
  summary: 'Stores a string, replacing whatever the key held.',
  run({ db, reply }, args) {
    if (args.length > 3) throw SYNTAX_ERROR;
    db.setString(args[1], args[2]);
    db.changed(args[1], EventClass.String, 'set');
    reply.ok();
  },
};
