import {
  type BytesLike,
  checkListpack,
  decimalLength,
  describeIntset,
  describeListpack,
  INTSET_HEADER_SIZE,
  type Int64,
  type IntsetDescription,
  intsetAdd,
  intsetDelete,
  intsetFind,
  intsetGet,
  intsetInit,
  invariant,
  LISTPACK_HEADER_SIZE,
  type ListpackDescription,
  listpackAppend,
  listpackDelete,
  listpackFind,
  MAX_STRING_LENGTH,
  parseInt64,
  Slice,
  validateIntset,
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
import { type DictDescription, describeDict, EntryTable, KEYS_ONLY } from '../dict';
import type { ReadonlyMemberSet } from '../views';
import { SetCursor } from './cursor';

export type SetDescription = { size: number } & (
  | { encoding: 'intset'; intset: IntsetDescription }
  | { encoding: 'listpack'; listpack: ListpackDescription }
  | { encoding: 'hashtable'; dict: DictDescription }
);

export const SET: ValueType<MemberSet, ReadonlyMemberSet> = {
  name: 'set',
  initialise(cell) {
    cell.holdBytes(Encoding.SetIntset, INTSET_HEADER_SIZE);
    intsetInit(cell);
  },
  wrap: (cell) => new MemberSet(cell),
};

/** Distinct byte strings: an intset while all are integers, or a listpack, while small; then a dict. */
export class MemberSet implements Iterable<Uint8Array> {
  readonly cell: Cell;
  /** For walks, scans and random picks that copy nothing. */
  readonly cursor: SetCursor;

  /** An empty set, or the one that a cell holds. */
  constructor(source?: ValueSource) {
    this.cell = cellOf(SET, source);
    this.cursor = new SetCursor(this.cell);
  }

  get size(): number {
    return this.cursor.size;
  }

  get encoding(): string {
    return encodingNameOf(this.cell.encoding);
  }

  has(member: BytesLike): boolean {
    const text = Slice.from(member);
    const { cell } = this;
    const { table } = this.cursor;
    if (table !== undefined) return table.find(text) !== 0;
    if (cell.encoding === Encoding.SetListpack) return this.findPacked(text) >= 0;
    const integer = parseInt64(text);
    return integer !== undefined && intsetFind(cell.bytes, cell.start, integer) >= 0;
  }

  /** Returns whether the member is new. */
  add(member: BytesLike): boolean {
    const text = Slice.from(member);
    const { cell } = this;
    const { table } = this.cursor;
    if (table !== undefined) {
      const hash = table.hash(text);
      if (table.find(text, hash) !== 0) return false;
      const entry = table.insertBare(text, 0, hash);
      table.image?.added(entry);
      return true;
    }
    if (cell.encoding === Encoding.SetIntset) {
      const integer = parseInt64(text);
      if (integer !== undefined) return this.addInteger(integer);
    } else if (this.findPacked(text) >= 0) {
      return false;
    }
    if (this.canPack(text)) {
      if (cell.encoding === Encoding.SetIntset) this.repack(Encoding.SetListpack);
      listpackAppend(cell, text);
    } else {
      this.convertToTable(this.size + 1).insertBare(text);
    }
    return true;
  }

  /** `member` may be the cursor's own. */
  delete(member: BytesLike): boolean {
    const text = Slice.from(member);
    const { cell } = this;
    const { table } = this.cursor;
    if (table !== undefined) {
      const entry = table.find(text);
      if (entry === 0) return false;
      table.image?.preserve(entry);
      table.remove(entry);
      return true;
    }
    if (cell.encoding === Encoding.SetIntset) {
      const integer = parseInt64(text);
      return integer !== undefined && intsetDelete(cell, integer);
    }
    const position = this.findPacked(text);
    if (position >= 0) listpackDelete(cell, position, 1);
    return position >= 0;
  }

  /** A copy of any member, each as likely as another. */
  randomMember(): Uint8Array | undefined {
    return this.size === 0 ? undefined : this.cursor.random().member.toBytes();
  }

  /**
   * Becomes a table now if `count` members would be too many for the present encoding. An empty set
   * that is told the first of them chooses between intset and listpack by it.
   */
  reserve(count: number, first?: Slice): void {
    const { cell } = this;
    if (cell.object !== undefined) return;
    const { setMaxIntsetEntries, setMaxListpackEntries } = cell.context.limits;
    if (first !== undefined && this.size === 0) {
      if (count > setMaxIntsetEntries || parseInt64(first) === undefined)
        holdEmptyListpack(this.cell, Encoding.SetListpack);
    }
    const limit = cell.encoding === Encoding.SetIntset ? setMaxIntsetEntries : setMaxListpackEntries;
    if (count > limit) this.convertToTable(count);
  }

  /** Builds the set afresh from an empty intset or listpack, which it may outgrow again. */
  repack(encoding: Encoding.SetIntset | Encoding.SetListpack): void {
    const { object } = this.cell;
    const members = [...this];
    if (encoding === Encoding.SetIntset) SET.initialise(this.cell);
    else holdEmptyListpack(this.cell, Encoding.SetListpack);
    object?.release(Number.POSITIVE_INFINITY);
    for (const member of members) this.add(member);
  }

  /** Copies of the members as they were when the iteration began. */
  [Symbol.iterator](): Iterator<Uint8Array> {
    const members: Uint8Array[] = [];
    for (const at = this.cursor.rewind(); at.next(); ) members.push(at.member.toBytes());
    return members.values();
  }

  /** The layout as plain data: `count` members, or buckets of a table, starting at `from`. */
  describe(from = 0, count = 64): SetDescription {
    const { cell, size } = this;
    const { table } = this.cursor;
    if (table !== undefined) return { encoding: 'hashtable', size, dict: describeDict(table, from, count) };
    if (cell.encoding === Encoding.SetIntset) {
      const intset = describeIntset(cell.bytes, cell.start, from + count);
      intset.values.splice(0, from);
      return { encoding: 'intset', size, intset };
    }
    const listpack = describeListpack(cell.bytes, cell.start, from + count);
    listpack.elements.splice(0, from);
    return { encoding: 'listpack', size, listpack };
  }

  check(): void {
    const { cell } = this;
    if (cell.object !== undefined) {
      cell.object.check();
    } else if (cell.encoding === Encoding.SetIntset) {
      validateIntset(cell.bytes.subarray(cell.start, cell.end));
    } else {
      checkListpack(cell);
      invariant(new Set(Array.from(this, String)).size === this.size, 'no member comes twice');
    }
  }

  private findPacked(member: Slice): number {
    return listpackFind(this.cell.bytes, this.cell.start, LISTPACK_HEADER_SIZE, member, 1);
  }

  private addInteger(integer: Int64): boolean {
    if (!intsetAdd(this.cell, integer)) return false;
    this.reserve(this.size);
    return true;
  }

  /** Whether these members and one more fit a listpack. */
  private canPack(member: Slice): boolean {
    const { size } = this;
    const { bytes, start, end, encoding, context } = this.cell;
    let longest = member.length;
    if (encoding === Encoding.SetIntset && size > 0) {
      const lowest = decimalLength(intsetGet(bytes, start, 0));
      longest = Math.max(longest, lowest, decimalLength(intsetGet(bytes, start, size - 1)));
    }
    return (
      size < context.limits.setMaxListpackEntries &&
      longest <= context.limits.setMaxListpackValue &&
      end - start + member.length < MAX_STRING_LENGTH
    );
  }

  private convertToTable(expectedSize: number): EntryTable {
    const table = new EntryTable(this.cell.context, Math.max(expectedSize, this.size), KEYS_ONLY);
    for (const at = this.cursor.rewind(); at.next(); ) table.insertBare(at.member);
    this.cell.holdObject(Encoding.SetTable, table);
    return table;
  }
}
