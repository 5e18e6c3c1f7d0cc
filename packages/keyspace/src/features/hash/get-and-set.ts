import type { Slice } from '@russet/bytes';
import { HASH, type Hash } from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { optionsAfterFields } from '../shared/additions';
import { expireNamed, fieldsChanged, fieldsOfPairs, liveValue } from './access';
import {
  allowDeadlines,
  applyDeadline,
  Outcome,
  persistField,
  reportDeadline,
  reportPersisted,
} from './deadlines';
import { notifyFields, recordExpired } from './field-expiry';
import {
  type AccessOptions,
  accessOptions,
  FIELDS_SYNTAX,
  fieldsArgument,
  TIME_SYNTAX,
} from './field-options';

/** Replies with the values of `fields`, calling `change` after each one found. Returns those that it changed. */
function replyAndChange(
  { db, reply }: Client,
  key: Slice,
  hash: Hash | undefined,
  fields: Slice[],
  change: (hash: Hash, field: Slice) => boolean,
): Slice[] {
  if (hash !== undefined) expireNamed(db, key, hash, fields);
  reply.array(fields.length);
  return fields.filter((field) => {
    const value = hash?.read(field);
    reply.bulkOrNull(value);
    return hash !== undefined && value !== undefined && change(hash, field);
  });
}

const getAndDelete: CommandSpec = {
  name: 'hgetdel',
  since: '8.0.0',
  arity: -5,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access delete')],
  syntax: `key ${FIELDS_SYNTAX}`,
  reply: 'text?[]',
  summary: 'Deletes fields, and returns their values.',
  run(client, args) {
    const { db } = client;
    const key = args[1];
    const hash = db.write(key)?.as(HASH);
    const deleted = replyAndChange(client, key, hash, fieldsArgument(args), (from, field) =>
      from.delete(field),
    );
    if (hash === undefined) return;
    fieldsChanged(db, key, hash, 'hdel', deleted);
    if (deleted.length > 0) client.propagateAll(['HDEL', key, ...deleted]);
    else client.propagateNothing();
    if (hash.size === 0) db.deleteEmptied(key);
  },
};

const getAndExpire: CommandSpec = {
  name: 'hgetex',
  since: '8.0.0',
  arity: -5,
  flags: 'write fast',
  keys: [keyAt(1, 'RW access update')],
  syntax: `key [${TIME_SYNTAX} | PERSIST] ${FIELDS_SYNTAX}`,
  reply: 'text?[]',
  additions: [optionsAfterFields(1)],
  summary: 'Returns the values of fields, and sets or removes their deadlines.',
  run(client, args) {
    const { core, db } = client;
    const key = args[1];
    const hash = db.write(key)?.as(HASH);
    const { operands, deadline } = accessOptions(client, args, 'hgetex');
    if (deadline !== undefined) allowDeadlines(core, hash);
    const changed = replyAndChange(client, key, hash, operands, (within, field) => {
      if (deadline === 'persist') return persistField(core, within, field) === Outcome.Changed;
      if (typeof deadline === 'number') applyDeadline(core, within, field, deadline);
      return deadline !== undefined;
    });
    if (hash === undefined) return;
    client.propagateNothing();
    if (typeof deadline === 'number') reportDeadline(client, key, hash, changed, deadline);
    else reportPersisted(client, key, hash, changed);
    if (hash.size === 0) db.deleteEmptied(key);
  },
};

/** Whether all the fields exist, or none does. Expired ones are deleted as far as the first that fails. */
function meetsCondition(
  { db }: Client,
  key: Slice,
  hash: Hash,
  fields: Slice[],
  mustExist: boolean,
): boolean {
  const failing = fields.findIndex((field) => (liveValue(db.core, hash, field) !== undefined) !== mustExist);
  expireNamed(db, key, hash, failing < 0 ? fields : fields.slice(0, failing + 1));
  return failing < 0;
}

function setFields(client: Client, args: Slice[], hash: Hash, fields: Slice[], options: AccessOptions): void {
  const { core, db } = client;
  const { operands, deadline, timeIndex } = options;
  const key = args[1];
  // Redis chooses the encoding by everything from the first field on, options too.
  const measured = args.slice(args.indexOf(operands[0]));
  hash.reserve(
    measured.length >> 1,
    measured.reduce((longest, { length }) => Math.max(longest, length), 0),
  );
  if (typeof deadline === 'number') hash.allowDeadlines();
  for (let i = 0; i < operands.length; i += 2) {
    hash.set(operands[i], operands[i + 1], deadline !== undefined);
    if (typeof deadline === 'number') applyDeadline(core, hash, operands[i], deadline);
  }
  fieldsChanged(db, key, hash, 'hset', fields);
  if (typeof deadline !== 'number') {
    client.propagateAll(args);
    return;
  }
  const isDue = core.isAlreadyDue(deadline);
  db.notify(key, EventClass.Hash, isDue ? 'hdel' : 'hexpire');
  notifyFields(db, key, isDue ? 'hdel' : 'hexpire', fields);
  if (isDue) recordExpired(db, key, fields);
  else client.propagateAll((args as FeedArgument[]).toSpliced(timeIndex - 1, 2, 'PXAT', deadline));
}

const setAndExpire: CommandSpec = {
  name: 'hsetex',
  since: '8.0.0',
  arity: -6,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW update')],
  syntax: `key [FNX | FXX] [${TIME_SYNTAX} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  reply: 'int',
  additions: [optionsAfterFields(2)],
  summary:
    'Sets fields together with their deadline; with FNX only if all are new, with FXX only if none is.',
  run(client, args) {
    const { db, reply } = client;
    const key = args[1];
    const options = accessOptions(client, args, 'hsetex');
    const { operands, mustExist } = options;
    const hash = mustExist ? db.write(key)?.as(HASH) : db.writeOrCreate(key, HASH);
    if (hash === undefined) return reply.integer(0);
    const fields = fieldsOfPairs(operands);
    const isAllowed = mustExist === undefined || meetsCondition(client, key, hash, fields, mustExist);
    // If expiry has just taken the last field, a replay has lost the key, and with it the key's deadline.
    const lostDeadline = mustExist === false && hash.size === 0 ? db.find(key)?.deadline : undefined;
    client.propagateNothing();
    if (isAllowed) setFields(client, args, hash, fields, options);
    if (hash.size === 0) db.deleteEmptied(key);
    else if (lostDeadline !== undefined) client.propagate('PEXPIREAT', key, lostDeadline);
    reply.integer(isAllowed ? 1 : 0);
  },
};

export const getAndSetCommands = [getAndDelete, getAndExpire, setAndExpire];
