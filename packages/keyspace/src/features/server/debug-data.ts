import { Slice } from '@russet/bytes';
import { Encoding } from '@russet/containers/internals';
import { countArgument } from '../../arguments';
import type { DebugSpec } from '../../catalog/catalog';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import { failure, NO_SUCH_KEY } from '../../errors';
import type { Client } from '../../runtime/client';
import { databaseArgument } from '../generic/moving';
import { quicklistFields } from '../list/debug';
import { payloadOf } from '../rdb/payload';

const populate: DebugSpec = {
  name: 'populate',
  arity: -3,
  syntax: 'count [prefix [size]]',
  summary: 'Creates the keys prefix:0, prefix:1 and so on that do not exist yet.',
  run(client, args) {
    const { db } = client;
    const count = countArgument(args[2]);
    const prefix = args[3]?.latin1() ?? 'key';
    const size = args.length > 4 ? countArgument(args[4]) : 0;
    for (let i = 0; i < count; i++) {
      const key = Slice.fromLatin1(`${prefix}:${i}`);
      if (db.write(key) !== undefined) continue;
      const value = Slice.fromLatin1(`value:${i}`).bytes;
      const { bytes, start, end } = db.set(key, Encoding.String, size || value.length);
      bytes.fill(0, start, end).set(value.subarray(0, end - start), start);
      db.changed(key, EventClass.String, 'set');
      client.propagate('SET', key, new Slice(bytes, start, end));
    }
    client.reply.ok();
  },
};

/** A DUMP payload's type byte, version and checksum. */
const DUMP_ENVELOPE = 11;

function storedEntry({ db }: Client, key: Slice): ReadonlyEntry {
  const entry = db.findStored(key);
  if (entry === undefined) throw NO_SUCH_KEY;
  return entry;
}

const object: DebugSpec = {
  name: 'object',
  arity: 3,
  syntax: 'key',
  summary: "Shows a value's address, encoding and size in a dump.",
  run(client, args) {
    const entry = storedEntry(client, args[2]);
    client.reply.status(
      `Value at:0x${(entry.ref >>> 0).toString(16)} refcount:1 encoding:${client.core.catalog.types.of(entry).encodingName(entry)} ` +
        `serializedlength:${payloadOf(client.core, entry).length - DUMP_ENVELOPE} lru:${entry.access} ` +
        `lru_seconds_idle:${client.core.access.idleSeconds(entry)}${quicklistFields(entry)}`,
    );
  },
};

const sdsLength: DebugSpec = {
  name: 'sdslen',
  arity: 3,
  syntax: 'key',
  summary: "Shows a string's length and the room left after it.",
  run(client, args) {
    const entry = storedEntry(client, args[2]);
    if (entry.type !== 'string') throw failure('Not an sds encoded string.');
    client.reply.status(
      `key_sds_len:${args[2].length}, key_sds_avail:0, key_zmalloc: ${entry.memoryUsage()}, ` +
        `val_sds_len:${entry.length}, val_sds_avail:${entry.spareBytes}, val_zmalloc: 0`,
    );
  },
};

const tableStats: DebugSpec = {
  name: 'htstats',
  arity: 3,
  syntax: 'dbid',
  summary: "Shows the size and the longest chain of a database's tables.",
  run(client, args) {
    const { dict, deadlines } = databaseArgument(client, args[2]).table;
    const tables = dict
      .tables()
      .map(
        ({ heads, longestChain }, i) =>
          `Hash table ${i} stats (${i === 0 ? 'main hash table' : 'rehashing target'}):\n table size: ${heads.length}\n` +
          ` max chain length: ${longestChain}\n`,
      );
    client.reply.verbatim(
      `[Dictionary HT]\n number of elements: ${dict.size}\n${tables.join('')}` +
        `[Deadlines]\n number of elements: ${deadlines.count}\n slots: ${deadlines.slots.capacity}\n`,
    );
  },
};

export const dataDebugging: DebugSpec[] = [populate, object, sdsLength, tableStats];
