import {
  checkListpack,
  describeListpack,
  LISTPACK_HEADER_SIZE,
  listpackAppend,
  listpackCount,
  listpackDelete,
  listpackInsert,
  listpackReplace,
  listpackSeek,
  listpackSkip,
  Slice,
} from '@russet/bytes/internals';
import { type Cell, cellOf, Encoding, holdEmptyListpack, type ValueSource, type ValueType } from '../cell';
import type { ReadonlyList } from '../views';
import { ListCursor } from './cursor';
import type { ListDescription } from './describe';
import { fitsFill, fitsShareOfFill } from './fill';
import { firstMatch, removeFromListpack } from './matches';
import { Quicklist } from './quicklist';
import { Sequence } from './sequence';

/** A Redis list: one listpack while that is within list-max-listpack-size, and a quicklist beyond. */
export class List extends Sequence {
  readonly cell: Cell;
  private readonly cursor = new ListCursor();

  /** An empty list of its own, or a view of the list in a cell. */
  constructor(source?: ValueSource) {
    super();
    this.cell = cellOf(LIST, source);
  }

  /** Undefined while the list is a listpack. */
  get quicklist(): Quicklist | undefined {
    return this.cell.object as Quicklist | undefined;
  }

  get encoding(): 'listpack' | 'quicklist' {
    return this.quicklist === undefined ? 'listpack' : 'quicklist';
  }

  get length(): number {
    const { cell, quicklist } = this;
    return quicklist === undefined ? listpackCount(cell.bytes, cell.start) : quicklist.length;
  }

  /** Every call returns the same cursor. */
  seek(index: number, backwards: boolean): ListCursor {
    const { cell, quicklist, cursor } = this;
    if (quicklist !== undefined) return quicklist.seek(index, backwards, cursor);
    return cursor.enterListpack(cell.bytes, cell.start, index, backwards);
  }

  add(value: Slice, atTail: boolean): void {
    const { cell, quicklist } = this;
    if (quicklist !== undefined) quicklist.add(value, atTail);
    else if (atTail) listpackAppend(cell, value);
    else listpackInsert(cell, LISTPACK_HEADER_SIZE, value);
  }

  cut(index: number, count: number): void {
    const { cell, quicklist } = this;
    if (quicklist !== undefined) quicklist.cut(index, count);
    else if (count > 0) listpackDelete(cell, listpackSeek(cell.bytes, cell.start, index), count);
  }

  replace(index: number, value: Slice): void {
    const { cell, quicklist } = this;
    if (quicklist !== undefined) quicklist.replace(index, value);
    else listpackReplace(cell, listpackSeek(cell.bytes, cell.start, index), value);
  }

  insertBeside(pivot: Slice, value: Slice, after: boolean): boolean {
    const { cell, quicklist } = this;
    if (quicklist !== undefined) return quicklist.insertBeside(pivot, value, after);
    const position = firstMatch(cell.bytes, cell.start, pivot);
    if (position < 0) return false;
    listpackInsert(cell, listpackSkip(cell.bytes, cell.start, position, after ? 1 : 0), value);
    return true;
  }

  removeEqual(value: Slice, limit: number, backwards: boolean): number {
    const { cell, quicklist } = this;
    if (quicklist !== undefined) return quicklist.removeEqual(value, limit, backwards);
    return removeFromListpack(cell, value, limit, backwards);
  }

  /** Becomes a quicklist if `count` more elements, with `bytes` of text in all, would not fit the listpack. */
  override reserve(bytes: number, count: number): void {
    const { cell } = this;
    if (cell.object !== undefined) return;
    const fill = cell.context.limits.listMaxListpackSize;
    if (fitsFill(fill, cell.end - cell.start + bytes, this.length + count)) return;
    const quicklist = new Quicklist(cell.context);
    quicklist.appendNode(new Slice(cell.bytes, cell.start, cell.end), false);
    cell.holdObject(Encoding.ListQuicklist, quicklist);
  }

  /** Turns back into a listpack only at half the limit, so that a list near it does not flap. */
  override shrink(): void {
    this.unwrapWithin(0.5);
  }

  /** Makes an empty list take over a quicklist of the same context, as a listpack if it fits one. */
  adopt(quicklist: Quicklist): this {
    this.cell.holdObject(Encoding.ListQuicklist, quicklist);
    this.unwrapWithin(1);
    return this;
  }

  /** For a quicklist, as `Quicklist.describe`. */
  describe(from?: number, count?: number, elementLimit = 32): ListDescription {
    const { cell, quicklist, length } = this;
    if (quicklist !== undefined) return quicklist.describe(from, count, elementLimit);
    return { encoding: 'listpack', length, listpack: describeListpack(cell.bytes, cell.start, elementLimit) };
  }

  check(): void {
    if (this.quicklist === undefined) checkListpack(this.cell);
    else this.quicklist.check();
  }

  private unwrapWithin(share: number): void {
    const { cell, quicklist } = this;
    const node = quicklist?.nodes.head;
    if (quicklist === undefined || node === undefined || node.next !== undefined || node.plain) return;
    if (!fitsShareOfFill(cell.context.limits.listMaxListpackSize, share, node.size, node.count)) return;
    cell.holdBytes(Encoding.ListListpack, node.size);
    node.stored().copyTo(cell.bytes, cell.start);
    quicklist.release(1);
  }
}

export const LIST: ValueType<List, ReadonlyList> = {
  name: 'list',
  initialise: (cell) => holdEmptyListpack(cell, Encoding.ListListpack),
  wrap: (cell) => new List(cell),
};
