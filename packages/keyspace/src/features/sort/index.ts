import { Slice, type StringList } from '@russet/bytes/internals';
import { filled } from '@russet/containers/internals';
import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { keyAt, unknownKeys } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Client } from '../../runtime/client';
import { findSortKeys, parseOptions, SOURCE_KEY, type SortOptions } from './options';
import { sortedOrder } from './order';
import { countIn, EVERYTHING, readElements } from './source';
import { Workspace } from './workspace';

const ELEMENTS_PER_RPUSH = 1024;

/** Some of the strings: all in their own order, or else `length` of `order` from `offset` on. */
class Result {
  constructor(
    private readonly strings: StringList,
    readonly length = strings.length,
    private readonly order?: Int32Array,
    private readonly offset = 0,
  ) {}

  read(position: number, into: Slice): Slice | undefined {
    return this.strings.read(this.order === undefined ? position : this.order[this.offset + position], into);
  }
}

function select(client: Client, entry: ReadonlyEntry, options: SortOptions, workspace: Workspace): Result {
  const { elements } = workspace;
  if (options.keepsOrder) {
    const mustRepeat = options.store !== undefined || client.kind === 'script';
    if (entry.type !== 'set' || !mustRepeat) {
      readElements(client.db, entry, options, elements);
      return new Result(elements);
    }
    // A set's own order would differ on a replica.
    options = { ...options, alpha: true, by: undefined };
  }
  readElements(client.db, entry, EVERYTHING, elements);
  const order = sortedOrder(client, workspace, options);
  return new Result(elements, countIn(options, elements.length), order, options.offset);
}

/** The values that the GET patterns name for each element. */
function fetch(client: Client, result: Result, { get }: SortOptions, { values, name }: Workspace): Result {
  const element = new Slice();
  values.reserve(result.length * get.length);
  for (let i = 0; i < result.length; i++) {
    result.read(i, element);
    for (const pattern of get) values.push(pattern.lookUp(client, element, name));
  }
  return new Result(values);
}

/** A missing value is stored as an empty one. */
function storedAt(result: Result, position: number, into: Slice): Slice {
  return result.read(position, into) ?? into.point(into.bytes, 0, 0);
}

function store(db: Database, key: Slice, result: Result, workspace: Workspace): void {
  const { length } = result;
  if (length === 0) {
    if (db.delete(key)) db.changed(key, EventClass.Generic, 'del');
    return;
  }
  const { context } = db.core;
  const value = new Slice();
  let bytes = 0;
  for (let i = 0; i < length; i++) bytes += storedAt(result, i, value).length + 16;
  context.heap.ensureRoom(bytes);
  const { cell } = filled(workspace.emptyList(context), (list) => {
    // Redis fills a quicklist, and unwraps one that stays a single packed node. Few elements are sure to.
    list.reserve(context.limits.listPlainThreshold === 0 ? bytes : Number.POSITIVE_INFINITY, length);
    for (let i = 0; i < length; i++) {
      list.add(storedAt(result, i, value), true);
      context.heap.ensureObjectRoom(0);
    }
    if (list.quicklist !== undefined) list.adopt(list.quicklist);
  });
  db.store(key, cell);
  db.changed(key, EventClass.List, 'sortstore', length);
}

function propagateList(client: Client, key: Slice, result: Result): void {
  client.propagate('DEL', key);
  for (let from = 0; from < result.length; from += ELEMENTS_PER_RPUSH) {
    const length = Math.min(ELEMENTS_PER_RPUSH, result.length - from);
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

function sortIn(workspace: Workspace, client: Client, key: Slice, options: SortOptions): void {
  const { db, reply } = client;
  const entry = db.read(key);
  const isSet = entry?.type === 'set';
  let result =
    entry === undefined ? new Result(workspace.elements) : select(client, entry, options, workspace);
  if (options.get.length > 0) result = fetch(client, result, options, workspace);
  const { length } = result;
  if (options.store === undefined) {
    const value = new Slice();
    reply.array(length);
    for (let i = 0; i < length; i++) reply.bulkOrNull(result.read(i, value));
    return;
  }
  store(db, options.store, result, workspace);
  reply.integer(length);
  if (isSet && length > 0 && dependsOnSetOrder(options)) propagateList(client, options.store, result);
}

function run(client: Client, key: Slice, options: SortOptions): void {
  const workspace = client.core.reuse(Workspace);
  try {
    sortIn(workspace, client, key, options);
  } finally {
    workspace.clear();
  }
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
