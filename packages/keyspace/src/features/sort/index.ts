import { Slice } from '@russet/bytes';
import { List, Quicklist } from '@russet/containers';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, unknownKeys } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import { findSortKeys, parseOptions, SOURCE_KEY, type SortOptions } from './options';
import { ownOrder, sortedOrder } from './order';
import { countIn, EVERYTHING, readElements } from './source';
import { Strings } from './strings';

const ELEMENTS_PER_RPUSH = 1024;

/** Some of the strings, by their indexes. */
interface Result {
  strings: Strings;
  order: Int32Array;
}

function inOwnOrder(strings: Strings): Result {
  return { strings, order: ownOrder(strings) };
}

function select(client: Client, entry: ReadonlyEntry, options: SortOptions): Result {
  if (options.keepsOrder) {
    const mustRepeat = options.store !== undefined || client.kind === 'script';
    if (entry.type !== 'set' || !mustRepeat) return inOwnOrder(readElements(client.db, entry, options));
    // A set's own order would differ on a replica.
    options = { ...options, alpha: true, by: undefined };
  }
  const strings = readElements(client.db, entry, EVERYTHING);
  const { offset } = options;
  const order = sortedOrder(client, strings, options);
  return { strings, order: order.subarray(offset, offset + countIn(options, order.length)) };
}

/** The values that the GET patterns name for each element. */
function fetch(client: Client, { strings, order }: Result, { get }: SortOptions): Result {
  const values = new Strings(order.length * get.length);
  const element = new Slice();
  for (const index of order) {
    strings.read(index, element);
    for (const pattern of get) values.push(pattern.lookUp(client, element));
  }
  return inOwnOrder(values);
}

/** A missing value is stored as an empty one. */
function storedAt({ strings, order }: Result, position: number, into: Slice): Slice {
  return strings.read(order[position], into) ?? into.point(into.bytes, 0, 0);
}

function store(db: Database, key: Slice, result: Result): void {
  const { length } = result.order;
  if (length === 0) {
    if (db.delete(key)) db.changed(key, EventClass.Generic, 'del');
    return;
  }
  const { context } = db.core;
  const value = new Slice();
  let bytes = 0;
  for (let i = 0; i < length; i++) bytes += storedAt(result, i, value).length + 16;
  context.heap.ensureRoom(bytes);
  const quicklist = new Quicklist(context);
  try {
    for (let i = 0; i < length; i++) {
      quicklist.add(storedAt(result, i, value), true);
      context.heap.ensureObjectRoom(0);
    }
  } catch (error) {
    quicklist.release(Number.POSITIVE_INFINITY);
    throw error;
  }
  db.store(key, new List(context).adopt(quicklist).cell);
  db.changed(key, EventClass.List, 'sortstore', length);
}

function propagateList(client: Client, key: Slice, result: Result): void {
  client.propagate('DEL', key);
  for (let from = 0; from < result.order.length; from += ELEMENTS_PER_RPUSH) {
    const length = Math.min(ELEMENTS_PER_RPUSH, result.order.length - from);
    client.propagateAll([
      'RPUSH',
      key,
      ...Array.from({ length }, (_, i) => storedAt(result, from + i, new Slice())),
    ]);
  }
}

/** Members with equal texts for weights stay in the set's own order, which a replica does not share. */
function dependsOnSetOrder({ alpha, by, keepsOrder }: SortOptions): boolean {
  return alpha && by !== undefined && !keepsOrder;
}

function run(client: Client, key: Slice, options: SortOptions): void {
  const { db, reply } = client;
  const entry = db.read(key);
  const isSet = entry?.type === 'set';
  let result = entry === undefined ? inOwnOrder(new Strings(0)) : select(client, entry, options);
  if (options.get.length > 0) result = fetch(client, result, options);
  const { strings, order } = result;
  if (options.store === undefined) {
    const value = new Slice();
    reply.array(order.length);
    for (const index of order) reply.bulkOrNull(strings.read(index, value));
    return;
  }
  store(db, options.store, result);
  reply.integer(order.length);
  if (isSet && order.length > 0 && dependsOnSetOrder(options)) propagateList(client, options.store, result);
}

const SYNTAX = 'key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]';
const CATEGORIES = '-keyspace set sortedset list dangerous';
const READ_KEYS = [keyAt(1, 'RO access'), unknownKeys('RO access')];

const sort: CommandSpec = {
  name: 'sort',
  since: '1.0.0',
  arity: -2,
  flags: 'write denyoom',
  categories: CATEGORIES,
  keys: [...READ_KEYS, unknownKeys('OW update')],
  syntax: `${SYNTAX} [STORE destination]`,
  reply: 'STORE: int; GET: text?[]; text[]',
  summary: 'Sorts the elements of a list, set or sorted set, and can store them as a list.',
  findKeys: findSortKeys,
  run: (client, args) => run(client, args[1], parseOptions(client, args, true)),
};

const sortReadOnly: CommandSpec = {
  name: 'sort_ro',
  since: '7.0.0',
  arity: -2,
  flags: 'readonly',
  categories: CATEGORIES,
  keys: READ_KEYS,
  syntax: SYNTAX,
  reply: 'GET: text?[]; text[]',
  summary: 'Sorts the elements of a list, set or sorted set.',
  findKeys: () => [SOURCE_KEY],
  run: (client, args) => run(client, args[1], parseOptions(client, args, false)),
};

export const sorting: Feature = { group: 'generic', commands: [sort, sortReadOnly] };
