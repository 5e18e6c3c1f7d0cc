import { buildZiplist, Listpack, Slice, toLegacyListpack } from '@russet/bytes/internals';
import {
  ArrayCursor,
  type Cell,
  HASH,
  moduleObjectOf,
  NO_DEADLINE,
  NOWHERE,
  type Quicklist,
  type QuicklistNode,
  SET,
  SORTED_SET,
  type SparseArray,
  type Stream,
  type ValueType,
} from '@russet/containers/internals';
import { OLDEST_WRITTEN_VERSION, PACKED_NODE, PLAIN_NODE, RDB_VERSION, RdbType } from '../format';
import { type ModuleValue, writeModuleValue } from '../module-items';
import { writeArray } from './array';
import { Output, type Sink } from './output';
import { StreamWriter } from './stream';
import { SINCE, type WrittenType } from './value-type';

export interface WriterOptions {
  /** 9 to 14; by default 14. */
  version?: number;
  /** Whether to try LZF on long strings. On by default. */
  compression?: boolean;
  /** On by default. */
  checksum?: boolean;
}

export function writtenVersion(version = RDB_VERSION): number {
  if (Number.isInteger(version) && version >= OLDEST_WRITTEN_VERSION && version <= RDB_VERSION)
    return version;
  throw new RangeError(`the RDB version must be from ${OLDEST_WRITTEN_VERSION} to ${RDB_VERSION}`);
}

/** A walk opens every key in the same cell, and a wrapper costs more to make than a small value does to write. */
function lastWrapped<Value>(type: ValueType<Value>): (cell: Cell) => Value {
  let last: { cell: Cell; value: Value } | undefined;
  return (cell) => {
    if (last?.cell !== cell) last = { cell, value: type.wrap(cell) };
    return last.value;
  };
}

/** Writes the body of a value, in the type that `typeFor` chose. */
export class ValueWriter {
  private readonly flat = new Slice();
  private readonly hashIn = lastWrapped(HASH);
  private readonly setIn = lastWrapped(SET);
  private readonly sortedSetIn = lastWrapped(SORTED_SET);
  private streams: StreamWriter | undefined = undefined;
  private elementCursor: ArrayCursor | undefined = undefined;

  constructor(
    readonly output: Output,
    readonly version: number,
  ) {}

  static into(sink: Sink, { version, compression = true, checksum = true }: WriterOptions): ValueWriter {
    return new ValueWriter(new Output(sink, compression, checksum), writtenVersion(version));
  }

  write(cell: Cell, type: WrittenType): void {
    const flat = this.flat.point(cell.bytes, cell.start, cell.end);
    switch (type) {
      case RdbType.String:
      case RdbType.SetIntset:
        this.output.string(flat);
        break;
      case RdbType.HashListpack:
      case RdbType.HashZiplist:
      case RdbType.SetListpack:
      case RdbType.SortedSetListpack:
      case RdbType.SortedSetZiplist:
        this.packed(flat);
        break;
      case RdbType.HashListpackEx:
        this.earliestDeadline(this.hashIn(cell).earliestDeadline);
        this.packed(flat);
        break;
      case RdbType.Hash:
      case RdbType.HashDeadlines:
        this.fields(cell);
        break;
      case RdbType.ListQuicklist:
      case RdbType.ListZiplists:
        this.list(cell.object as Quicklist | undefined, flat);
        break;
      case RdbType.Set:
        this.members(cell);
        break;
      case RdbType.SortedSet:
        this.scoredMembers(cell);
        break;
      case RdbType.Array:
        this.elementCursor ??= new ArrayCursor();
        writeArray(this.output, cell.object as SparseArray, this.elementCursor);
        break;
      case RdbType.Module:
        writeModuleValue(this.output, moduleObjectOf(cell) as ModuleValue, this.version);
        break;
      case RdbType.Stream:
      case RdbType.StreamWithCounters:
      case RdbType.StreamWithActiveTimes:
      case RdbType.StreamWithIdempotency:
      case RdbType.StreamWithReleases:
        this.streams ??= new StreamWriter(this.output, (listpack) => this.listpack(listpack));
        this.streams.write(cell.object as Stream, type);
        break;
      default: {
        throw new TypeError(`unknown type ${type satisfies never}`);
      }
    }
  }

  protected listpack(listpack: Slice): void {
    const isModern = this.version >= SINCE.shortBacklens;
    this.output.string(isModern ? listpack : new Slice(toLegacyListpack(listpack.view())));
  }

  /** A listpack, or the ziplist that stood in its place. */
  private packed(listpack: Slice): void {
    if (this.version >= SINCE.listpacks) this.listpack(listpack);
    else this.output.string(new Slice(buildZiplist(Listpack.fromBytes(listpack.view()))));
  }

  protected earliestDeadline(deadline: number): void {
    this.output.integer(deadline === NO_DEADLINE ? 0 : deadline, 8);
  }

  private fields(cell: Cell): void {
    const { cursor, size, earliestDeadline } = this.hashIn(cell);
    if (earliestDeadline !== NO_DEADLINE) this.earliestDeadline(earliestDeadline);
    this.output.length(size);
    for (cursor.rewind(); cursor.next(); )
      this.field(cursor.field, cursor.value, cursor.deadline, earliestDeadline);
  }

  /** Deadlines are written only if some field has one, and counted from the earliest. */
  protected field(name: Slice, value: Slice, deadline: number, earliest: number): void {
    const { output } = this;
    if (earliest !== NO_DEADLINE) output.length(deadline === NO_DEADLINE ? 0 : deadline - earliest + 1);
    output.string(name);
    output.string(value);
  }

  private list(quicklist: Quicklist | undefined, listpack: Slice): void {
    this.output.length(quicklist?.nodes.length ?? 1);
    if (quicklist !== undefined) {
      for (let node = quicklist.nodes.head; node !== undefined; node = node.next) this.listNode(node);
      return;
    }
    if (this.version >= SINCE.listpacks) this.output.length(PACKED_NODE);
    this.packed(listpack);
  }

  protected listNode(node: QuicklistNode): void {
    const { output, version } = this;
    if (version >= SINCE.listpacks) output.length(node.plain ? PLAIN_NODE : PACKED_NODE);
    if (node.compressed && version >= SINCE.shortBacklens) output.compressed(node.stored(), node.size);
    else if (!node.plain) this.packed(node.contents());
    else if (version >= SINCE.listpacks) output.string(node.contents());
    else output.string(new Slice(buildZiplist([node.contents()])));
  }

  private members(cell: Cell): void {
    const { cursor, size } = this.setIn(cell);
    this.output.length(size);
    for (cursor.rewind(); cursor.next(); ) this.output.string(cursor.member);
  }

  /** From the highest rank down, so that each lands at the head of the skiplist when it is loaded. */
  private scoredMembers(cell: Cell): void {
    const { ranking, size } = this.sortedSetIn(cell);
    this.output.length(size);
    if (size === 0) return;
    for (let at = ranking.placeAt(size - 1); at !== NOWHERE; at = ranking.step(at, true))
      this.scoredMember(ranking.memberAt(at), ranking.scoreAt(at));
  }

  protected scoredMember(member: Slice, score: number): void {
    this.output.string(member);
    this.output.double(score);
  }
}
