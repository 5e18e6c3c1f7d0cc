import { type Int64, Slice } from '@russet/bytes';
import { NO_DEADLINE, type StreamState, streamNodeEntries } from '@russet/containers/internals';
import type { ModuleId } from '../read/module';
import { StoredCursor } from '../read/stored-cursor';
import type { StoredValue } from '../read/stored-value';
import { streamNodesOf } from '../read/stream';

/** A value with nothing left of its encoding. `Text` is the form that you chose for byte strings. */
export type ValueData<Text = Uint8Array> =
  | { type: 'string'; value: Text }
  | { type: 'list' | 'set'; value: Text[] }
  | { type: 'zset'; value: [member: Text, score: number][] }
  | { type: 'hash'; value: [field: Text, value: Text, deadline?: number][] }
  | { type: 'stream'; value: StreamData<Text> }
  | { type: 'array'; value: { lastInsert: Int64 | undefined; elements: [index: Int64, value: Text][] } }
  | { type: 'module'; value: ModuleId & { body: Text } };

export type StreamData<Text> = ReturnType<typeof streamData<Text>>;

type Decode<Text> = (bytes: Slice) => Text;

function collect<Item>(value: StoredValue, itemAt: (cursor: StoredCursor) => Item): Item[] {
  const items: Item[] = [];
  for (const cursor = new StoredCursor().open(value); cursor.next(); ) items.push(itemAt(cursor));
  return items;
}

/** Lowest rank first, whichever way the file has them. */
function rankedMembers<Text>(value: StoredValue, decode: Decode<Text>): [Text, number][] {
  return collect(value, ({ member, score }) => ({ member: member.clone(), score }))
    .sort((a, b) => a.score - b.score || a.member.compare(b.member))
    .map(({ member, score }) => [decode(member), score]);
}

/** IDs become `ms-seq` strings. */
function streamData<Text>(value: StoredValue, state: StreamState, decode: Decode<Text>) {
  const text = (bytes: Uint8Array) => decode(new Slice(bytes));
  return {
    entries: streamNodesOf(value)
      .flatMap(({ masterId, listpack }) => [...streamNodeEntries(masterId, listpack.view())])
      .map(({ id, fields }) => ({ id: String(id), fields: fields.map((pair) => pair.map(text)) })),
    lastId: String(state.lastId),
    maxDeletedId: String(state.maxDeletedId),
    entriesAdded: state.entriesAdded,
    groups: state.groups.map((group) => ({
      name: text(group.name),
      lastId: String(group.lastId),
      entriesRead: group.entriesRead,
      pending: group.pending.map((entry) => ({ ...entry, id: String(entry.id) })),
      consumers: group.consumers.map((consumer) => ({
        ...consumer,
        name: text(consumer.name),
        pending: consumer.pending.map(String),
      })),
      released: group.released.map(String),
    })),
    idempotency: {
      ...state.idempotency,
      producers: state.idempotency.producers.map(({ name, keys }) => ({
        name: text(name),
        keys: keys.map(({ key, id }) => ({ key: text(key), id: String(id) })),
      })),
    },
  };
}

/** A copy of a stored value as plain data. Byte strings are `Uint8Array`s, or what `decode` makes of them: try `String`. */
export function toData(value: StoredValue): ValueData;
export function toData<Text>(value: StoredValue, decode: Decode<Text>): ValueData<Text>;
export function toData(value: StoredValue, decode: Decode<unknown> = (bytes) => bytes.toBytes()) {
  const { typeName: type, stream, array, module } = value;
  if (stream) return { type, value: streamData(value, stream, decode) };
  if (module) return { type, value: { ...module, body: decode(value.body) } };
  if (array) {
    return { type, value: { ...array, elements: array.elements.map(([at, text]) => [at, decode(text)]) } };
  }
  if (type === 'string') return { type, value: decode(value.part(0)) };
  if (type === 'zset') return { type, value: rankedMembers(value, decode) };
  if (type !== 'hash') return { type, value: collect(value, ({ member }) => decode(member)) };
  const fields = collect(value, (at) => {
    const pair = [decode(at.member), decode(at.value)];
    return at.deadline === NO_DEADLINE ? pair : [...pair, at.deadline];
  });
  return { type, value: fields };
}
