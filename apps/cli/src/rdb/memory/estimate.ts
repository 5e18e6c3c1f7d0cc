import { parseInt64, Slice } from '@russet/bytes';
import { type KeyRecord, type Meter, Skimmer, type StoredStream, type StoredValue } from '@russet/rdb';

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
const ARRAY = 60;
/** An array is cut into slices of this many indexes. One lists a few elements, or has a slot for each index it spans. */
const SLICE_INDEXES = 4096;
const SLICE = 100;
const MOST_IN_SPARSE_SLICE = 10;
const SPARSE_ELEMENT = 10;
/** A share of the directory, for a slice that has no neighbour. */
const DISTANT_SLICE = 160;

/** For each value, and for each byte, string and number that its module wrote. */
type Weights = [value: number, byte: number, string: number, number: number];

/** Filters, sketches and series save their memory as it is, and so may a module that we do not know. */
const AS_SAVED: Weights = [32, 1, 16, 8];
const MODULES = new Map<string | undefined, Weights>([
  // A tree of values, saved as one string. This is only a rule of thumb.
  ['ReJSON-RL', [32, 3, 0, 8]],
  // It keeps room for all the centroids of its compression, which is here taken to be the default.
  ['TDIS-TYPE', [9840, 0, 0, 0]],
  ['vectorset', [2000, 1, 180, 8]],
]);

/** jemalloc's size classes: steps of 8 up to 64, of 16 up to 128, and then four to each doubling. */
function allocation(bytes: number): number {
  const step = bytes <= 64 ? 8 : Math.max(16, 1 << (29 - Math.clz32(bytes - 1)));
  return Math.ceil(bytes / step) * step;
}

/** With its header and closing zero. */
function sdsBytes(length: number): number {
  return length + (length < 32 ? 2 : length < 256 ? 4 : length < 65536 ? 6 : 10);
}

function powerOfTwoFrom(count: number): number {
  return 2 ** Math.ceil(Math.log2(count));
}

/** Estimates one key after another. A reader that is given its `skimmer` need never hold a large value. */
export class Estimator implements Meter {
  readonly skimmer = new Skimmer(this);
  private readonly text = new Slice();
  /** Whether the skimmer has told of the value that `estimate` is about to get. */
  private isMeasured = false;
  private kind: 'table' | 'array' | 'other' = 'other';
  private strings = 0;
  private stringBytes = 0;
  private numbers = 0;
  /** The entries of a table, or the slices and long strings of an array, so far. */
  private allocated = 0;
  private stringsPerEntry = 1;
  private entryOverhead = 0;
  private entryBytes = 0;
  private readonly slice = { first: 0, last: 0, count: 0 };

  estimate({ key, expiresAt, value }: KeyRecord): number {
    if (!this.isMeasured) this.skimmer.measure(value);
    this.isMeasured = false;
    const head = OBJECT_HEADER + (expiresAt === undefined ? 0 : POINTER) + 1 + sdsBytes(key.length);
    if (value.typeName !== 'string') return allocation(head) + this.valueBytes(value);
    const length = this.stringBytes;
    if (value.partCount > 0 && parseInt64(value.part(0, this.text)) !== undefined) return allocation(head);
    const embedded = head + length + 4;
    return embedded <= CACHE_LINE ? allocation(embedded) : allocation(head) + allocation(sdsBytes(length));
  }

  open({ typeName, format, hasDeadlines, templateFields }: StoredValue): void {
    const isTable = format === 'plain' && (typeName === 'hash' || typeName === 'set' || typeName === 'zset');
    this.isMeasured = true;
    this.kind = isTable ? 'table' : typeName === 'array' ? 'array' : 'other';
    this.strings = this.stringBytes = this.numbers = this.allocated = this.entryBytes = this.slice.count = 0;
    this.stringsPerEntry = typeName === 'hash' && !templateFields ? 2 : 1;
    this.entryOverhead = typeName === 'zset' ? SKIPLIST_NODE : hasDeadlines ? FIELD_DEADLINE : 0;
  }

  string(length: number): void {
    this.strings++;
    this.stringBytes += length;
    // A shorter one fits in its slot.
    if (this.kind === 'array' && length >= POINTER) this.allocated += allocation(length + 2);
    if (this.kind !== 'table') return;
    // One allocation holds each member, field and value, or skiplist node.
    this.entryBytes += sdsBytes(length);
    if (this.strings % this.stringsPerEntry !== 0) return;
    this.allocated += allocation(this.entryOverhead + this.entryBytes);
    this.entryBytes = 0;
  }

  number(): void {
    this.numbers++;
  }

  index(index: number): void {
    const { slice } = this;
    const distance = Math.floor(index / SLICE_INDEXES) - Math.floor(slice.last / SLICE_INDEXES);
    if (slice.count > 0 && distance > 0) {
      this.allocated += this.sliceBytes() + (distance > 1 ? DISTANT_SLICE : 0);
      slice.count = 0;
    }
    if (slice.count++ === 0) slice.first = index;
    slice.last = index;
  }

  private sliceBytes(): number {
    const { first, last, count } = this.slice;
    const isSparse = count <= MOST_IN_SPARSE_SLICE;
    return SLICE + (isSparse ? count * SPARSE_ELEMENT : POINTER * powerOfTwoFrom(last - first + 1));
  }

  private valueBytes({ typeName, format, stream, module }: StoredValue): number {
    const { strings, stringBytes } = this;
    switch (typeName) {
      case 'list':
        if (format === 'plain') return QUICKLIST + stringBytes + 2 * strings;
        return stringBytes + (strings > 1 ? QUICKLIST + strings * QUICKLIST_NODE : 0);
      case 'stream': {
        const { groupCount, pendingCount } = stream as StoredStream;
        const groups = groupCount * CONSUMER_GROUP + pendingCount * PENDING_ENTRY;
        return STREAM + groups + stringBytes + strings * STREAM_NODE;
      }
      case 'array':
        return ARRAY + this.allocated + this.sliceBytes();
      case 'module': {
        const [value, byte, string, number] = MODULES.get(module?.name) ?? AS_SAVED;
        return value + byte * stringBytes + string * strings + number * this.numbers;
      }
      default: {
        if (this.kind !== 'table') return stringBytes;
        const entries = strings / this.stringsPerEntry;
        const table = DICT + powerOfTwoFrom(Math.max(4, entries)) * POINTER + entries * DICT_ENTRY;
        return table + (typeName === 'zset' ? SKIPLIST : 0) + this.allocated;
      }
    }
  }
}
