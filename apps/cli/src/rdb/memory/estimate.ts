import { parseInt64, Slice } from '@russet/bytes';
import type { KeyRecord, StoredStream, StoredValue } from '@russet/rdb';

// A model of MEMORY USAGE in Redis 8.8 on 64 bits with jemalloc. The constants are fitted to its replies.

const OBJECT_HEADER = 16;
const POINTER = 8;
/** A string value is kept in one allocation with its key while both fit a cache line. */
const CACHE_LINE = 64;
const QUICKLIST = 48;
const QUICKLIST_NODE = 48;
const DICT = 96;
const DICT_ENTRY = 16;
const FIELD_DEADLINE = 18;
const SKIPLIST = 650;
const SKIPLIST_NODE = 42;
const STREAM = 130;
const STREAM_NODE = 110;
const CONSUMER_GROUP = 300;
const PENDING_ENTRY = 215;

const part = new Slice();

/** jemalloc's size classes: steps of 8 up to 64, of 16 up to 128, and then four to each doubling. */
function allocation(bytes: number): number {
  const step = bytes <= 64 ? 8 : Math.max(16, 2 ** (29 - Math.clz32(bytes - 1)));
  return Math.ceil(bytes / step) * step;
}

/** With its header and closing zero. */
function sdsBytes(length: number): number {
  return length + (length < 32 ? 2 : length < 256 ? 4 : length < 65536 ? 6 : 10);
}

export function estimateMemory({ key, expiresAt, value }: KeyRecord): number {
  const head = OBJECT_HEADER + (expiresAt === undefined ? 0 : POINTER) + 1 + sdsBytes(key.length);
  switch (value.typeName) {
    case 'string':
      return stringBytes(head, value);
    case 'list':
      return allocation(head) + listBytes(value);
    case 'hash':
    case 'set':
    case 'zset':
      return allocation(head) + (value.format === 'plain' ? tableBytes(value) : partBytes(value));
    case 'stream':
      return allocation(head) + streamBytes(value);
    case 'array':
    case 'module':
      return allocation(head) + value.body.length;
  }
}

function stringBytes(head: number, value: StoredValue): number {
  if (parseInt64(value.part(0, part)) !== undefined) return allocation(head);
  const embedded = head + value.length + 4;
  return embedded <= CACHE_LINE
    ? allocation(embedded)
    : allocation(head) + allocation(sdsBytes(value.length));
}

function listBytes(value: StoredValue): number {
  const { format, partCount } = value;
  if (format === 'plain') return QUICKLIST + partBytes(value) + 2 * partCount;
  return partBytes(value) + (partCount > 1 ? QUICKLIST + partCount * QUICKLIST_NODE : 0);
}

function streamBytes(value: StoredValue): number {
  const { groupCount, pendingCount } = value.stream as StoredStream;
  const groups = groupCount * CONSUMER_GROUP + pendingCount * PENDING_ENTRY;
  return STREAM + groups + partBytes(value) + value.partCount * STREAM_NODE;
}

function partBytes(value: StoredValue): number {
  let bytes = 0;
  for (let i = 0; i < value.partCount; i++) bytes += value.part(i, part).length;
  return bytes;
}

/** A hash table, with one allocation for each member, field and value, or skiplist node. */
function tableBytes(value: StoredValue): number {
  const { typeName, length, partCount } = value;
  const partsPerEntry = partCount > length ? 2 : 1;
  const extra = typeName === 'zset' ? SKIPLIST_NODE : value.hasDeadlines ? FIELD_DEADLINE : 0;
  const buckets = 2 ** Math.ceil(Math.log2(Math.max(4, length)));
  let bytes = DICT + (typeName === 'zset' ? SKIPLIST : 0) + buckets * POINTER + length * DICT_ENTRY;
  for (let i = 0; i < partCount; ) {
    let entry = extra;
    for (const end = i + partsPerEntry; i < end; i++) entry += sdsBytes(value.part(i, part).length);
    bytes += allocation(entry);
  }
  return bytes;
}
