import { closeSync, openSync, writeFileSync } from 'node:fs';
import { MAX_STRING_LENGTH, Random, Slice } from '@russet/bytes/internals';
import {
  Context,
  Encoding,
  HASH,
  LIST,
  LooseCell,
  SET,
  SORTED_SET,
  STREAM,
  StreamId,
  type ValueType,
} from '@russet/containers/internals';
import { RdbWriter } from '@russet/rdb';

export const KEY = 'large';
const YEAR_2100 = 4_102_444_800_000;
const CONSUMERS = 100;
/** Ten million elements stand for the longest string. */
const STRING_BYTES_PER_ELEMENT = MAX_STRING_LENGTH / 1e7;

/** One value of `size` elements, and how to go on changing it. */
export interface LargeValue {
  name: string;
  /** Redis 7.0 reads version 10. */
  version?: number;
  fill(cell: LooseCell, size: number): void;
  /** Commands that change the element at `index`, or an end, and leave the value about as large. */
  writes(index: number): (string | number)[][];
}

const text = new Slice(new Uint8Array(32));
const encoder = new TextEncoder();
/** Valid until the next call. */
const element = (index: number) =>
  text.point(text.bytes, 0, encoder.encodeInto(`e:${index}`, text.bytes).written);
const VALUE = Slice.from('some value');

function emptied<Value>(cell: LooseCell, type: ValueType<Value>): Value {
  type.initialise(cell);
  return type.wrap(cell);
}

function fillHash(cell: LooseCell, size: number, withDeadlines: boolean): void {
  const hash = emptied(cell, HASH);
  hash.reserve(size);
  for (let i = 0; i < size; i++) {
    hash.set(element(i), VALUE);
    if (withDeadlines) hash.setDeadline(text, YEAR_2100 + i);
  }
}

function fillStream(cell: LooseCell, size: number, isPending: boolean): void {
  const { stream } = emptied(cell, STREAM);
  const id = new StreamId();
  const items = [Slice.from('f'), VALUE];
  const group = stream.createGroup('g');
  const consumers = Array.from({ length: CONSUMERS }, (_, i) => group.createConsumer(`c${i}`, 0));
  for (let i = 1; i <= size; i++) {
    stream.append(id.set(i, 0), items, 0, items.length);
    group.advanceTo(id);
    if (isPending) group.pending.assign(id, consumers[Math.floor(i / 100) % CONSUMERS], i, 1);
  }
}

export const PENDING_ENTRIES: LargeValue = {
  name: 'pending entries',
  fill: (cell, size) => fillStream(cell, size, true),
  writes: (i) => [
    ['XACK', KEY, 'g', `${i + 1}-0`],
    ['XADD', KEY, '*', 'f', i],
    ['XREADGROUP', 'GROUP', 'g', `c${i % CONSUMERS}`, 'COUNT', 1, 'STREAMS', KEY, '>'],
  ],
};

export const LARGE_VALUES: LargeValue[] = [
  {
    name: 'string',
    fill(cell, size) {
      const random = new Random(1);
      cell.holdBytes(
        Encoding.RawString,
        Math.min(Math.round(size * STRING_BYTES_PER_ELEMENT), MAX_STRING_LENGTH),
      );
      cell.bytes.fill(0);
      for (let at = 0; at < cell.end; at += 16) cell.bytes[at] = random.below(256);
    },
    writes: (i) => [
      ['SETBIT', KEY, Math.floor(i * STRING_BYTES_PER_ELEMENT) * 8, 1],
      ['SETRANGE', KEY, i, 'some value'],
    ],
  },
  {
    name: 'hash',
    fill: (cell, size) => fillHash(cell, size, false),
    writes: (i) => [
      ['HDEL', KEY, `e:${i}`],
      ['HSET', KEY, `e:${i >> 1}`, i, `new:${i}`, i],
    ],
  },
  {
    name: 'hash with field deadlines',
    version: 14,
    fill: (cell, size) => fillHash(cell, size, true),
    writes: (i) => [
      ['HPEXPIREAT', KEY, YEAR_2100 - i, 'FIELDS', 1, `e:${i}`],
      ['HSET', KEY, `e:${i >> 1}`, i],
    ],
  },
  {
    name: 'set',
    fill(cell, size) {
      const set = emptied(cell, SET);
      set.reserve(size);
      for (let i = 0; i < size; i++) set.add(element(i));
    },
    writes: (i) => [
      ['SREM', KEY, `e:${i}`],
      ['SADD', KEY, `new:${i}`],
    ],
  },
  {
    name: 'sorted set',
    fill(cell, size) {
      const set = emptied(cell, SORTED_SET);
      set.reserve(size);
      for (let i = size - 1; i >= 0; i--) set.add(element(i), i);
    },
    writes: (i) => [
      ['ZREM', KEY, `e:${i}`],
      ['ZADD', KEY, i, `e:${i >> 1}`, i, `new:${i}`],
    ],
  },
  {
    name: 'list',
    fill(cell, size) {
      const list = emptied(cell, LIST);
      list.reserve(Number.POSITIVE_INFINITY, size);
      for (let i = 0; i < size; i++) list.add(element(i), true);
    },
    writes: (i) => [
      ['RPUSH', KEY, i],
      ['LSET', KEY, i, i],
      ['LPOP', KEY],
    ],
  },
  {
    name: 'stream',
    fill: (cell, size) => fillStream(cell, size, false),
    writes: (i) => [
      ['XDEL', KEY, `${i + 1}-0`],
      ['XADD', KEY, '*', 'f', i],
    ],
  },
  PENDING_ENTRIES,
];

/** Building the file here is much quicker than filling each server with commands. */
export function writeFileOf({ fill, version = 10 }: LargeValue, size: number, path: string): void {
  const value = new LooseCell(new Context());
  fill(value, size);
  const file = openSync(path, 'w');
  const writer = new RdbWriter((chunk) => writeFileSync(file, chunk), { version, compression: false });
  writer.key({ db: 0, key: KEY, value });
  writer.end();
  closeSync(file);
}
