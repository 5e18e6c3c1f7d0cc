import { Slice } from '@russet/bytes';
import type { KeyRecord, StoredTypeName } from '@russet/rdb';
import { encodingName } from '../../common/encoding-name';
import { displayName } from '../../common/text';
import { Estimator } from './estimate';

/** The length of the others counts bytes. */
const HAS_ELEMENTS: Record<StoredTypeName, boolean> = {
  list: true,
  set: true,
  zset: true,
  hash: true,
  stream: true,
  array: true,
  string: false,
  module: false,
};

export interface TallyOptions {
  /** Rows in the tables of prefixes and of keys. */
  top: number;
  /** Any of these characters ends a segment of a key. */
  separators: string;
  /** Segments in a prefix. */
  depth: number;
}

/** The totals of a group of keys, or of one. */
export class Row {
  keys = 0;
  /** A string counts as one. */
  elements = 0;
  fileBytes = 0;
  memoryBytes = 0;

  constructor(
    readonly name: string,
    /** Given for a single key. */
    readonly details?: { db: number; type: string; encoding: string },
  ) {}

  add({ keys, elements, fileBytes, memoryBytes }: Row): this {
    this.keys += keys;
    this.elements += elements;
    this.fileBytes += fileBytes;
    this.memoryBytes += memoryBytes;
    return this;
  }
}

export interface Section {
  id: 'database' | 'type' | 'encoding' | 'prefix' | 'key';
  title: string;
  rows: Row[];
}

export interface Report {
  file: string;
  /** The flags that chose the keys, if the report is not of all. */
  subset: string | undefined;
  total: Row;
  sections: Section[];
  notes: string[];
}

/** Past this many prefixes, the smaller half is merged into one row, so that memory stays bounded. */
const MAX_PREFIXES = 20_000;
const MAX_PREFIX_BYTES = 200;

const MEASURES = [
  "Memory is an estimate of MEMORY USAGE in 64-bit Redis 8.8, with the encodings that the file shows. It leaves out fragmentation, the table of keys, client buffers and list compression. For JSON and other modules' values it is rougher.",
  'In file is exact: the bytes of each key with its value and expiry, after compression.',
];

function largestFirst(rows: Iterable<Row>): Row[] {
  return [...rows].sort((a, b) => b.memoryBytes - a.memoryBytes);
}

function rowOf<Name extends string | number>(rows: Map<Name, Row>, name: Name): Row {
  let row = rows.get(name);
  if (!row) {
    row = new Row(String(name));
    rows.set(name, row);
  }
  return row;
}

function sum(name: string, rows: Iterable<Row>): Row {
  return [...rows].reduce((total, row) => total.add(row), new Row(name));
}

/** Adds up keys by database, type, encoding and prefix, and keeps the biggest. */
export class Tally {
  private readonly databases = new Map<number, Row>();
  /** By type, then by encoding. */
  private readonly encodings = new Map<string, Map<string, Row>>();
  /** By their bytes, one to a character. */
  private readonly prefixes = new Map<string, Row>();
  private readonly forgottenPrefixes = new Row('');
  private readonly isSeparator = new Uint8Array(256);
  private readonly estimator = new Estimator();
  private readonly current = new Row('');
  private readonly prefix = new Slice();
  private biggest: Row[] = [];
  /** A key no bigger than this cannot be among the biggest. */
  private threshold = 0;

  constructor(private readonly options: TallyOptions) {
    for (const byte of Buffer.from(options.separators)) this.isSeparator[byte] = 1;
  }

  add(record: KeyRecord): void {
    const { current } = this;
    const { db, key, value } = record;
    const type = value.typeName;
    const encoding = encodingName(value);
    current.keys = 1;
    current.elements = HAS_ELEMENTS[type] ? value.length : 1;
    current.fileBytes = record.size;
    current.memoryBytes = this.estimator.estimate(record);

    const ofType = this.encodings.get(type) ?? new Map<string, Row>();
    if (ofType.size === 0) this.encodings.set(type, ofType);
    rowOf(ofType, encoding).add(current);
    rowOf(this.databases, db).add(current);
    rowOf(this.prefixes, this.prefixOf(key)).add(current);
    if (this.prefixes.size > MAX_PREFIXES) this.forgetSmallPrefixes();
    if (current.memoryBytes > this.threshold) {
      this.keepIfBig(new Row(displayName(key.view()), { db, type, encoding }).add(current));
    }
  }

  report(file: string, subset?: string): Report {
    const types = [...this.encodings];
    const encodings = types.flatMap(([type, rows]) =>
      [...rows.values()].map((row) => sum(`${type} (${row.name})`, [row])),
    );
    const sections: Section[] = [
      { id: 'database', title: 'By database', rows: largestFirst(this.databases.values()) },
      {
        id: 'type',
        title: 'By type',
        rows: largestFirst(types.map(([type, rows]) => sum(type, rows.values()))),
      },
      { id: 'encoding', title: 'By encoding', rows: largestFirst(encodings) },
      { id: 'prefix', title: 'By prefix', rows: this.prefixRows() },
      { id: 'key', title: 'Biggest keys', rows: largestFirst(this.biggest).slice(0, this.options.top) },
    ];
    const overflow =
      'There were too many prefixes to follow, so part of a listed prefix may be counted under (others).';
    const notes = this.forgottenPrefixes.keys > 0 ? [...MEASURES, overflow] : MEASURES;
    return { file, subset, total: sum('', this.databases.values()), sections, notes };
  }

  /** Up to and including the last of the first `depth` separators. */
  private prefixOf({ bytes, start, end }: Slice): string {
    let prefixEnd = start;
    const limit = Math.min(end, start + MAX_PREFIX_BYTES);
    for (let at = start, left = this.options.depth; at < limit && left > 0; at++) {
      if (this.isSeparator[bytes[at]] === 0) continue;
      prefixEnd = at + 1;
      left--;
    }
    return this.prefix.point(bytes, start, prefixEnd).latin1();
  }

  private forgetSmallPrefixes(): void {
    for (const row of largestFirst(this.prefixes.values()).slice(MAX_PREFIXES / 2)) {
      this.forgottenPrefixes.add(row);
      this.prefixes.delete(row.name);
    }
  }

  private prefixRows(): Row[] {
    const { top } = this.options;
    const all = largestFirst(this.prefixes.values());
    const label = (prefix: string) =>
      prefix ? `${displayName(Buffer.from(prefix, 'latin1'))}*` : '(no prefix)';
    const rows = all.slice(0, top).map((row) => sum(label(row.name), [row]));
    const others = sum('(others)', [...all.slice(top), this.forgottenPrefixes]);
    return others.keys > 0 ? [...rows, others] : rows;
  }

  private keepIfBig(row: Row): void {
    const { top } = this.options;
    if (this.biggest.push(row) < 2 * top) return;
    this.biggest = largestFirst(this.biggest).slice(0, top);
    this.threshold = this.biggest[top - 1].memoryBytes;
  }
}
