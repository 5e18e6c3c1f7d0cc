import {
  allocating,
  LZF_MAX_EXPANSION,
  lzfDecompress,
  NO_BYTES,
  readInt16,
  readInt32,
  Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { corrupt, unsupported } from '../errors';
import { STRING_INT_8, STRING_LZF } from '../format';
import type { Input } from './input';

/** The most that one record may take, in the file or expanded. */
export const MAX_RECORD_BYTES = 2 ** 32 - 1;
/** Scratch space above this is let go once its record has passed. */
export const KEPT_BYTES = 1 << 20;

const INT32_TEXT_LENGTH = 11;

// A row is | start | end | form | expanded length |.
const COLUMNS = 4;
const PLAIN = 0;
const INTEGER = 1;
const COMPRESSED = 2;

const source = new Slice();

/**
 * The strings of one record. `add` only notes where each lies, so that finding a record incomplete costs
 * little; `expand` then decodes the integers and the LZF data. Plain strings are never copied.
 */
export class StringTable {
  count = 0;
  private rows = new Uint32Array(COLUMNS);
  private input = NO_BYTES;
  private expanded = NO_BYTES;
  private expandedLength = 0;

  clear(): void {
    if (this.count > KEPT_BYTES / 16) this.rows = new Uint32Array(COLUMNS);
    if (this.expandedLength > KEPT_BYTES) this.expanded = NO_BYTES;
    this.count = 0;
    this.expandedLength = 0;
  }

  add(input: Input): void {
    const head = input.byte();
    let form = PLAIN;
    let expandedLength = 0;
    let length: number;
    if (head < STRING_INT_8) {
      length = input.lengthFrom(head);
    } else if (head < STRING_LZF) {
      form = INTEGER;
      length = 1 << (head - STRING_INT_8);
      expandedLength = INT32_TEXT_LENGTH;
    } else {
      if (head > STRING_LZF) corrupt(`unknown string encoding ${head}`);
      form = COMPRESSED;
      length = input.length();
      expandedLength = input.length();
      if (expandedLength > length * LZF_MAX_EXPANSION) corrupt('LZF data states an impossible length');
    }
    const row = this.count * COLUMNS;
    if (row === this.rows.length) this.growRows();
    const { rows } = this;
    rows[row] = input.take(length);
    rows[row + 1] = input.at;
    rows[row + 2] = form;
    rows[row + 3] = expandedLength;
    this.expandedLength += expandedLength;
    this.count++;
  }

  expand(input: Input): void {
    const { rows, expandedLength } = this;
    const { bytes } = input;
    this.input = bytes;
    if (expandedLength === 0) return;
    if (expandedLength > this.expanded.length) this.growExpanded();
    for (let row = 0, out = 0; row < this.count * COLUMNS; row += COLUMNS) {
      if (rows[row + 2] === PLAIN) continue;
      const stored = source.point(bytes, rows[row], rows[row + 1]);
      rows[row] = out;
      if (rows[row + 2] === INTEGER) {
        out = writeDecimal(this.expanded, out, integerIn(stored));
      } else {
        lzfDecompress(stored, this.expanded, out, rows[row + 3]);
        out += rows[row + 3];
      }
      rows[row + 1] = out;
    }
    source.bytes = NO_BYTES;
  }

  at(index: number, into: Slice): Slice {
    const { rows } = this;
    const row = index * COLUMNS;
    return into.point(rows[row + 2] === PLAIN ? this.input : this.expanded, rows[row], rows[row + 1]);
  }

  isCompressed(index: number): boolean {
    return this.rows[index * COLUMNS + 2] === COMPRESSED;
  }

  /** Empties the table and reads one string at once. */
  readOne(input: Input, into: Slice): Slice {
    this.clear();
    this.add(input);
    this.expand(input);
    return this.at(0, into);
  }

  private growRows(): void {
    const rows = allocating(() => new Uint32Array(this.rows.length * 2));
    rows.set(this.rows);
    this.rows = rows;
  }

  private growExpanded(): void {
    const length = this.expandedLength;
    if (length > MAX_RECORD_BYTES) unsupported('the value expands to over 4 GB');
    this.expanded = allocating(() => new Uint8Array(Math.max(length, Math.min(length * 2, KEPT_BYTES))));
  }
}

function integerIn({ bytes, start, length }: Slice): number {
  if (length === 1) return (bytes[start] << 24) >> 24;
  return length === 2 ? readInt16(bytes, start) : readInt32(bytes, start);
}

/** A copy of the next string, for the rare records. */
export function readString(input: Input): Slice {
  return new StringTable().readOne(input, new Slice()).clone();
}

/** A len, and then that many items. The list grows only as they arrive. */
export function readList<Item>(input: Input, readItem: (input: Input) => Item): Item[] {
  const items: Item[] = [];
  for (let left = input.length(); left > 0; left--) items.push(readItem(input));
  return items;
}
