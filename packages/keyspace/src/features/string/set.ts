import type { Int64, Slice } from '@russet/bytes';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import type { Database, NewDeadline } from '../../data/database';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import type { Version } from '../../version';
import { meetsComparison } from './conditions';
import { expireAtOnce } from './deletion';
import { COMPARISON_SYNTAX, deadlineArgument, EXPIRY_SYNTAX, Option, Options, optionNamed } from './options';

const SET_OPTIONS = Option.Existence | Option.Comparison | Option.Get | Option.Expiry | Option.KeepTtl;

function store(db: Database, key: Slice, value: Slice, deadline?: NewDeadline): void {
  db.setString(key, value, deadline);
  db.changed(key, EventClass.String, 'set');
}

/** The feed gets the deadline as a Unix time, so that a replay ends the same whenever it runs. */
function storeUntil(client: Client, key: Slice, value: Slice, deadline: Int64, given: number): void {
  const { core, db } = client;
  if (core.isAlreadyDue(deadline)) {
    expireAtOnce(client, key, db.write(key));
    return;
  }
  store(db, key, value, deadline);
  db.notify(key, EventClass.Generic, 'expire');
  if (core.feed.isActive && !(given & Option.PxAt)) client.propagate('SET', key, value, 'PXAT', deadline);
}

function isAllowed(db: Database, key: Slice, options: Options): boolean {
  if (!options.has(Option.Existence | Option.Comparison)) return true;
  const entry = db.write(key);
  if (options.has(entry === undefined ? Option.Xx : Option.Nx)) return false;
  return !options.has(Option.Comparison) || meetsComparison(entry, options.given, options.comparand);
}

const set: CommandSpec = {
  name: 'set',
  since: '1.0.0',
  arity: -3,
  flags: 'write denyoom',
  keys: [keyAt(1, 'RW access update variable_flags')],
  syntax: `key value [NX | XX | ${COMPARISON_SYNTAX}] [GET] [${EXPIRY_SYNTAX} | KEEPTTL]`,
  reply: 'GET: text?; NX XX IFEQ IFNE IFDEQ IFDNE: ok?; ok',
  additions: [
    { since: '7.0.0', isUsed: (_, named) => named.has('NX') && named.has('GET') },
    { since: '8.4.0', options: 'IFEQ IFNE IFDEQ IFDNE' },
  ],
  summary: 'Stores a string, replacing whatever the key held.',
  findKeys(args) {
    const named = args.slice(3).reduce((all, word) => all | optionNamed(word), 0);
    if (named & Option.Get) return [{ index: 1, flags: 'RW access update' }];
    return [{ index: 1, flags: named & Option.Comparison ? 'RW update' : 'OW update' }];
  },
  run(client, args) {
    const { core, db, reply } = client;
    const key = args[1];
    const options = new Options(args, 3, SET_OPTIONS);
    const deadline = options.deadline(client);
    const repliesOld = options.has(Option.Get);
    if (repliesOld) reply.bulkOrNull(db.read(key)?.string());
    if (!isAllowed(db, key, options)) return repliesOld ? undefined : reply.null();
    if (deadline !== undefined) {
      storeUntil(client, key, args[2], deadline, options.given);
    } else {
      const keeps = options.has(Option.KeepTtl);
      store(db, key, args[2], keeps ? 'keep' : undefined);
      if (repliesOld && core.feed.isActive)
        client.propagate('SET', key, args[2], ...(keeps ? ['KEEPTTL'] : []));
    }
    if (!repliesOld) reply.ok();
  },
};

function setterWithLifetime(name: string, since: Version, option: Option, unit: string): CommandSpec {
  return {
    name,
    since,
    arity: 4,
    flags: 'write denyoom',
    keys: [keyAt(1, 'OW update')],
    syntax: `key ${unit} value`,
    reply: 'ok',
    summary: `Stores a string that expires after some ${unit}.`,
    run(client, args) {
      storeUntil(client, args[1], args[3], deadlineArgument(client, option, args[2]), option);
      client.reply.ok();
    },
  };
}

const setnx: CommandSpec = {
  name: 'setnx',
  since: '1.0.0',
  arity: 3,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'OW insert')],
  syntax: 'key value',
  reply: 'int',
  summary: 'Stores a string unless the key exists.',
  run({ db, reply }, args) {
    const isNew = db.write(args[1]) === undefined;
    if (isNew) store(db, args[1], args[2]);
    reply.integer(isNew ? 1 : 0);
  },
};

const getset: CommandSpec = {
  name: 'getset',
  since: '1.0.0',
  arity: 3,
  flags: 'write denyoom fast',
  keys: [keyAt(1, 'RW access update')],
  syntax: 'key value',
  reply: 'text?',
  summary: 'Stores a string and gives the one that it replaced.',
  run(client, args) {
    client.reply.bulkOrNull(client.db.read(args[1])?.string());
    store(client.db, args[1], args[2]);
    if (client.core.feed.isActive) client.propagate('SET', args[1], args[2]);
  },
};

export const setCommands = [
  set,
  setterWithLifetime('setex', '2.0.0', Option.Ex, 'seconds'),
  setterWithLifetime('psetex', '2.6.0', Option.Px, 'milliseconds'),
  setnx,
  getset,
];
