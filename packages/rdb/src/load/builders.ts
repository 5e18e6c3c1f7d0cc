// One builder for each type. They choose the encoding as Redis does on loading: a packed value is copied
// whole and stays packed unless it has too many elements, and any other is built afresh.
import { listpackAppend, MAX_STRING_LENGTH, parseInt64, Slice, scratch } from '@russet/bytes/internals';
import {
  backedSize,
  type Cell,
  Encoding,
  type EntryTable,
  HASH,
  type Hash,
  LIST,
  type List,
  MemberSet,
  NO_DEADLINE,
  NOWHERE,
  Quicklist,
  SET,
  SORTED_SET,
  type SortedSet,
  Stream,
} from '@russet/containers/internals';
import { unsupported } from '../errors';
import { RdbType } from '../format';
import { StoredCursor } from '../read/stored-cursor';
import type { StoredValue } from '../read/stored-value';
import { restoreGroups, streamNodeAt } from '../read/stream';
import { refuseRepeat } from '../read/validate';

/** Any more, and a table would be sparse enough to shrink again. */
const TABLE_GROWTH = 4;

/** Builds the values of one type, in one cell. */
export interface Builder {
  /** Copies a whole value that is one flat part, and says whether it was. Any other is built by the methods below. */
  copy?(value: StoredValue): boolean;
  open?(value: StoredValue, stated: number): void;
  /** A whole value is a single piece. `coming` is the stated number of elements in this piece and all later ones. */
  add?(piece: StoredValue, coming: number): void;
  close?(value: StoredValue): void;
}

const part = scratch(() => new Slice());

function copyPart(cell: Cell, value: StoredValue, encoding: Encoding): void {
  value.modernPart(0, part);
  if (part.length > MAX_STRING_LENGTH) unsupported('a string of over 512 MB is not supported');
  cell.holdBytes(encoding, part.length);
  part.copyTo(cell.bytes, cell.start);
}

/** The count that decides the encoding. Until its elements have come, it need only be over the limit. */
function countToReserve(value: StoredValue, stated: number, limit: number): number {
  return value.isPiece ? Math.min(stated, limit + 1) : stated;
}

function reserveFor(table: EntryTable | undefined, piece: StoredValue, coming: number): void {
  table?.reserve(backedSize(table.size + coming, table.size + piece.length, TABLE_GROWTH));
}

export class StringBuilder implements Builder {
  constructor(private readonly cell: Cell) {}

  copy(value: StoredValue): boolean {
    this.close(value);
    return true;
  }

  close(value: StoredValue): void {
    copyPart(this.cell, value, Encoding.String);
  }
}

export class HashBuilder implements Builder {
  private readonly hash: Hash;
  private readonly cursor = new StoredCursor();
  /** The fields left out so far, which may not come again either. It has a heap of its own, so needs no freeing. */
  private expired: MemberSet | undefined = undefined;

  constructor(
    private readonly cell: Cell,
    private readonly cutOff: number,
  ) {
    this.hash = HASH.wrap(cell);
  }

  copy(value: StoredValue): boolean {
    // Redis looks at the length of each string in a zipmap, but not in the other packed forms.
    if (value.format === 'plain' || value.format === 'zipmap' || value.templateFields !== undefined)
      return false;
    copyPart(this.cell, value, value.hasDeadlines ? Encoding.HashListpackEx : Encoding.HashListpack);
    this.hash.reserve(value.length);
    if (value.hasDeadlines) this.hash.expire(this.cutOff);
    return true;
  }

  open(value: StoredValue, stated: number): void {
    const { hash, cell } = this;
    this.expired = undefined;
    HASH.initialise(cell);
    const longest = value.isPiece || value.format !== 'plain' ? 0 : value.strings.longest;
    hash.reserve(countToReserve(value, stated, cell.context.limits.hashMaxListpackEntries), longest);
    if (value.hasDeadlines) hash.allowDeadlines();
  }

  add(piece: StoredValue, coming: number): void {
    const { hash } = this;
    reserveFor(this.cell.object?.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); ) {
      if (at.deadline < this.cutOff) this.leaveOut(piece, at);
      else if (this.expired?.has(at.member) || !hash.set(at.member, at.value)) refuseRepeat(piece, at.member);
      else if (at.deadline !== NO_DEADLINE) hash.setDeadline(at.member, at.deadline);
    }
  }

  close(): void {
    this.expired = undefined;
  }

  private leaveOut(piece: StoredValue, { member, value }: StoredCursor): void {
    this.hash.reserve(0, Math.max(member.length, value.length));
    if (!piece.isPiece) return;
    this.expired ??= new MemberSet();
    if (this.hash.has(member) || !this.expired.add(member)) refuseRepeat(piece, member);
  }
}

function keepsNodes({ type }: StoredValue): boolean {
  return type === RdbType.ListQuicklist || type === RdbType.ListZiplists;
}

export class ListBuilder implements Builder {
  private readonly list: List;
  private readonly cursor = new StoredCursor();
  private stated = 0;

  constructor(private readonly cell: Cell) {
    this.list = LIST.wrap(cell);
  }

  copy(value: StoredValue): boolean {
    if (!keepsNodes(value) || value.partCount !== 1 || value.partFormat(0) === 'plain') return false;
    copyPart(this.cell, value, Encoding.ListListpack);
    this.list.reserve(0, 0);
    return true;
  }

  /** An empty quicklist needs no release. */
  open(_: StoredValue, stated: number): void {
    this.stated = stated;
    this.cell.holdObject(Encoding.ListQuicklist, new Quicklist(this.cell.context));
  }

  add(piece: StoredValue): void {
    const { heap } = this.cell.context;
    const quicklist = this.cell.object as Quicklist;
    if (!keepsNodes(piece)) {
      for (const at = this.cursor.open(piece); at.next(); ) {
        heap.ensureObjectRoom(0);
        quicklist.add(at.member, true);
      }
    } else if (this.stated > 1 || !this.copy(piece)) {
      for (let index = 0; index < piece.partCount; index++) {
        heap.ensureObjectRoom(0);
        quicklist.appendNode(piece.modernPart(index, part), piece.partFormat(index) === 'plain');
      }
    }
  }

  close(value: StoredValue): void {
    const { quicklist } = this.list;
    if (quicklist !== undefined && value.type !== RdbType.ListZiplist) this.list.adopt(quicklist);
  }
}

export class SetBuilder implements Builder {
  private readonly set: MemberSet;
  private readonly cursor = new StoredCursor();

  constructor(private readonly cell: Cell) {
    this.set = SET.wrap(cell);
  }

  copy(value: StoredValue): boolean {
    if (value.format === 'plain') return false;
    copyPart(this.cell, value, value.format === 'intset' ? Encoding.SetIntset : Encoding.SetListpack);
    this.set.reserve(value.length);
    return true;
  }

  open(value: StoredValue, stated: number): void {
    SET.initialise(this.cell);
    this.set.reserve(countToReserve(value, stated, this.cell.context.limits.setMaxIntsetEntries));
  }

  add(piece: StoredValue, coming: number): void {
    const { set } = this;
    if (!piece.isPiece && this.addTexts(piece)) return;
    reserveFor(set.cursor.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); )
      if (!set.add(at.member)) refuseRepeat(piece, at.member);
  }

  /**
   * Adds the members of a whole value, which are known to differ, straight to the encoding that they end in.
   * Says whether it could: a set that opens with an integer passes through an intset, which sorts those.
   */
  private addTexts(value: StoredValue): boolean {
    const { cell } = this;
    const { strings, length } = value;
    if (cell.object === undefined) {
      const { longest } = strings;
      if (parseInt64(strings.at(0, part)) !== undefined) return false;
      if (longest > cell.context.limits.setMaxListpackValue || longest * length > MAX_STRING_LENGTH / 2)
        return false;
      this.set.reserve(length, part);
    }
    const table = cell.object?.table;
    for (let index = 0; index < length; index++) {
      if (table === undefined) listpackAppend(cell, strings.at(index, part));
      else table.insertBare(strings.at(index, part));
    }
    return true;
  }
}

export class SortedSetBuilder implements Builder {
  private readonly sortedSet: SortedSet;
  private readonly cursor = new StoredCursor();

  constructor(private readonly cell: Cell) {
    this.sortedSet = SORTED_SET.wrap(cell);
  }

  copy(value: StoredValue): boolean {
    if (value.format === 'plain') return false;
    copyPart(this.cell, value, Encoding.SortedSetListpack);
    this.sortedSet.reserve(value.length);
    return true;
  }

  open(value: StoredValue, stated: number): void {
    SORTED_SET.initialise(this.cell);
    this.sortedSet.unpack(countToReserve(value, stated, 0));
  }

  add(piece: StoredValue, coming: number): void {
    const { ranking } = this.sortedSet;
    reserveFor(this.cell.object?.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); ) {
      if (piece.isPiece && ranking.find(at.member) !== NOWHERE) refuseRepeat(piece, at.member);
      ranking.insert(at.member, at.score);
    }
  }

  close(): void {
    this.sortedSet.pack();
  }
}

export class StreamValueBuilder implements Builder {
  constructor(private readonly cell: Cell) {}

  open(): void {
    this.cell.holdObject(Encoding.Stream, new Stream(this.cell.context));
  }

  add(piece: StoredValue): void {
    const { entries } = this.cell.object as Stream;
    for (let index = 0; index < piece.partCount; index++) entries.appendNode(streamNodeAt(piece, index));
  }

  /** The groups of a stream that came in pieces were built as they were read. */
  close(value: StoredValue): void {
    if (!value.isPiece) restoreGroups(value, this.cell.object as Stream);
  }
}
