// Puts a file's contents in the shape of the fixtures' expected files.
import { Context, encodingNameOf } from '@russet/containers/internals';
import { RdbWriter, readRdb, toCell, toData } from '@russet/rdb';

const latin1 = (bytes) => bytes.latin1();
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const exact = (integer) => (typeof integer === 'bigint' ? String(integer) : integer);

/** -0 becomes 0 when Redis packs a sorted set that it has loaded. */
function scoreText(score, stored) {
  return Object.is(score, -0) && (stored.format !== 'plain' || toCell(stored).object)
    ? '-0'
    : String(score).replace('Infinity', 'inf');
}

function groupShape({ name, lastId, entriesRead, pending, consumers, released }) {
  const owners = new Map(consumers.flatMap((consumer) => consumer.pending.map((id) => [id, consumer.name])));
  return {
    name,
    lastId,
    entriesRead: entriesRead === -1 ? null : exact(entriesRead),
    nacked: released.length,
    pending: pending.map((p) => [p.id, owners.get(p.id) ?? '', p.deliveredAt, exact(p.deliveries)]),
    consumers: consumers.map((c) => ({
      name: c.name,
      seenTime: c.seenAt,
      activeTime: c.activeAt,
      pending: c.pending,
    })),
  };
}

function streamShape({ entries, groups, idempotency, lastId, maxDeletedId, entriesAdded }, stored) {
  const { durationSeconds, maxSize, producers, added, duplicates } = idempotency;
  return {
    length: stored.length,
    nodes: stored.partCount,
    lastId,
    firstId: String(stored.stream.firstId),
    maxDeletedId,
    entriesAdded: exact(entriesAdded),
    entries: entries.map(({ id, fields }) => [id, fields.flat()]),
    groups: groups.map(groupShape),
    idmp: {
      duration: durationSeconds,
      maxsize: maxSize,
      producers: producers.length,
      tracked: producers.flatMap(({ keys }) => keys).length,
      added,
      duplicates,
    },
  };
}

const SHAPES = {
  string: (text) => text,
  list: (elements) => elements,
  set: (members) => members.sort(),
  zset: (members, stored) => members.map(([member, score]) => [member, scoreText(score, stored)]),
  hash: (fields, _, now) => fields.filter(([, , at]) => !(at < now)).sort(([a], [b]) => compare(a, b)),
  stream: streamShape,
  array: ({ lastInsert, elements }) => ({
    next: exact(lastInsert === undefined ? 0 : ++lastInsert),
    elements: elements.map(([index, value]) => [exact(index), value]),
  }),
  module: () => null,
};

const context = new Context();

function encodingOf(value) {
  const cell = toCell(value, context);
  const name = encodingNameOf(cell.encoding);
  cell.release();
  return name;
}

function keyShape({ db, key, expiresAt, value }, now) {
  const data = toData(value, latin1);
  // How Redis reports a string's encoding depends on its key too, so that is left to the engine's tests.
  const hasEncoding = !value.isOpaque && data.type !== 'string';
  return {
    db,
    key: key.latin1(),
    type: value.module?.name ?? data.type,
    encoding: hasEncoding ? encodingOf(value) : undefined,
    expireAt: exact(expiresAt ?? null),
    value: SHAPES[data.type](data.value, value, now),
  };
}

export function contentsOf(source, now = 0) {
  const functions = [];
  const keys = [];
  for (const record of readRdb(source)) {
    if (record.kind === 'function') {
      const code = record.source.latin1();
      functions.push({ name: /name=(\w+)/.exec(code)[1], code });
    } else if (record.kind === 'key' && !(record.expiresAt < now)) {
      const key = keyShape(record, now);
      if (key.type !== 'hash' || key.value.length > 0) keys.push(key);
    }
  }
  return {
    functions: functions.sort((a, b) => compare(a.name, b.name)),
    keys: keys.sort((a, b) => a.db - b.db || compare(a.key, b.key)),
  };
}

export function written(options, write) {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk), options);
  write(writer);
  writer.end();
  return Buffer.concat(chunks);
}

export function rewritten(file, options = {}) {
  return written(options, (writer) => {
    for (const record of readRdb(file)) writer.copy(record);
  });
}

/** Loading chooses encodings afresh, so they need not survive a second save. */
export function withoutEncodings({ functions, keys }) {
  return { functions, keys: keys.map((key) => ({ ...key, encoding: undefined })) };
}
