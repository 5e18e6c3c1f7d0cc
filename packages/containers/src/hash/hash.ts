import {
  type BytesLike,
  checkListpack,
  describeListpack,
  invariant,
  type ListpackDescription,
  ListpackReader,
  listpackCount,
  listpackDelete,
  listpackFirst,
  listpackSkip,
  MAX_STRING_LENGTH,
  Slice,
} from '@russet/bytes/internals';
import {
  type Cell,
  cellOf,
  Encoding,
  encodingNameOf,
  holdEmptyListpack,
  type ValueSource,
  type ValueType,
} from '../cell';
import { type DictDescription, describeDict, EntryTable, readValue } from '../dict';
import type { ReadonlyHash } from '../views';
import { HashCursor } from './cursor';
import { MAX_FIELD_DEADLINE, NO_DEADLINE } from './deadline-queue';
import { FieldTable } from './field-table';
import {
  addDeadlineColumn,
  countPackedDueBefore,
  findPacked,
  packedDeadline,
  putPacked,
  setPackedDeadline,
  strideOf,
} from './packed';

export type HashDescription = { size: number } & (
  | { encoding: 'listpack' | 'listpackex'; listpack: ListpackDescription }
  | { encoding: 'hashtable'; dict: DictDescription; earliestDeadline: number | null }
);

export const HASH: ValueType<Hash, ReadonlyHash> = {
  name: 'hash',
  initialise: (cell) => holdEmptyListpack(cell, Encoding.HashListpack),
  wrap: (cell) => new Hash(cell),
};

/**
 * Fields and their values: a listpack while small, then a dict. A field may have a deadline, in Unix
 * milliseconds. The hash has no clock, so a field stays until it is deleted or `expire` is called.
 */
export class Hash implements Iterable<[field: Uint8Array, value: Uint8Array]> {
  readonly cell: Cell;
  /** For walks, scans and random picks that copy nothing. */
  readonly cursor: HashCursor;
  private readonly reader = new ListpackReader();
  private readonly found = new Slice();

  /** An empty hash, or the one that a cell holds. */
  constructor(source?: ValueSource) {
    this.cell = cellOf(HASH, source);
    this.cursor = new HashCursor(this.cell);
  }

  get size(): number {
    return this.cursor.size;
  }

  get encoding(): string {
    return encodingNameOf(this.cell.encoding);
  }

  /** `NO_DEADLINE` if no field has one. O(1). */
  get earliestDeadline(): number {
    const { cell, fields } = this;
    if (cell.encoding === Encoding.HashListpack) return NO_DEADLINE;
    return fields?.earliestDeadline ?? packedDeadline(cell, listpackFirst(cell.bytes, cell.start));
  }

  private get fields(): FieldTable | undefined {
    return this.cell.object as FieldTable | undefined;
  }

  /** A field's value in place: valid until the next `read` or change, and not to be passed to `set`. */
  read(field: Slice): Slice | undefined {
    const { cell, fields } = this;
    if (fields !== undefined) {
      const entry = fields.table.find(field);
      return entry === 0 ? undefined : readValue(fields.table.heap, entry, this.found);
    }
    const position = findPacked(cell, field);
    if (position < 0) return undefined;
    return this.reader.read(cell.bytes, cell.start, listpackSkip(cell.bytes, cell.start, position, 1));
  }

  /** A copy of a field's value. */
  get(field: BytesLike): Uint8Array | undefined {
    return this.read(Slice.from(field))?.toBytes();
  }

  has(field: BytesLike): boolean {
    return this.read(Slice.from(field)) !== undefined;
  }

  /** Returns whether the field is new. */
  set(field: BytesLike, value: BytesLike, keepDeadline = false): boolean {
    const name = Slice.from(field);
    const text = Slice.from(value);
    if (this.fields === undefined && this.canPack(name, text)) {
      const isNew = putPacked(this.cell, name, text, keepDeadline);
      this.reserve(this.size);
      return isNew;
    }
    const fields = this.fields ?? this.convertToTable(this.size + 1);
    const sizeBefore = fields.table.size;
    const entry = fields.put(name, text);
    if (!keepDeadline) fields.setDeadline(entry, NO_DEADLINE);
    return fields.table.size > sizeBefore;
  }

  delete(field: BytesLike): boolean {
    const { cell, fields } = this;
    if (fields !== undefined) {
      const entry = fields.table.find(Slice.from(field));
      if (entry !== 0) fields.remove(entry);
      return entry !== 0;
    }
    const position = findPacked(cell, Slice.from(field));
    if (position >= 0) listpackDelete(cell, position, strideOf(cell));
    return position >= 0;
  }

  /** Becomes a table now if `count` fields, or a string of `longest` bytes, would not fit a listpack. */
  reserve(count: number, longest = 0): void {
    if (this.fields !== undefined) return;
    const { hashMaxListpackEntries, hashMaxListpackValue } = this.cell.context.limits;
    if (count > hashMaxListpackEntries || longest > hashMaxListpackValue) this.convertToTable(count);
  }

  /** `NO_DEADLINE` if the field has none, and undefined if there is no such field. */
  deadlineOf(field: BytesLike): number | undefined {
    const { cell, fields } = this;
    if (fields !== undefined) {
      const entry = fields.table.find(Slice.from(field));
      return entry === 0 ? undefined : fields.deadlineOf(entry);
    }
    const position = findPacked(cell, Slice.from(field));
    return position < 0 ? undefined : packedDeadline(cell, position);
  }

  /** `NO_DEADLINE` takes a deadline away. Returns whether the field exists. */
  setDeadline(field: BytesLike, deadline: number): boolean {
    if (deadline !== NO_DEADLINE) {
      if (!Number.isInteger(deadline) || deadline < 1 || deadline > MAX_FIELD_DEADLINE) {
        throw new RangeError(`a deadline is a whole number of milliseconds from 1 to ${MAX_FIELD_DEADLINE}`);
      }
      this.allowDeadlines();
    }
    const { cell, fields } = this;
    if (fields !== undefined) {
      const entry = fields.table.find(Slice.from(field));
      if (entry === 0) return false;
      const wasKept = fields.table.isKept;
      fields.setDeadline(entry, deadline);
      if (fields.table.isKept !== wasKept) cell.holdObject(Encoding.HashTable, fields);
      return true;
    }
    const position = findPacked(cell, Slice.from(field));
    if (position >= 0) setPackedDeadline(cell, position, deadline);
    return position >= 0;
  }

  /** Turns a listpack into a listpackex, for good. */
  allowDeadlines(): void {
    if (this.cell.encoding === Encoding.HashListpack) addDeadlineColumn(this.cell);
  }

  countDueBefore(time: number): number {
    if (this.earliestDeadline >= time) return 0;
    return this.fields?.countDueBefore(time) ?? countPackedDueBefore(this.cell, time);
  }

  /** Deletes up to `limit` fields whose deadline is before `time`, soonest first, and returns their names. */
  expire(time: number, limit = Number.POSITIVE_INFINITY): Uint8Array[] {
    const expired: Uint8Array[] = [];
    while (expired.length < limit && this.earliestDeadline < time) {
      const field = this.cursor.earliest().field.clone();
      this.delete(field);
      expired.push(field.bytes);
    }
    return expired;
  }

  /** Copies of the pairs as they were when the iteration began. */
  [Symbol.iterator](): Iterator<[field: Uint8Array, value: Uint8Array]> {
    const pairs: [Uint8Array, Uint8Array][] = [];
    for (const at = this.cursor.rewind(); at.next(); ) pairs.push([at.field.toBytes(), at.value.toBytes()]);
    return pairs.values();
  }

  /** The layout as plain data: `count` fields of a listpack, or buckets of a table, starting at `from`. */
  describe(from = 0, count = 64): HashDescription {
    const { cell, fields, size, earliestDeadline } = this;
    if (fields !== undefined) {
      return {
        encoding: 'hashtable',
        size,
        dict: describeDict(fields.table, from, count),
        earliestDeadline: earliestDeadline === NO_DEADLINE ? null : earliestDeadline,
      };
    }
    const stride = strideOf(cell);
    const listpack = describeListpack(cell.bytes, cell.start, (from + count) * stride);
    listpack.elements.splice(0, from * stride);
    return { encoding: stride === 2 ? 'listpack' : 'listpackex', size, listpack };
  }

  check(): void {
    const { cell, fields, size } = this;
    if (fields !== undefined) {
      fields.check();
      return;
    }
    checkListpack(cell);
    invariant(listpackCount(cell.bytes, cell.start) === size * strideOf(cell), 'every field is complete');
    const names = new Set<string>();
    for (let at = this.cursor.rewind(), previous = 1; at.next(); previous = at.deadline) {
      invariant(at.deadline >= previous, 'fields are in the order of their deadlines');
      names.add(at.field.latin1());
    }
    invariant(names.size === size, 'no field comes twice');
  }

  private canPack(field: Slice, value: Slice): boolean {
    const { context, start, end } = this.cell;
    return (
      Math.max(field.length, value.length) <= context.limits.hashMaxListpackValue &&
      end - start + field.length + value.length < MAX_STRING_LENGTH
    );
  }

  private convertToTable(expectedSize: number): FieldTable {
    const fields = new FieldTable(new EntryTable(this.cell.context, Math.max(expectedSize, this.size)));
    for (const at = this.cursor.rewind(); at.next(); ) {
      fields.setDeadline(fields.put(at.field, at.value), at.deadline);
    }
    this.cell.holdObject(Encoding.HashTable, fields);
    return fields;
  }
}
