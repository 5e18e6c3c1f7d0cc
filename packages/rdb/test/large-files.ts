// Files with one large key, `k`, spelled out byte by byte so that making them needs no container.
import { Slice } from '@russet/bytes';
import { Listpack } from '@russet/bytes/internals';
import { Stream, StreamId } from '@russet/containers';
import { RdbType } from '@russet/rdb';
import { Output } from '../src/write/output';

export const FAR_DEADLINE = 4102444800000;
const FIRST_MS = 1700000000000;

const text = (output, value) => output.string(Slice.from(value));
const idAt = (i) => new StreamId(FIRST_MS + Math.floor(i / 100), i % 100);
const rawId = (output, i) => output.raw(new Slice(idAt(i).writeRaw()));

function id(output, { ms, seq }) {
  output.length(ms);
  output.length(seq);
}

function each(output, count, write) {
  output.length(count);
  for (let i = 0; i < count; i++) write(i);
}

/** `nodes` nodes of `perNode` entries, and the counters. */
function entries(output, nodes, perNode) {
  const model = new Stream();
  for (let i = 0; i < perNode; i++) model.add({ field: `${i}` }, idAt(i));
  const [{ listpack }] = model.entries;
  each(output, nodes, (node) => {
    output.string(new Slice(idAt(node * 100).writeRaw()));
    output.string(listpack);
  });
  output.length(nodes * perNode);
  for (const counter of [idAt(nodes * 100 - 1), idAt(0), StreamId.MIN]) id(output, counter);
  output.length(nodes * perNode);
}

/** One group with all entries pending, of which the consumers take turns at the first `owned`. */
function pendingStream(
  output,
  count,
  { type, owned = count, consumers = 4, timeOf = (i) => Math.floor(i / 1000) },
) {
  entries(output, count / 100, 100);
  output.length(1);
  text(output, 'g');
  id(output, idAt(count - 1));
  output.length(count);
  each(output, count, (i) => {
    rawId(output, i);
    output.integer(i < owned ? FIRST_MS + timeOf(i) : 0, 8);
    output.length(1);
  });
  each(output, consumers, (consumer) => {
    text(output, `c${consumer}`);
    for (let times = type === RdbType.StreamWithCounters ? 1 : 2; times > 0; times--)
      output.integer(FIRST_MS, 8);
    each(output, owned / consumers, (i) => rawId(output, i * consumers + consumer));
  });
  if (type !== RdbType.StreamWithReleases) return;
  each(output, count - owned, (i) => rawId(output, count - 1 - i));
  for (const length of [100, 100, 0, 0, 0]) output.length(length);
}

const pending = (options) => [options.type, (output, count) => pendingStream(output, count, options)];

/** Each is a type, and what writes a value of `count` elements, which is a multiple of 1,000. */
const LARGE_VALUES = {
  string: [
    RdbType.String,
    (output, count) => output.string(new Slice(Buffer.alloc(count * 50, 'some text, again: '))),
  ],
  hash: [
    RdbType.Hash,
    (output, count) =>
      each(output, count, (i) => {
        text(output, `field:${i}`);
        text(output, `${i}`);
      }),
  ],
  'hash with deadlines': [
    RdbType.HashDeadlines,
    (output, count) => {
      output.integer(FAR_DEADLINE, 8);
      each(output, count, (i) => {
        output.length(1 + ((i * 7919) % count));
        text(output, `field:${i}`);
        text(output, `${i}`);
      });
    },
  ],
  set: [RdbType.Set, (output, count) => each(output, count, (i) => text(output, `member:${i}`))],
  'sorted set': [
    RdbType.SortedSet,
    (output, count) =>
      each(output, count, (i) => {
        text(output, `member:${i}`);
        output.double(count - i);
      }),
  ],
  list: [
    RdbType.ListQuicklist,
    (output, count) => {
      const node = new Slice(new Listpack(Array.from({ length: 500 }, (_, i) => `element:${i}`)).toBytes());
      each(output, count / 500, () => {
        output.length(2);
        output.string(node);
      });
    },
  ],
  array: [
    RdbType.Array,
    (output, count) => {
      for (const length of [count, 0]) output.length(length);
      for (let i = 0; i < count; i++) {
        for (const length of [i * 3, 0]) output.length(length);
        text(output, `element:${i}`);
      }
    },
  ],
  'stream of small nodes': [
    RdbType.StreamWithCounters,
    (output, count) => {
      entries(output, count, 1);
      output.length(0);
    },
  ],
  'stream with pending entries': pending({ type: RdbType.StreamWithCounters }),
  'stream with claimed entries': pending({
    type: RdbType.StreamWithReleases,
    timeOf: (i) => Math.imul(i, 0x9e3779b1) >>> 8,
  }),
  'stream with released entries': [
    RdbType.StreamWithReleases,
    (output, count) => pendingStream(output, count, { type: RdbType.StreamWithReleases, owned: count / 10 }),
  ],
  'stream with idempotency keys': [
    RdbType.StreamWithIdempotency,
    (output, count) => {
      entries(output, 1, 100);
      for (const length of [0, 100, 1000]) output.length(length);
      each(output, count / 1000, (producer) => {
        text(output, `p${producer}`);
        each(output, 1000, (i) => {
          text(output, `key:${i}`);
          id(output, new StreamId(FAR_DEADLINE, i));
        });
      });
      for (const length of [count, 0]) output.length(length);
    },
  ],
};

export const LARGE_KINDS = Object.keys(LARGE_VALUES);

export function writeLargeFile(sink, kind, count, compression = true) {
  const [type, write] = LARGE_VALUES[kind];
  const output = new Output(sink, compression, true);
  output.raw(Slice.from(type <= RdbType.StreamWithCounters ? 'REDIS0010' : 'REDIS0014'));
  output.byte(type);
  text(output, 'k');
  write(output, count);
  output.byte(255);
  output.finish();
}

export function largeFile(kind, count, compression = true) {
  const chunks = [];
  writeLargeFile((chunk) => chunks.push(chunk), kind, count, compression);
  return Buffer.concat(chunks);
}
