import { addInt64, type Int64, type Slice } from '@russet/bytes/internals';
import type { Cell } from '@russet/containers';
import { PayloadReader, RdbError } from '@russet/rdb';
import { int64Argument, integerArgument, invalidExpireTime } from '../../arguments';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { lazyServerDelete } from '../../config/engine-settings';
import { EventClass } from '../../data/events';
import { CommandError, failure, SYNTAX_ERROR } from '../../errors';
import type { Client } from '../../runtime/client';
import type { Core } from '../../runtime/core';
import { BAD_FOOTER, PAYLOAD_VERSIONS } from '../shared/rdb-versions';
import { restoreAccess } from './storing';
import { ValueBuilder } from './value-builder';

const BUSY_KEY = new CommandError('BUSYKEY Target key name already exists.');

const LONG_PAYLOAD = 256 * 1024;

interface Options {
  replace: boolean;
  isAbsolute: boolean;
  idleSeconds?: number;
  frequency?: number;
}

/** What DEBUG SET-SKIP-CHECKSUM-VALIDATION changes, so that payloads can be edited by hand. */
export class PayloadChecks {
  verifyChecksum = true;
}

function optionsOf(args: Slice[]): Options {
  const options: Options = {
    replace: false,
    isAbsolute: false,
    idleSeconds: undefined,
    frequency: undefined,
  };
  for (let i = 4; i < args.length; i++) {
    const hasValue = i + 1 < args.length;
    if (args[i].is('replace')) {
      options.replace = true;
    } else if (args[i].is('absttl')) {
      options.isAbsolute = true;
    } else if (args[i].is('idletime') && hasValue && options.frequency === undefined) {
      options.idleSeconds = integerArgument(args[++i]);
      if (options.idleSeconds < 0) throw failure('Invalid IDLETIME value, must be >= 0');
    } else if (args[i].is('freq') && hasValue && options.idleSeconds === undefined) {
      options.frequency = integerArgument(args[++i]);
      if (options.frequency < 0 || options.frequency > 255) {
        throw failure('Invalid FREQ value, must be >= 0 and <= 255');
      }
    } else {
      throw SYNTAX_ERROR;
    }
  }
  return options;
}

function deadlineOf(client: Client, text: Slice, { isAbsolute }: Options): Int64 | undefined {
  const ttl = int64Argument(text);
  if (ttl < 0) throw failure('Invalid TTL value, must be >= 0');
  if (ttl === 0) return undefined;
  const deadline = isAbsolute ? ttl : addInt64(ttl, client.core.now);
  if (deadline === undefined) throw invalidExpireTime(client);
  return deadline;
}

function build(core: Core, builder: ValueBuilder, payload: Slice): Cell {
  try {
    // A reader goes on pointing at its last payload.
    const reader = payload.length > LONG_PAYLOAD ? new PayloadReader() : core.reuse(PayloadReader);
    return builder.build(reader.read(payload, core.use(PayloadChecks), builder.loader));
  } catch (error) {
    if (!(error instanceof RdbError)) throw error;
    core.log('verbose', `RESTORE refused a payload: ${error.reason}`);
    if (error.code === 'checksum' || error.code === 'version') throw BAD_FOOTER;
    throw failure(error.code === 'unsupported' ? `Bad data format: ${error.reason}` : 'Bad data format');
  }
}

function restore(client: Client, args: Slice[], builder: ValueBuilder): void {
  const { core, db } = client;
  const key = args[1];
  const payload = args[3];
  const options = optionsOf(args);
  const old = db.write(key);
  const oldType = old?.type;
  if (oldType !== undefined && !options.replace) throw BUSY_KEY;
  const deadline = deadlineOf(client, args[2], options);
  const value = build(core, builder, payload);
  if (deadline !== undefined && core.isAlreadyDue(deadline)) {
    if (!db.delete(key)) return;
    db.changed(key, EventClass.Generic, 'del');
    client.propagate(core.config.get(lazyServerDelete) ? 'UNLINK' : 'DEL', key);
    return;
  }
  // Redis announces a replaced key as a new one, and in another order than other commands do.
  const entry = db.storeQuietly(key, value, deadline, old);
  builder.handOver();
  restoreAccess(core.access, entry, options);
  db.notify(key, EventClass.New, 'new');
  db.changed(key, EventClass.Generic, 'restore');
  if (oldType !== undefined) db.notify(key, EventClass.Overwritten, 'overwritten');
  if (oldType !== undefined && oldType !== entry.type) db.notify(key, EventClass.TypeChanged, 'type_changed');
  if (deadline !== undefined && !options.isAbsolute) {
    client.propagateAll([args[0], key, deadline, payload, ...args.slice(4), 'ABSTTL']);
  }
}

export const restoreCommand: CommandSpec = {
  name: 'restore',
  since: '2.6.0',
  arity: -4,
  flags: 'write denyoom',
  categories: 'dangerous',
  keys: [keyAt(1, 'OW update')],
  syntax: 'key ttl serialized-value [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ frequency]',
  additions: PAYLOAD_VERSIONS,
  reply: 'ok',
  summary: 'Makes a key from what DUMP returned.',
  run(client, args) {
    const builder = client.core.use(ValueBuilder);
    try {
      restore(client, args, builder);
    } finally {
      builder.clear();
    }
    client.reply.ok();
  },
};
