import { inspect, types } from 'node:util';
import type { Argument, Engine } from '@russet/keyspace/host';
import type { RedisOptions } from 'ioredis';

type Scalar = string | number | bigint | boolean | Uint8Array | null | undefined;

/** Keys to start with, as ioredis-mock takes them: a string, a list, a stream, a set, a sorted set or a hash. */
export type Data = Record<
  string,
  | Scalar
  | readonly Scalar[]
  | readonly (readonly [id: string, fields: readonly Scalar[]])[]
  | ReadonlySet<Scalar>
  | ReadonlyMap<Scalar, { score: number | string; value?: Scalar } | number>
  | { readonly [field: string]: Scalar }
>;

/** ioredis-mock keeps one of these beside each entry of a stream. */
const STREAM_NOTE = /^stream:(.*):\d+-\d+$/s;

function word(value: unknown): Argument {
  // As ioredis sends them.
  if (value === null || value === undefined) return '';
  if (types.isUint8Array(value)) return value;
  if (['string', 'number', 'bigint', 'boolean'].includes(typeof value)) return String(value);
  throw new TypeError(`${inspect(value, { depth: 0 })} is not a string, a number or a Buffer`);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function isStream(value: unknown): value is [unknown, unknown[]][] {
  return Array.isArray(value) && value.length > 0 && value.every((entry) => Array.isArray(entry?.[1]));
}

const byId = ([a]: unknown[], [b]: unknown[]) => String(a).localeCompare(String(b), 'en', { numeric: true });

function commandsFor(key: string, value: unknown): Argument[][] {
  const each = <Item>(name: string, items: Iterable<Item>, wordsOf: (item: Item) => unknown[]) =>
    Array.from(items, (item) => [name, key, ...wordsOf(item).map(word)]);
  if (isStream(value)) return each('XADD', [...value].sort(byId), ([id, fields]) => [id, ...fields]);
  if (Array.isArray(value)) return each('RPUSH', value, (element) => [element]);
  if (types.isSet(value)) return each('SADD', value, (member) => [member]);
  if (types.isMap(value))
    return each('ZADD', value, ([member, entry]) => [isRecord(entry) ? entry.score : entry, member]);
  if (isRecord(value)) return each('HSET', Object.entries(value), (pair) => pair);
  return [['SET', key, word(value)]];
}

/** Replaces the keys that `data` names, in the client's database and under its prefix. */
export function loadData(engine: Engine, data: Data, { db, keyPrefix }: RedisOptions): void {
  if (!isRecord(data)) throw new TypeError('The data option must be an object of keys and their values');
  const connection = engine.connect();
  try {
    connection.call('SELECT', db ?? 0);
    for (const [name, value] of Object.entries(data)) {
      const stream = STREAM_NOTE.exec(name)?.[1];
      if (stream !== undefined && isStream(data[stream])) continue;
      const key = `${keyPrefix ?? ''}${name}`;
      try {
        for (const command of [['DEL', key], ...commandsFor(key, value)]) connection.call(...command);
      } catch (cause) {
        throw new TypeError(`Cannot load data[${inspect(name)}]: ${(cause as Error).message}`, { cause });
      }
    }
  } finally {
    connection.close();
  }
}
