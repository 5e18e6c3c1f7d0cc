import { Slice } from '@russet/bytes';
import { List, Quicklist } from '@russet/containers';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, unknownKeys } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import { findSortKeys, parseOptions, SOURCE_KEY, type SortOptions } from './options';
import { sorted } from './order';
import { EVERYTHING, readElements } from './source';

type Result = (string | undefined)[];

function select(client: Client, entry: Entry, options: SortOptions): string[] {
  if (options.keepsOrder) {
    const mustRepeat = options.store !== undefined || client.kind === 'script';
    if (entry.type !== 'set' || !mustRepeat) return readElements(client.db, entry, options);
    // A set's own order would differ on a replica.
    options = { ...options, alpha: true, by: undefined };
  }
  const elements = readElements(client.db, entry, EVERYTHING);
  return sorted(client, elements, options).splice(options.offset, options.count);
}

function store(db: Database, key: Slice, result: Result): void {
  if (result.length === 0) {
    if (db.delete(key)) db.changed(key, EventClass.Generic, 'del');
    return;
  }
  const { context } = db.core;
  context.heap.ensureRoom(result.reduce((bytes, value) => bytes + (value?.length ?? 0) + 16, 0));
  const quicklist = new Quicklist(context);
  for (const value of result) quicklist.add(Slice.fromLatin1(value ?? ''), true);
  db.store(key, new List(context).adopt(quicklist).cell);
  db.changed(key, EventClass.List, 'sortstore', result.length);
}

/** Members with equal texts for weights stay in the set's own order, which a replica does not share. */
function dependsOnSetOrder({ alpha, by, keepsOrder }: SortOptions): boolean {
  return alpha && by !== undefined && !keepsOrder;
}

function run(client: Client, key: Slice, options: SortOptions): void {
  const { db, reply } = client;
  const entry = db.read(key);
  const isSet = entry?.type === 'set';
  let result: Result = [];
  if (entry !== undefined) {
    const elements = select(client, entry, options);
    const fetch = (element: string) => options.get.map((pattern) => pattern.lookUp(client, element));
    result = options.get.length === 0 ? elements : elements.flatMap(fetch);
  }
  if (options.store === undefined) {
    reply.array(result.length);
    for (const value of result) value === undefined ? reply.null() : reply.text(value);
    return;
  }
  store(db, options.store, result);
  reply.integer(result.length);
  if (isSet && result.length > 0 && dependsOnSetOrder(options)) {
    client.propagate('DEL', options.store);
    client.propagateAll(['RPUSH', options.store, ...result.map((value) => value ?? '')]);
  }
}

const SYNTAX = 'key [BY pattern] [LIMIT offset count] [GET pattern [GET pattern ...]] [ASC | DESC] [ALPHA]';
const CATEGORIES = '-keyspace set sortedset list dangerous';
const READ_KEYS = [keyAt(1, 'RO access'), unknownKeys('RO access')];

const sort: CommandSpec = {
  name: 'sort',
  arity: -2,
  flags: 'write denyoom',
  categories: CATEGORIES,
  keys: [...READ_KEYS, unknownKeys('OW update')],
  syntax: `${SYNTAX} [STORE destination]`,
  summary: 'Sorts the elements of a list, set or sorted set, and can store them as a list.',
  findKeys: findSortKeys,
  run: (client, args) => run(client, args[1], parseOptions(client, args, true)),
};

const sortReadOnly: CommandSpec = {
  name: 'sort_ro',
  arity: -2,
  flags: 'readonly',
  categories: CATEGORIES,
  keys: READ_KEYS,
  syntax: SYNTAX,
  summary: 'Sorts the elements of a list, set or sorted set.',
  findKeys: () => [SOURCE_KEY],
  run: (client, args) => run(client, args[1], parseOptions(client, args, false)),
};

export const sorting: Feature = { group: 'generic', commands: [sort, sortReadOnly] };
