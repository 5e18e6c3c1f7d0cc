import type { Slice } from '@russet/bytes';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';

/** A command that replies with the number of its keys for which `test` holds. */
function counting(
  test: (db: Database, key: Slice) => boolean,
): Omit<CommandSpec, 'name' | 'since' | 'summary'> {
  return {
    arity: -2,
    tips: 'request_policy:multi_shard response_policy:agg_sum',
    syntax: 'key [key ...]',
    reply: 'int',
    run({ core, db, reply }, args) {
      const mark = core.entries.mark();
      let count = 0;
      for (let i = 1; i < args.length; i++) {
        core.entries.unwind(mark);
        if (test(db, args[i])) count++;
      }
      reply.integer(count);
    },
  };
}

function deleteKey(db: Database, key: Slice): boolean {
  const existed = db.delete(key);
  if (existed) db.changed(key, EventClass.Generic, 'del');
  return existed;
}

function touchKey(db: Database, key: Slice): boolean {
  // TOUCH is the one command that NO-TOUCH does not affect.
  db.core.access.isSuspended = false;
  return db.read(key) !== undefined;
}

const deleting = { ...counting(deleteKey), keys: [keysFrom(1, 'RM delete')] };
const probing = { flags: 'readonly fast', keys: [keysFrom(1, 'RO')] };

export const keyCommands: CommandSpec[] = [
  {
    ...deleting,
    name: 'del',
    since: '1.0.0',
    flags: 'write',
    summary: 'Deletes keys. Large values are freed in the background.',
  },
  { ...deleting, name: 'unlink', since: '4.0.0', flags: 'write fast', summary: 'The same as DEL.' },
  {
    ...counting((db, key) => db.peek(key) !== undefined),
    ...probing,
    name: 'exists',
    since: '1.0.0',
    summary: 'Counts the keys that exist.',
  },
  { ...counting(touchKey), ...probing, name: 'touch', since: '3.2.1', summary: 'Marks keys as just used.' },
  {
    name: 'type',
    since: '1.0.0',
    arity: 2,
    flags: 'readonly fast',
    keys: [keyAt(1, 'RO')],
    syntax: 'key',
    reply: 'status',
    summary: "Names the type of a key's value.",
    run({ core, db, reply }, args) {
      const entry = db.peek(args[1]);
      reply.status(entry === undefined ? 'none' : core.catalog.types.of(entry).name);
    },
  },
];
