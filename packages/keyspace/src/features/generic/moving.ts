import type { Slice } from '@russet/bytes';
import { isFlat, type LargeValue, type StoredCell, type TypeName } from '@russet/containers/internals';
import { int32Argument } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Database, NewDeadline } from '../../data/database';
import type { Entry, ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import { type CommandError, failure, NO_SUCH_KEY, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';

const SAME_OBJECT = failure('source and destination objects are the same');

export function databaseArgument({ core }: Client, text: Slice, notAnIndex?: CommandError): Database {
  const database = core.databases[int32Argument(text, notAnIndex)];
  if (database === undefined) throw failure('DB index is out of range');
  return database;
}

/** To subscribers the key is new, even where it replaces another. They hear of that afterwards. */
function storeAsNew(db: Database, key: Slice, value: StoredCell, deadline: NewDeadline, old?: Entry): Entry {
  const entry = db.storeQuietly(key, value, deadline, old);
  db.notify(key, EventClass.New, 'new');
  return entry;
}

function notifyReplaced(db: Database, key: Slice, oldType: TypeName | undefined, type: TypeName): void {
  if (oldType === undefined) return;
  db.notify(key, EventClass.Overwritten, 'overwritten');
  if (oldType !== type) db.notify(key, EventClass.TypeChanged, 'type_changed');
}

/** Gives a value a new key, with its deadline and its idle time. */
function transfer(
  entry: Entry,
  source: Database,
  key: Slice,
  target: Database,
  newKey: Slice,
  old?: Entry,
): void {
  storeAsNew(target, newKey, entry, entry.deadline, old).access = entry.access;
  source.detach(key, entry);
}

/** Says whether the key was renamed. */
function renameKey(db: Database, key: Slice, newKey: Slice, mayReplace: boolean): boolean {
  const entry = db.write(key);
  if (entry === undefined) throw NO_SUCH_KEY;
  if (key.equals(newKey)) return false;
  const { type } = entry;
  const old = db.write(newKey);
  const oldType = old?.type;
  if (oldType !== undefined && !mayReplace) return false;
  const definition = db.core.catalog.types.of(entry);
  transfer(entry, db, key, db, newKey, old);
  definition.renamed?.(db, key, newKey);
  db.changed(key, EventClass.Generic, 'rename_from', 0);
  db.changed(newKey, EventClass.Generic, 'rename_to');
  notifyReplaced(db, newKey, oldType, type);
  return true;
}

const rename: CommandSpec = {
  name: 'rename',
  since: '1.0.0',
  arity: 3,
  flags: 'write',
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'OW update')],
  syntax: 'key newkey',
  reply: 'ok',
  summary: 'Renames a key, replacing any key of the new name.',
  run({ db, reply }, args) {
    renameKey(db, args[1], args[2], true);
    reply.ok();
  },
};

const renameNx: CommandSpec = {
  name: 'renamenx',
  since: '1.0.0',
  arity: 3,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access delete'), keyAt(2, 'OW insert')],
  syntax: 'key newkey',
  reply: 'int',
  summary: 'Renames a key unless the new name is taken.',
  run: ({ db, reply }, args) => reply.integer(renameKey(db, args[1], args[2], false) ? 1 : 0),
};

const move: CommandSpec = {
  name: 'move',
  since: '1.0.0',
  arity: 3,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access update')],
  syntax: 'key db',
  reply: 'int',
  summary: 'Moves a key to another database unless it exists there.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    if (client.core.isCluster) throw failure('MOVE is not allowed in cluster mode');
    const target = databaseArgument(client, args[2]);
    if (target === db) throw SAME_OBJECT;
    const entry = db.write(key);
    if (entry === undefined || target.write(key) !== undefined) return reply.integer(0);
    transfer(entry, db, key, target, key);
    db.changed(key, EventClass.Generic, 'move_from', 0);
    target.changed(key, EventClass.Generic, 'move_to');
    reply.integer(1);
  },
};

/** How many objects a copy takes is known only once it is made. The JavaScript heap has room for that long. */
function copyObject({ context }: Core, { encoding, object: source, bytes }: ReadonlyEntry): StoredCell {
  const object = (source as LargeValue).clone();
  try {
    context.heap.ensureObjectRoom(0);
  } catch (error) {
    object.release(Number.POSITIVE_INFINITY);
    throw error;
  }
  return { context, encoding, object, bytes, start: 0, end: 0 };
}

const copy: CommandSpec = {
  name: 'copy',
  since: '6.2.0',
  arity: -3,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RO access'), keyAt(2, 'OW update')],
  syntax: 'source destination [DB destination-db] [REPLACE]',
  reply: 'int',
  summary: 'Copies a value and its deadline to another key.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const newKey = args[2];
    let target = db;
    let mayReplace = false;
    for (let i = 3; i < args.length; i++) {
      if (args[i].is('replace')) mayReplace = true;
      else if (args[i].is('db') && i + 1 < args.length) target = databaseArgument(client, args[++i]);
      else throw SYNTAX_ERROR;
    }
    if (target === db && key.equals(newKey)) throw SAME_OBJECT;
    const entry = db.read(key);
    if (entry === undefined) return reply.integer(0);
    const old = target.write(newKey);
    const oldType = old?.type;
    if (oldType !== undefined && !mayReplace) return reply.integer(0);
    if (db.core.catalog.types.of(entry).refusesCopy) throw failure('not supported for this module key');
    db.core.context.heap.ensureRoom(entry.memoryUsage());
    storeAsNew(target, newKey, isFlat(entry) ? entry : copyObject(db.core, entry), entry.deadline, old);
    target.changed(newKey, EventClass.Generic, 'copy_to');
    notifyReplaced(target, newKey, oldType, entry.type);
    reply.integer(1);
  },
};

export const movingCommands = [rename, renameNx, move, copy];
