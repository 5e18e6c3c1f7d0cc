import { type Int64, Slice } from '@russet/bytes';
import {
  type ConsumerGroup,
  NO_DEADLINE,
  NOWHERE,
  type Pending,
  SortedSet,
  Stream,
  StreamId,
  streamNodeEntries,
} from '@russet/containers/internals';
import { arrayElements } from '../read/array';
import type { ModuleId } from '../read/module';
import { StoredCursor } from '../read/stored-cursor';
import type { StoredValue } from '../read/stored-value';
import { eachStreamNode, restoreGroups } from '../read/stream';
import { toCell } from './value-loader';

/** A value with nothing left of its encoding. `Text` is the form that you chose for byte strings. */
export type ValueData<Text = Uint8Array> =
  | { type: 'string'; value: Text }
  | { type: 'list' | 'set'; value: Text[] }
  | { type: 'zset'; value: [member: Text, score: number][] }
  | { type: 'hash'; value: [field: Text, value: Text, deadline?: number][] }
  | { type: 'stream'; value: StreamData<Text> }
  | { type: 'array'; value: { lastInsert: Int64 | undefined; elements: [index: Int64, value: Text][] } }
  | { type: 'module'; value: ModuleId & { body: Text } };

/** IDs are `ms-seq` strings. */
export interface StreamData<Text> {
  entries: { id: string; fields: Text[][] }[];
  lastId: string;
  maxDeletedId: string;
  entriesAdded: Int64;
  groups: {
    name: Text;
    lastId: string;
    entriesRead: Int64;
    pending: { id: string; deliveredAt: number; deliveries: Int64 }[];
    consumers: { name: Text; seenAt: number; activeAt: number; pending: string[] }[];
    released: string[];
  }[];
  idempotency: {
    durationSeconds: number;
    maxSize: number;
    producers: { name: Text; keys: { key: Text; id: string }[] }[];
    added: Int64;
    duplicates: Int64;
  };
}

/** As `ValueData`, with an iterator in place of each list that can be long. */
export type LazyData<Text> =
  | Extract<ValueData<Text>, { type: 'string' | 'module' }>
  | {
      type: 'array';
      value: { lastInsert: Int64 | undefined; elements: Iterable<[index: Int64, value: Text]> };
    }
  | { type: 'list' | 'set'; value: Iterable<Text> }
  | { type: 'zset'; value: Iterable<[member: Text, score: number]> }
  | { type: 'hash'; value: Iterable<[field: Text, value: Text, deadline?: number]> }
  | { type: 'stream'; value: Record<keyof StreamData<Text>, unknown> };

type Decode<Text> = (bytes: Slice) => Text;
/** What becomes of each list that can be long. */
type Listing = <Item>(items: Iterable<Item>) => Iterable<Item>;

function* map<From, To>(items: Iterable<From>, change: (item: From) => To): Generator<To> {
  for (const item of items) yield change(item);
}

function* elementsOf<Item>(value: StoredValue, itemAt: (cursor: StoredCursor) => Item): Generator<Item> {
  for (const cursor = new StoredCursor().open(value); cursor.next(); ) yield itemAt(cursor);
}

/** Lowest rank first. A packed set is in that order, and any other may be in none. */
function* rankedMembers<Text>(value: StoredValue, decode: Decode<Text>): Generator<[Text, number]> {
  if (value.format !== 'plain' || value.isEmpty) {
    return yield* elementsOf(value, ({ member, score }): [Text, number] => [decode(member), score]);
  }
  const { ranking } = new SortedSet(toCell(value, { zsetMaxListpackEntries: 0 }));
  for (let at = ranking.placeAt(0); at !== NOWHERE; at = ranking.step(at, false)) {
    yield [decode(ranking.memberAt(at)), ranking.scoreAt(at)];
  }
}

function fieldsOf<Text>(value: StoredValue, decode: Decode<Text>) {
  return elementsOf(value, ({ member, value, deadline }): [Text, Text, number?] =>
    deadline === NO_DEADLINE ? [decode(member), decode(value)] : [decode(member), decode(value), deadline],
  );
}

function* entriesOf(value: StoredValue) {
  for (const { masterId, listpack } of eachStreamNode(value))
    yield* streamNodeEntries(masterId, listpack.view());
}

function* releasedOf({ pending }: ConsumerGroup): Generator<Pending> {
  for (
    let left = pending.releasedCount, entry = pending.oldest;
    left > 0;
    left--, entry = pending.newer(entry)
  ) {
    yield entry;
  }
}

function streamData<Text>(value: StoredValue, decode: Decode<Text>, listing: Listing) {
  const stream = new Stream();
  restoreGroups(value, stream);
  const text = (bytes: Uint8Array) => decode(new Slice(bytes));
  const list = <From, To>(items: Iterable<From>, change: (item: From) => To) => listing(map(items, change));
  const groupData = (group: ConsumerGroup) => {
    const { pending } = group;
    const idOf = (entry: Pending) => String(pending.readId(entry, new StreamId()));
    return {
      name: text(group.name),
      lastId: String(group.lastId),
      entriesRead: group.entriesRead,
      pending: list(pending.inIdOrder(), (entry) => ({
        id: idOf(entry),
        deliveredAt: pending.deliveredAt(entry),
        deliveries: pending.deliveries(entry),
      })),
      consumers: list(group.consumers.values(), (consumer) => ({
        name: text(consumer.name),
        seenAt: consumer.seenAt,
        activeAt: consumer.activeAt,
        pending: list(pending.inIdOrder(consumer), idOf),
      })),
      released: list(releasedOf(group), idOf),
    };
  };
  const { durationSeconds, maxSize, producers, added, duplicates } = stream.idempotency;
  const producerData = list(producers?.values() ?? [], ({ name, keys }) => ({
    name: decode(new Slice(name)),
    keys: list(keys, ([key, id]) => ({ key: decode(Slice.fromLatin1(key)), id: String(id) })),
  }));
  return {
    entries: list(entriesOf(value), ({ id, fields }) => ({
      id: String(id),
      fields: fields.map((pair) => pair.map(text)),
    })),
    lastId: String(stream.lastId),
    maxDeletedId: String(stream.maxDeletedId),
    entriesAdded: stream.entriesAdded,
    groups: list(stream.groups, groupData),
    idempotency: { durationSeconds, maxSize, producers: producerData, added, duplicates },
  };
}

function dataOf<Text>(value: StoredValue, decode: Decode<Text>, listing: Listing): LazyData<Text> {
  const type = value.typeName;
  switch (type) {
    case 'string':
      return { type, value: decode(value.part(0)) };
    case 'list':
    case 'set':
      return { type, value: listing(elementsOf(value, ({ member }) => decode(member))) };
    case 'zset':
      return { type, value: listing(rankedMembers(value, decode)) };
    case 'hash':
      return { type, value: listing(fieldsOf(value, decode)) };
    case 'stream':
      return { type, value: streamData(value, decode, listing) };
    case 'array': {
      const elements = map(arrayElements(value), ([index, text]): [Int64, Text] => [index, decode(text)]);
      return { type, value: { lastInsert: value.array?.lastInsert, elements: listing(elements) } };
    }
    case 'module':
      return { type, value: { ...(value.module as ModuleId), body: decode(value.body) } };
  }
}

/** A copy of a stored value as plain data. Byte strings are `Uint8Array`s, or what `decode` makes of them: try `String`. */
export function toData(value: StoredValue): ValueData;
export function toData<Text>(value: StoredValue, decode: Decode<Text>): ValueData<Text>;
export function toData(
  value: StoredValue,
  decode: Decode<unknown> = (bytes) => bytes.toBytes(),
): LazyData<unknown> {
  return dataOf(value, decode, (items) => [...items]);
}

/** As `toData`, for values too large to be objects all at once. Each iterator runs once, while the value is valid. */
export function toLazyData<Text>(value: StoredValue, decode: Decode<Text>): LazyData<Text> {
  return dataOf(value, decode, (items) => items);
}
