import { Slice } from '@russet/bytes';
import type { Core, Database, Entry } from '@russet/keyspace/host';
import { dump, moduleItems, readDump, type StoredValue, toData } from '@russet/rdb';

/** A key at one moment. Taking it is cheap; `describe` is not. */
export type Saved = { payload: Uint8Array; deadline: unknown } | undefined;

/** A stream's consumer times and idempotency keys go by each server's own clock, as in Redis. */
const LOCAL_FIELDS = /^(seenAt|activeAt|producers)$/;

function saveEntry(entry: Entry): Saved {
  return { payload: dump(entry, { compression: false }), deadline: entry.deadline };
}

export function save(database: Database, key: string): Saved {
  const entry = database.findStored(Slice.fromLatin1(key));
  return entry && saveEntry(entry);
}

/** Equal contents give equal text, whatever their encoding and table order. */
export function describe(saved: Saved): string {
  return saved === undefined ? 'missing' : describeStored(readDump(saved.payload).value, saved.deadline);
}

export function describeStored(stored: StoredValue, deadline: unknown): string {
  const plain = (name: string, value: unknown) => {
    if (value instanceof Uint8Array) return new Slice(value).latin1();
    if (LOCAL_FIELDS.test(name)) return undefined;
    return typeof value === 'bigint' || typeof value === 'number' ? String(value) : value;
  };
  const { type, value } = toData(stored);
  // A module's body holds its strings compressed or not, as it was written.
  if (type === 'module') {
    const items = Array.from(moduleItems(stored.body), (item) =>
      item.kind === 'string' ? item.value.latin1() : `${item.value}`,
    );
    return `${value.name} until ${deadline}: ${JSON.stringify(items)}`;
  }
  const parts = Array.isArray(value)
    ? value.map((part) => JSON.stringify(part, plain))
    : [JSON.stringify(value, plain)];
  return `${type} until ${deadline}: ${type === 'list' ? parts : parts.sort()}`;
}

export function contentsOf({ databases }: Core): Record<string, string> {
  const contents: Record<string, string> = {};
  for (const database of databases) {
    for (const ref of [...database.table.dict.entries()]) {
      const key = database.open(ref).key().latin1();
      contents[`${database.index} ${key}`] = describe(save(database, key));
    }
  }
  return contents;
}
