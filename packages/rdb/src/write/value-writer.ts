import { buildZiplist, Listpack, Slice, toLegacyListpack } from '@russet/bytes/internals';
import {
  type Cell,
  HASH,
  NO_DEADLINE,
  NOWHERE,
  type Quicklist,
  type QuicklistNode,
  SET,
  SORTED_SET,
  STREAM,
} from '@russet/containers/internals';
import { OLDEST_WRITTEN_VERSION, PACKED_NODE, PLAIN_NODE, RDB_VERSION, RdbType } from '../format';
import { Output, type Sink } from './output';
import { writeStreamState } from './stream';
import { SINCE } from './value-type';

export interface WriterOptions {
  /** 9 to 14; by default 14. */
  version?: number;
  /** Whether to try LZF on long strings. On by default. */
  compression?: boolean;
  /** On by default. */
  checksum?: boolean;
}

/** Writes the body of a value, in the type that `typeFor` chose. */
export class ValueWriter {
  readonly version: number;
  readonly output: Output;
  private readonly flat = new Slice();

  constructor(sink: Sink, { version = RDB_VERSION, compression = true, checksum = true }: WriterOptions) {
    if (!Number.isInteger(version) || version < OLDEST_WRITTEN_VERSION || version > RDB_VERSION) {
      throw new RangeError(`the RDB version must be from ${OLDEST_WRITTEN_VERSION} to ${RDB_VERSION}`);
    }
    this.version = version;
    this.output = new Output(sink, compression, checksum);
  }

  write(cell: Cell, type: RdbType): void {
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
        this.earliestDeadline(cell);
        this.packed(flat);
        break;
      case RdbType.Hash:
      case RdbType.HashDeadlines:
        this.fields(cell, type === RdbType.HashDeadlines);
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
      default:
        this.stream(cell, type);
    }
  }

  private listpack(listpack: Slice): void {
    const isModern = this.version >= SINCE.shortBacklens;
    this.output.string(isModern ? listpack : new Slice(toLegacyListpack(listpack.view())));
  }

  /** A listpack, or the ziplist that stood in its place. */
  private packed(listpack: Slice): void {
    if (this.version >= SINCE.listpacks) this.listpack(listpack);
    else this.output.string(new Slice(buildZiplist(Listpack.fromBytes(listpack.view()))));
  }

  private earliestDeadline(cell: Cell): number {
    const { earliestDeadline } = HASH.wrap(cell);
    this.output.integer(earliestDeadline === NO_DEADLINE ? 0 : earliestDeadline, 8);
    return earliestDeadline;
  }

  private fields(cell: Cell, withDeadlines: boolean): void {
    const { output } = this;
    const { cursor, size } = HASH.wrap(cell);
    const origin = withDeadlines ? this.earliestDeadline(cell) - 1 : 0;
    output.length(size);
    for (cursor.rewind(); cursor.next(); ) {
      if (withDeadlines) output.length(cursor.deadline === NO_DEADLINE ? 0 : cursor.deadline - origin);
      output.string(cursor.field);
      output.string(cursor.value);
    }
  }

  private list(quicklist: Quicklist | undefined, listpack: Slice): void {
    this.output.length(quicklist?.nodes.length ?? 1);
    if (quicklist !== undefined) {
      for (const node of quicklist.nodes) this.listNode(node);
      return;
    }
    if (this.version >= SINCE.listpacks) this.output.length(PACKED_NODE);
    this.packed(listpack);
  }

  private listNode(node: QuicklistNode): void {
    const { output, version } = this;
    if (version >= SINCE.listpacks) output.length(node.plain ? PLAIN_NODE : PACKED_NODE);
    if (node.compressed && version >= SINCE.shortBacklens) output.compressed(node.stored(), node.size);
    else if (!node.plain) this.packed(node.contents());
    else if (version >= SINCE.listpacks) output.string(node.contents());
    else output.string(new Slice(buildZiplist([node.contents()])));
  }

  private members(cell: Cell): void {
    const { cursor, size } = SET.wrap(cell);
    this.output.length(size);
    for (cursor.rewind(); cursor.next(); ) this.output.string(cursor.member);
  }

  /** From the highest rank down, so that each lands at the head of the skiplist when it is loaded. */
  private scoredMembers(cell: Cell): void {
    const { ranking, size } = SORTED_SET.wrap(cell);
    this.output.length(size);
    if (size === 0) return;
    for (let at = ranking.placeAt(size - 1); at !== NOWHERE; at = ranking.step(at, true)) {
      this.output.string(ranking.memberAt(at));
      this.output.double(ranking.scoreAt(at));
    }
  }

  private stream(cell: Cell, type: RdbType): void {
    const { stream } = STREAM.wrap(cell);
    this.output.length(stream.entries.nodes.size);
    for (const { masterId, listpack } of stream.entries) {
      this.output.string(new Slice(masterId.writeRaw()));
      this.listpack(listpack);
    }
    writeStreamState(this.output, stream.state(), type);
  }
}
