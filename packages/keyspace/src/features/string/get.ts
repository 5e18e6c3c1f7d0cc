import type { CommandSpec } from '../../catalog/command';
import { keyAt, keysFrom } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { deleteInstead } from './deletion';
import { EXPIRY_SYNTAX, Option, Options } from './options';

const get: CommandSpec = {
  name: 'get',
  since: '1.0.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key',
  reply: 'text?',
  summary: 'Reads a string.',
  run({ db, reply }, args) {
    reply.bulkOrNull(db.read(args[1])?.string());
  },
};

const mget: CommandSpec = {
  name: 'mget',
  since: '1.0.0',
  arity: -2,
  flags: 'readonly fast',
  tips: 'request_policy:multi_shard',
  keys: [keysFrom(1, 'RO access')],
  syntax: 'key [key ...]',
  reply: 'text?[]',
  summary: 'Reads several strings. A key of another type reads as null.',
  run({ core, db, reply }, args) {
    const mark = core.entries.mark();
    reply.array(args.length - 1);
    for (let i = 1; i < args.length; i++) {
      core.entries.unwind(mark);
      const entry = db.read(args[i]);
      reply.bulkOrNull(entry?.type === 'string' ? entry.string() : undefined);
    }
  },
};

const getdel: CommandSpec = {
  name: 'getdel',
  since: '6.2.0',
  arity: 2,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access delete')],
  syntax: 'key',
  reply: 'text?',
  summary: 'Reads a string and deletes its key.',
  run(client, args) {
    const entry = client.db.read(args[1]);
    client.reply.bulkOrNull(entry?.string());
    if (entry !== undefined) deleteInstead(client, args[1], entry);
  },
};

const getex: CommandSpec = {
  name: 'getex',
  since: '6.2.0',
  arity: -2,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access update')],
  syntax: `key [${EXPIRY_SYNTAX} | PERSIST]`,
  reply: 'text?',
  summary: 'Reads a string, and sets or removes its deadline.',
  run(client, args) {
    const { core, db, reply } = client;
    const key = args[1];
    const options = new Options(args, 2, Option.Expiry | Option.Persist);
    const entry = db.read(key);
    reply.bulkOrNull(entry?.string());
    if (entry === undefined) return;
    const deadline = options.deadline(client);
    if (deadline !== undefined && core.isAlreadyDue(deadline)) return deleteInstead(client, key, entry);
    if (deadline === undefined && !(options.has(Option.Persist) && entry.hasDeadline)) return;
    db.setDeadline(entry, deadline);
    db.changed(key, EventClass.Generic, deadline === undefined ? 'persist' : 'expire');
    if (core.feed.isActive)
      client.propagateAll(deadline === undefined ? ['PERSIST', key] : ['PEXPIREAT', key, deadline]);
  },
};

const strlen: CommandSpec = {
  name: 'strlen',
  since: '2.2.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key',
  reply: 'int',
  summary: "Gives a string's length in bytes.",
  run({ db, reply }, args) {
    reply.integer(db.read(args[1])?.string().length ?? 0);
  },
};

export const getCommands = [get, mget, getdel, getex, strlen];
