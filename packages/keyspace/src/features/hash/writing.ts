import type { Slice } from '@russet/bytes';
import { HASH } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { EventClass } from '../../data/events';
import { wrongArity } from '../../errors';
import { fieldChanged, fieldsOfPairs, wantsFields, writeHash } from './access';
import { notifyFields, trackDeadlines } from './field-expiry';

/** Returns the number of new fields. */
function setPairs(db: Database, args: Slice[], commandName: string): number {
  if (args.length % 2 === 1) throw wrongArity(commandName);
  const key = args[1];
  const count = (args.length - 2) >> 1;
  const hash = db.writeOrCreate(key, HASH);
  hash.reserve(count);
  let added = 0;
  for (let i = 2; i < args.length; i += 2) if (hash.set(args[i], args[i + 1])) added++;
  trackDeadlines(db, key, hash);
  db.changed(key, EventClass.Hash, 'hset', count);
  if (wantsFields(db)) notifyFields(db, key, 'hset', fieldsOfPairs(args.slice(2)));
  return added;
}

const set: CommandSpec = {
  name: 'hset',
  since: '2.0.0',
  arity: -4,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW update')],
  syntax: 'key field value [field value ...]',
  reply: 'int',
  summary: 'Sets fields, clearing their deadlines, and counts those that are new.',
  run: ({ db, reply }, args) => reply.integer(setPairs(db, args, 'hset')),
};

const setMany: CommandSpec = {
  ...set,
  name: 'hmset',
  since: '2.0.0',
  reply: 'ok',
  summary: 'Sets fields as HSET does, and replies OK.',
  run({ db, reply }, args) {
    setPairs(db, args, 'hmset');
    reply.ok();
  },
};

const setIfNew: CommandSpec = {
  name: 'hsetnx',
  since: '2.0.0',
  arity: 4,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW insert')],
  syntax: 'key field value',
  reply: 'int',
  summary: 'Sets a field unless the hash has it.',
  run({ db, reply }, args) {
    const key = args[1];
    const field = args[2];
    const hash = writeHash(db, key, field) ?? db.writeOrCreate(key, HASH);
    if (hash.has(field)) return reply.integer(0);
    hash.set(field, args[3]);
    fieldChanged(db, key, 'hset', field);
    reply.integer(1);
  },
};

const remove: CommandSpec = {
  name: 'hdel',
  since: '2.0.0',
  arity: -3,
  flags: 'write fast',
  keys: [keyAt(1, 'RW delete')],
  syntax: 'key field [field ...]',
  reply: 'int',
  summary: 'Deletes fields, and counts those that were there.',
  run({ db, reply }, args) {
    const key = args[1];
    const hash = db.write(key)?.as(HASH);
    if (hash === undefined) return reply.integer(0);
    const deleted: Slice[] | undefined = wantsFields(db) ? [] : undefined;
    const sizeBefore = hash.size;
    for (let i = 2; i < args.length; i++) if (hash.delete(args[i])) deleted?.push(args[i]);
    const count = sizeBefore - hash.size;
    reply.integer(count);
    if (count === 0) return;
    trackDeadlines(db, key, hash);
    db.changed(key, EventClass.Hash, 'hdel', count);
    if (deleted !== undefined) notifyFields(db, key, 'hdel', deleted);
    if (count === sizeBefore) db.deleteEmptied(key);
  },
};

export const writingCommands = [set, setMany, setIfNew, remove];
