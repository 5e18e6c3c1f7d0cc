import { HASH } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { liveValue, readHash } from './access';

const get: CommandSpec = {
  name: 'hget',
  since: '2.0.0',
  arity: 3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key field',
  reply: 'text?',
  summary: "Returns a field's value.",
  run: ({ core, db, reply }, args) => reply.bulkOrNull(liveValue(core, readHash(db, args), args[2])),
};

const getMany: CommandSpec = {
  name: 'hmget',
  since: '2.0.0',
  arity: -3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO access')],
  syntax: 'key field [field ...]',
  reply: 'text?[]',
  summary: 'Returns the values of several fields.',
  run({ core, db, reply }, args) {
    const hash = readHash(db, args);
    reply.array(args.length - 2);
    for (let i = 2; i < args.length; i++) reply.bulkOrNull(liveValue(core, hash, args[i]));
  },
};

const exists: CommandSpec = {
  name: 'hexists',
  since: '2.0.0',
  arity: 3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key field',
  reply: 'int',
  summary: 'Tells whether a hash has a field.',
  run: ({ core, db, reply }, args) => reply.integer(liveValue(core, readHash(db, args), args[2]) ? 1 : 0),
};

const valueLength: CommandSpec = {
  name: 'hstrlen',
  since: '3.2.0',
  arity: 3,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key field',
  reply: 'int',
  summary: "Returns the length of a field's value, in bytes.",
  run: ({ core, db, reply }, args) =>
    reply.integer(liveValue(core, readHash(db, args), args[2])?.length ?? 0),
};

const count: CommandSpec = {
  name: 'hlen',
  since: '2.0.0',
  arity: 2,
  flags: 'readonly fast',
  keys: [keyAt(1, 'RO')],
  syntax: 'key',
  reply: 'int',
  summary: 'Counts the fields of a hash, with any that have expired and are yet to be deleted.',
  run: ({ db, reply }, args) => reply.integer(db.read(args[1])?.as(HASH).size ?? 0),
};

export const readingCommands = [get, getMany, exists, valueLength, count];
