import {
  allocating,
  LZF_MAX_EXPANSION,
  lzfDecompress,
  lzfPeek,
  NO_BYTES,
  readInt16,
  readInt32,
  Slice,
  writeDecimal,
} from '@russet/bytes/internals';
import { corrupt } from '../errors';
import { STRING_INT_8, STRING_LZF } from '../format';
import type { Input } from './input';
import { expansionSpace, KEPT_BYTES } from './lists';

const INT32_TEXT_LENGTH = 11;

export enum StringForm {
  Plain,
  Integer,
  Compressed,
}

/** What a str says before its bytes. */
export class StringHead {
  form = StringForm.Plain;
  /** The most that its bytes decode to; 0 if they are plain. */
  expandedLength = 0;

  /** Returns the number of bytes that follow. */
  read(input: Input): number {
    const first = input.byte();
    if (first >= STRING_INT_8) return this.readEncoded(input, first);
    this.form = StringForm.Plain;
    this.expandedLength = 0;
    return input.lengthFrom(first);
  }

  private readEncoded(input: Input, first: number): number {
    if (first < STRING_LZF) {
      this.form = StringForm.Integer;
      this.expandedLength = INT32_TEXT_LENGTH;
      return 1 << (first - STRING_INT_8);
    }
    if (first > STRING_LZF) corrupt(`unknown string encoding ${first}`);
    const length = input.length();
    this.form = StringForm.Compressed;
    this.expandedLength = input.length();
    const least = Math.min(length, 1);
    if (this.expandedLength < least || this.expandedLength > length * LZF_MAX_EXPANSION)
      corrupt('LZF data states an impossible length');
    return length;
  }
}

// A row is | start | end | form | expanded length |.
const COLUMNS = 4;

const head = new StringHead();
const source = new Slice();

/**
 * The strings of one record, or of one piece of it. `add` only notes where each lies, so that finding a record
 * incomplete costs little; `expand` then decodes the integers and the LZF data. Plain strings are never copied.
 */
export class StringTable {
  count = 0;
  private rows = new Uint32Array(COLUMNS);
  private input = NO_BYTES;
  private expanded = NO_BYTES;
  private expandedLength = 0;
  /** In place of the rows, the strings of one element that did not arrive together. */
  private gathered: Slice[] | undefined = undefined;

  clear(): void {
    if (this.count > KEPT_BYTES / 16) this.rows = new Uint32Array(COLUMNS);
    if (this.expandedLength > KEPT_BYTES) this.expanded = NO_BYTES;
    this.count = 0;
    this.expandedLength = 0;
    this.gathered = undefined;
  }

  add(input: Input): void {
    const start = input.take(head.read(input));
    const row = this.count * COLUMNS;
    if (row === this.rows.length) this.growRows();
    const { rows } = this;
    rows[row] = start;
    rows[row + 1] = input.at;
    rows[row + 2] = head.form;
    rows[row + 3] = head.expandedLength;
    this.expandedLength += head.expandedLength;
    this.count++;
  }

  /** Adds a decoded string, to a table that has only such. */
  addGathered(text: Slice): void {
    this.gathered ??= [];
    this.count = this.gathered.push(text);
  }

  expand(input: Input): void {
    const { rows, expandedLength } = this;
    const { bytes } = input;
    this.input = bytes;
    if (expandedLength === 0) return;
    if (expandedLength > this.expanded.length) {
      this.expanded = expansionSpace(expandedLength, Math.min(expandedLength * 2, KEPT_BYTES));
    }
    for (let row = 0, out = 0; row < this.count * COLUMNS; row += COLUMNS) {
      if (rows[row + 2] === StringForm.Plain) continue;
      const stored = source.point(bytes, rows[row], rows[row + 1]);
      rows[row] = out;
      if (rows[row + 2] === StringForm.Integer) {
        out = writeDecimal(this.expanded, out, integerIn(stored));
      } else {
        lzfDecompress(stored, this.expanded, out, rows[row + 3]);
        out += rows[row + 3];
      }
      rows[row + 1] = out;
    }
    source.bytes = NO_BYTES;
  }

  /** As `expand`, but a lone compressed string may stay where `lzfPeek` leaves it, and then counts as plain. */
  expandBriefly(input: Input): void {
    const { rows } = this;
    const isLone = this.count === 1 && this.isCompressed(0);
    if (isLone && lzfPeek(source.point(input.bytes, rows[0], rows[1]), rows[3])) {
      this.input = source.bytes;
      rows[0] = source.start;
      rows[1] = source.end;
      rows[2] = StringForm.Plain;
    } else {
      this.expand(input);
    }
  }

  at(index: number, into: Slice): Slice {
    const { rows, gathered } = this;
    if (gathered !== undefined)
      return into.point(gathered[index].bytes, gathered[index].start, gathered[index].end);
    const row = index * COLUMNS;
    return into.point(
      rows[row + 2] === StringForm.Plain ? this.input : this.expanded,
      rows[row],
      rows[row + 1],
    );
  }

  /** Of an expanded table with no gathered strings. */
  get longest(): number {
    const { rows } = this;
    let longest = 0;
    for (let row = 0; row < this.count * COLUMNS; row += COLUMNS)
      longest = Math.max(longest, rows[row + 1] - rows[row]);
    return longest;
  }

  isCompressed(index: number): boolean {
    return this.rows[index * COLUMNS + 2] === StringForm.Compressed;
  }

  /** Empties the table and reads one string at once. */
  readOne(input: Input, into: Slice): Slice {
    this.clear();
    this.add(input);
    this.expand(input);
    return this.at(0, into);
  }

  /** Becomes a copy of an expanded table, given a copy of its input from `offset` on. */
  copyFrom(table: StringTable, input: Uint8Array, offset: number): void {
    const rows = table.rows.slice(0, table.count * COLUMNS);
    for (let row = 0; row < rows.length; row += COLUMNS) {
      if (rows[row + 2] !== StringForm.Plain) continue;
      rows[row] -= offset;
      rows[row + 1] -= offset;
    }
    this.count = table.count;
    this.rows = rows;
    this.input = input;
    if (table.expandedLength > 0) this.expanded = table.expanded.slice(0, table.expandedLength);
  }

  private growRows(): void {
    const rows = allocating(() => new Uint32Array(this.rows.length * 2));
    rows.set(this.rows);
    this.rows = rows;
  }
}

export function integerIn({ bytes, start, length }: Slice): number {
  if (length === 1) return (bytes[start] << 24) >> 24;
  return length === 2 ? readInt16(bytes, start) : readInt32(bytes, start);
}

/** The next string, which is in place if it is plain, and so valid only until the input is next fed. */
export function peekString(input: Input): Slice {
  const stored = new Slice(input.bytes, input.take(head.read(input)), input.at);
  switch (head.form) {
    case StringForm.Plain:
      return stored;
    case StringForm.Integer:
      return Slice.from(String(integerIn(stored)));
    case StringForm.Compressed: {
      const text = new Slice(expansionSpace(head.expandedLength, 0));
      lzfDecompress(stored, text.bytes, 0, text.length);
      return text;
    }
  }
}

/** A copy of the next string, for the rare records. */
export function readString(input: Input): Slice {
  return peekString(input).clone();
}

/** A len, and then that many items. The list grows only as they arrive. */
export function readList<Item>(input: Input, readItem: (input: Input) => Item): Item[] {
  const items: Item[] = [];
  for (let left = input.length(); left > 0; left--) items.push(readItem(input));
  return items;
}
