import type { Slice } from '@russet/bytes';
import { integerBetween } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keysCountedAt, keysFrom } from '../../catalog/key-specs';
import { INT_MAX } from '../../config/setting';
import type { NewDeadline } from '../../data/database';
import { EventClass } from '../../data/events';
import { failure, wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';
import { EXPIRY_SYNTAX, Option, Options } from './options';

const SPREAD_OVER_SHARDS = 'request_policy:multi_shard response_policy:all_succeeded';
const INVALID_COUNT = failure('invalid numkeys value');

/** Whether the keys of the pairs from `from` to `to` all exist, or else are all missing. */
function allKeys({ db }: Client, args: Slice[], from: number, to: number, exist: boolean): boolean {
  for (let i = from; i < to; i += 2) {
    if ((db.write(args[i]) !== undefined) !== exist) return false;
  }
  return true;
}

function storePairs(
  { core, db }: Client,
  args: Slice[],
  from: number,
  to: number,
  deadline?: NewDeadline,
): void {
  const mark = core.entries.mark();
  for (let i = from; i < to; i += 2) {
    core.entries.unwind(mark);
    db.setString(args[i], args[i + 1], deadline);
    if (deadline !== undefined && deadline !== 'keep') db.notify(args[i], EventClass.Generic, 'expire');
    db.changed(args[i], EventClass.String, 'set');
  }
}

const mset: CommandSpec = {
  name: 'mset',
  since: '1.0.1',
  arity: -3,
  flags: 'write denyoom',
  tips: SPREAD_OVER_SHARDS,
  keys: [keysFrom(1, 'OW update', { step: 2 })],
  syntax: 'key value [key value ...]',
  reply: 'ok',
  summary: 'Stores several strings at once.',
  run(client, args) {
    if (args.length % 2 === 0) throw wrongArity('mset');
    storePairs(client, args, 1, args.length);
    client.reply.ok();
  },
};

const msetnx: CommandSpec = {
  name: 'msetnx',
  since: '1.0.1',
  arity: -3,
  flags: 'write denyoom',
  keys: [keysFrom(1, 'OW insert', { step: 2 })],
  syntax: 'key value [key value ...]',
  reply: 'int',
  summary: 'Stores several strings, or none if any of the keys exists.',
  run(client, args) {
    if (args.length % 2 === 0) throw wrongArity('msetnx');
    if (!allKeys(client, args, 1, args.length, false)) return client.reply.integer(0);
    storePairs(client, args, 1, args.length);
    client.reply.integer(1);
  },
};

const msetex: CommandSpec = {
  name: 'msetex',
  since: '8.4.0',
  arity: -4,
  flags: 'write denyoom',
  tips: SPREAD_OVER_SHARDS,
  keys: [keysCountedAt(1, 'OW update', 2)],
  syntax: `numkeys key value [key value ...] [NX | XX] [${EXPIRY_SYNTAX} | KEEPTTL]`,
  reply: 'int',
  summary: 'Stores several strings with one deadline, if all or none of the keys exist.',
  run(client, args) {
    const { core, reply } = client;
    const end = 2 + 2 * integerBetween(args[1], 1, INT_MAX, INVALID_COUNT);
    if (end > args.length) throw failure('wrong number of key-value pairs');
    const options = new Options(args, end, Option.Existence | Option.Expiry | Option.KeepTtl);
    const deadline = options.deadline(client);
    if (options.has(Option.Existence) && !allKeys(client, args, 2, end, options.has(Option.Xx))) {
      return reply.integer(0);
    }
    storePairs(client, args, 2, end, options.has(Option.KeepTtl) ? 'keep' : deadline);
    if (deadline !== undefined && core.feed.isActive)
      client.propagateAll([...args.slice(0, end), 'PXAT', deadline]);
    reply.integer(1);
  },
};

export const multipleCommands = [mset, msetnx, msetex];
