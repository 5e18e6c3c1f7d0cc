// A value as a list of [kind, value], to make payloads that no engine would write.

import { Heap } from '@russet/bytes/internals';
import { createEngine } from '@russet/keyspace';
import { readModuleValue, readRdb } from '@russet/rdb';
import { load } from '../src/extension/load';
import { fixture } from './support';

/** Of a key in Redis's file. */
export function itemsOf(name) {
  for (const { kind, key, value } of readRdb(fixture('redis-8.8.rdb'))) {
    if (kind !== 'key' || String(key) !== name) continue;
    const items = [];
    const noting = (input, method, kind, keep) => () => {
      const item = input[method]();
      items.push([kind, keep(item)]);
      return item;
    };
    readModuleValue(value.body, (input) =>
      load(
        {
          version: input.version,
          remaining: input.remaining,
          unsigned: noting(input, 'unsigned', 'unsigned', (item) => item),
          double: noting(input, 'double', 'double', (item) => item),
          view: noting(input, 'view', 'string', (item) => item.toBytes()),
        },
        new Heap(),
      ),
    );
    return items;
  }
}

const writers = new Map();

export function payloadOf(items, version = 9) {
  if (!writers.has(version)) {
    const writer = { items };
    const type = {
      name: 'TSDB-TYPE',
      version,
      memory: () => 0,
      save(_, output) {
        for (const [kind, value] of writer.items) output[kind](value);
      },
    };
    const run = (call, [, key]) => call.store(key, type, {}) && call.reply.ok();
    const commands = [{ name: 'make', arity: 2, flags: 'write', summary: '', run }];
    writer.db = createEngine({ extensions: [{ name: 'writer', types: [type], commands }] });
    writer.db.call('MAKE', 'k');
    writers.set(version, writer);
  }
  return Object.assign(writers.get(version), { items }).db.callBytes('DUMP', 'k');
}
