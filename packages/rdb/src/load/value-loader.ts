import { MAX_STRING_LENGTH, Slice } from '@russet/bytes/internals';
import {
  type Cell,
  Context,
  type ContextOptions,
  Encoding,
  HASH,
  type Hash,
  LIST,
  type List,
  LooseCell,
  type MemberSet,
  NO_DEADLINE,
  Quicklist,
  SET,
  SORTED_SET,
  type SortedSet,
  Stream,
} from '@russet/containers/internals';
import { corrupt, unsupported } from '../errors';
import { RdbType } from '../format';
import { StoredCursor } from '../read/stored-cursor';
import type { StoredValue } from '../read/stored-value';
import { type StoredStream, streamNodesOf, unusedIdempotency } from '../read/stream';

/**
 * Builds stored values in one cell, choosing the encoding as Redis does on loading: a packed value is
 * copied whole and stays packed unless it has too many elements, and any other is built afresh.
 */
export class ValueLoader {
  private readonly hash: Hash;
  private readonly list: List;
  private readonly set: MemberSet;
  private readonly sortedSet: SortedSet;
  private readonly cursor = new StoredCursor();
  private readonly part = new Slice();

  constructor(readonly cell: Cell) {
    this.hash = HASH.wrap(cell);
    this.list = LIST.wrap(cell);
    this.set = SET.wrap(cell);
    this.sortedSet = SORTED_SET.wrap(cell);
  }

  /** An object that the cell held before is the caller's to release. Throws `RdbError` for what no cell can hold. */
  load(value: StoredValue): void {
    const { typeName, stream, module } = value;
    if (module !== undefined) unsupported(`values of the module type ${module.name} are not supported`);
    if (typeName === 'array') unsupported('values of the array type are not supported');
    if (value.isEmpty) corrupt(`the ${typeName} is empty`);
    if (typeName === 'string') this.copyWhole(value, Encoding.String);
    else if (typeName === 'hash') this.loadHash(value);
    else if (typeName === 'list') this.loadList(value);
    else if (typeName === 'set') this.loadSet(value);
    else if (stream === undefined) this.loadSortedSet(value);
    else this.loadStream(value, stream);
  }

  private copyWhole(value: StoredValue, encoding: Encoding): void {
    const { cell } = this;
    const part = value.modernPart(0, this.part);
    if (part.length > MAX_STRING_LENGTH) unsupported('a string of over 512 MB is not supported');
    cell.holdBytes(encoding, part.length);
    part.copyTo(cell.bytes, cell.start);
  }

  private loadHash(value: StoredValue): void {
    const { hash } = this;
    // Redis looks at the length of each string in a zipmap, but not in the other packed forms.
    if (value.format !== 'plain' && value.format !== 'zipmap' && value.templateFields === undefined) {
      this.copyWhole(value, value.hasDeadlines ? Encoding.HashListpackEx : Encoding.HashListpack);
      hash.reserve(value.length);
      return;
    }
    HASH.initialise(this.cell);
    hash.reserve(value.length);
    if (value.hasDeadlines) hash.allowDeadlines();
    for (const at = this.cursor.open(value); at.next(); ) {
      hash.set(at.member, at.value);
      if (at.deadline !== NO_DEADLINE) hash.setDeadline(at.member, at.deadline);
    }
  }

  private loadList(value: StoredValue): void {
    const keepsNodes = value.type === RdbType.ListQuicklist || value.type === RdbType.ListZiplists;
    if (keepsNodes && value.partCount === 1 && value.partFormat(0) !== 'plain') {
      this.copyWhole(value, Encoding.ListListpack);
      this.list.reserve(0, 0);
      return;
    }
    const quicklist = new Quicklist(this.cell.context);
    this.cell.holdObject(Encoding.ListQuicklist, quicklist);
    if (keepsNodes) {
      for (let index = 0; index < value.partCount; index++) {
        quicklist.appendNode(value.modernPart(index, this.part), value.partFormat(index) === 'plain');
      }
    } else {
      for (const at = this.cursor.open(value); at.next(); ) quicklist.add(at.member, true);
    }
    if (value.type !== RdbType.ListZiplist) this.list.adopt(quicklist);
  }

  private loadSet(value: StoredValue): void {
    const { set } = this;
    if (value.format === 'plain') SET.initialise(this.cell);
    else this.copyWhole(value, value.format === 'intset' ? Encoding.SetIntset : Encoding.SetListpack);
    set.reserve(value.length);
    if (value.format === 'plain') for (const at = this.cursor.open(value); at.next(); ) set.add(at.member);
  }

  private loadSortedSet(value: StoredValue): void {
    const { sortedSet } = this;
    if (value.format !== 'plain') {
      this.copyWhole(value, Encoding.SortedSetListpack);
      sortedSet.reserve(value.length);
      return;
    }
    SORTED_SET.initialise(this.cell);
    const { ranking } = sortedSet.unpack(value.length);
    for (const at = this.cursor.open(value); at.next(); ) ranking.insert(at.member, at.score);
    sortedSet.pack();
  }

  private loadStream(value: StoredValue, stored: StoredStream): void {
    const { context } = this.cell;
    const hasIdempotency = value.type >= RdbType.StreamWithIdempotency;
    const state = hasIdempotency ? stored : { ...stored, idempotency: unusedIdempotency(context.limits) };
    this.cell.holdObject(Encoding.Stream, Stream.from(streamNodesOf(value), state, context));
  }
}

/** A stored value as one that the containers can wrap and change. Throws `RdbError` for an array or a module's value. */
export function toCell(value: StoredValue, context?: Context | ContextOptions): LooseCell {
  const cell = new LooseCell(Context.from(context));
  try {
    new ValueLoader(cell).load(value);
  } catch (error) {
    cell.release();
    throw error;
  }
  return cell;
}
