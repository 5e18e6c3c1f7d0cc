// One builder for each type. They choose the encoding as Redis does on loading: a packed value is copied
// whole and stays packed unless it has too many elements, and any other is built afresh.
import { MAX_STRING_LENGTH, Slice } from '@russet/bytes/internals';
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
import { eachStreamNode, restoreGroups } from '../read/stream';
import { refuseRepeat } from '../read/validate';

/** Any more, and a table would be sparse enough to shrink again. */
const TABLE_GROWTH = 4;

/** Builds a value from its pieces, in one cell. A value that was read whole is a single piece. */
export abstract class Builder {
  protected readonly cursor = new StoredCursor();
  protected readonly part = new Slice();

  constructor(protected readonly cell: Cell) {}

  open(_value: StoredValue, _stated: number): void {}

  /** `coming` is the stated number of elements in this piece and all later ones. */
  add(_piece: StoredValue, _coming: number): void {}

  close(_value: StoredValue): void {}

  protected copyWhole(value: StoredValue, encoding: Encoding): void {
    const { cell } = this;
    const part = value.modernPart(0, this.part);
    if (part.length > MAX_STRING_LENGTH) unsupported('a string of over 512 MB is not supported');
    cell.holdBytes(encoding, part.length);
    part.copyTo(cell.bytes, cell.start);
  }
}

/** The count that decides the encoding. Until its elements have come, it need only be over the limit. */
function countToReserve(value: StoredValue, stated: number, limit: number): number {
  return value.isPiece ? Math.min(stated, limit + 1) : stated;
}

function reserveFor(table: EntryTable | undefined, piece: StoredValue, coming: number): void {
  table?.reserve(backedSize(table.size + coming, table.size + piece.length, TABLE_GROWTH));
}

export class StringBuilder extends Builder {
  override close(value: StoredValue): void {
    this.copyWhole(value, Encoding.String);
  }
}

/** Redis looks at the length of each string in a zipmap, but not in the other packed forms. */
function staysPacked({ format, templateFields }: StoredValue): boolean {
  return format !== 'plain' && format !== 'zipmap' && templateFields === undefined;
}

export class HashBuilder extends Builder {
  private readonly hash: Hash = HASH.wrap(this.cell);
  /** The fields left out so far, which may not come again either. It has a heap of its own, so needs no freeing. */
  private expired: MemberSet | undefined = undefined;

  constructor(
    cell: Cell,
    private readonly cutOff: number,
  ) {
    super(cell);
  }

  override open(value: StoredValue, stated: number): void {
    const { hash, cell } = this;
    this.expired = undefined;
    if (staysPacked(value)) {
      this.copyWhole(value, value.hasDeadlines ? Encoding.HashListpackEx : Encoding.HashListpack);
      hash.reserve(stated);
      if (value.hasDeadlines) hash.expire(this.cutOff);
      return;
    }
    HASH.initialise(cell);
    hash.reserve(countToReserve(value, stated, cell.context.limits.hashMaxListpackEntries));
    if (value.hasDeadlines) hash.allowDeadlines();
  }

  override add(piece: StoredValue, coming: number): void {
    const { hash } = this;
    if (staysPacked(piece)) return;
    reserveFor(this.cell.object?.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); ) {
      if (at.deadline < this.cutOff) this.leaveOut(piece, at);
      else if (this.expired?.has(at.member) || !hash.set(at.member, at.value)) refuseRepeat(piece, at.member);
      else if (at.deadline !== NO_DEADLINE) hash.setDeadline(at.member, at.deadline);
    }
  }

  override close(): void {
    this.expired = undefined;
  }

  private leaveOut(piece: StoredValue, { member, value }: StoredCursor): void {
    this.hash.reserve(0, Math.max(member.length, value.length));
    if (!piece.isPiece) return;
    this.expired ??= new MemberSet();
    if (this.hash.has(member) || !this.expired.add(member)) refuseRepeat(piece, member);
  }
}

export class ListBuilder extends Builder {
  private readonly list: List = LIST.wrap(this.cell);
  private hasOnePart = false;

  override open(value: StoredValue, stated: number): void {
    this.hasOnePart = (value.isPiece ? stated : value.partCount) === 1;
    this.cell.holdBytes(Encoding.String, 0);
  }

  override add(piece: StoredValue): void {
    const keepsNodes = piece.type === RdbType.ListQuicklist || piece.type === RdbType.ListZiplists;
    if (keepsNodes && this.hasOnePart && piece.partFormat(0) !== 'plain') {
      this.copyWhole(piece, Encoding.ListListpack);
      this.list.reserve(0, 0);
      return;
    }
    if (this.cell.object === undefined)
      this.cell.holdObject(Encoding.ListQuicklist, new Quicklist(this.cell.context));
    const quicklist = this.cell.object as Quicklist;
    if (keepsNodes) {
      for (let index = 0; index < piece.partCount; index++) {
        quicklist.context.heap.ensureObjectRoom(0);
        quicklist.appendNode(piece.modernPart(index, this.part), piece.partFormat(index) === 'plain');
      }
    } else {
      for (const at = this.cursor.open(piece); at.next(); ) {
        quicklist.context.heap.ensureObjectRoom(0);
        quicklist.add(at.member, true);
      }
    }
  }

  override close(value: StoredValue): void {
    const { quicklist } = this.list;
    if (quicklist !== undefined && value.type !== RdbType.ListZiplist) this.list.adopt(quicklist);
  }
}

export class SetBuilder extends Builder {
  private readonly set: MemberSet = SET.wrap(this.cell);

  override open(value: StoredValue, stated: number): void {
    const { cell } = this;
    if (value.format === 'plain') SET.initialise(cell);
    else this.copyWhole(value, value.format === 'intset' ? Encoding.SetIntset : Encoding.SetListpack);
    this.set.reserve(countToReserve(value, stated, cell.context.limits.setMaxIntsetEntries));
  }

  override add(piece: StoredValue, coming: number): void {
    const { set } = this;
    if (piece.format !== 'plain') return;
    reserveFor(set.cursor.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); )
      if (!set.add(at.member)) refuseRepeat(piece, at.member);
  }
}

export class SortedSetBuilder extends Builder {
  private readonly sortedSet: SortedSet = SORTED_SET.wrap(this.cell);

  override open(value: StoredValue, stated: number): void {
    if (value.format === 'plain') {
      SORTED_SET.initialise(this.cell);
      this.sortedSet.unpack(countToReserve(value, stated, 0));
    } else {
      this.copyWhole(value, Encoding.SortedSetListpack);
      this.sortedSet.reserve(stated);
    }
  }

  override add(piece: StoredValue, coming: number): void {
    if (piece.format !== 'plain') return;
    const { ranking } = this.sortedSet;
    reserveFor(this.cell.object?.table, piece, coming);
    for (const at = this.cursor.open(piece); at.next(); ) {
      if (piece.isPiece && ranking.find(at.member) !== NOWHERE) refuseRepeat(piece, at.member);
      ranking.insert(at.member, at.score);
    }
  }

  override close(value: StoredValue): void {
    if (value.format === 'plain') this.sortedSet.pack();
  }
}

export class StreamValueBuilder extends Builder {
  override open(): void {
    this.cell.holdObject(Encoding.Stream, new Stream(this.cell.context));
  }

  override add(piece: StoredValue): void {
    const { entries } = this.cell.object as Stream;
    for (const node of eachStreamNode(piece)) entries.appendNode(node);
  }

  /** The groups of a stream that came in pieces were built as they were read. */
  override close(value: StoredValue): void {
    if (!value.isPiece) restoreGroups(value, this.cell.object as Stream);
  }
}
