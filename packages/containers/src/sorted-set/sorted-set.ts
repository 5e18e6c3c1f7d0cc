import {
  type BytesLike,
  describeListpack,
  MAX_STRING_LENGTH,
  requireWhole,
  Slice,
} from '@russet/bytes/internals';
import { type Cell, cellOf, Encoding, holdEmptyListpack, type ValueSource, type ValueType } from '../cell';
import type { ReadonlySortedSet } from '../views';
import { SortedSetCursor } from './cursor';
import { describeSkiplist, type SortedSetDescription } from './describe';
import { PackedRanking } from './packed';
import { NOWHERE, type Ranking } from './ranking';
import { Skiplist } from './skiplist';
import { RankSpan } from './span';

/** Flags for `SortedSet.update`, to be joined with `|`. */
export enum Update {
  Always = 0,
  OnlyNew = 1,
  OnlyExisting = 2,
  OnlyHigher = 4,
  OnlyLower = 8,
  /** Adds to the present score. */
  Increment = 16,
}

export enum UpdateOutcome {
  Added,
  Rescored,
  /** The member had this score already. */
  Same,
  /** A flag ruled the change out. */
  Refused,
  /** The score would have been NaN. */
  NotANumber,
}

export type Scored = [member: Uint8Array, score: number];

export const SORTED_SET: ValueType<SortedSet, ReadonlySortedSet> = {
  name: 'zset',
  initialise: (cell) => holdEmptyListpack(cell, Encoding.SortedSetListpack),
  wrap: (cell) => new SortedSet(cell),
};

/** Distinct byte strings in order of their scores: a listpack while small, then a skiplist with a dict. */
export class SortedSet implements Iterable<Scored> {
  readonly cell: Cell;
  /** For scans and random picks that copy nothing. */
  readonly cursor: SortedSetCursor;
  /** The score that the latest `update` arrived at. */
  updatedScore = 0;
  private readonly packed: PackedRanking;

  /** An empty sorted set, or the one that a cell holds. */
  constructor(source?: ValueSource) {
    this.cell = cellOf(SORTED_SET, source);
    this.packed = new PackedRanking(this.cell);
    this.cursor = new SortedSetCursor(this.cell, this.packed);
  }

  /** For look-ups and ordered walks that copy nothing. Adding a member may replace it. */
  get ranking(): Ranking {
    return this.cursor.ranking;
  }

  get size(): number {
    return this.ranking.size;
  }

  get encoding(): 'listpack' | 'skiplist' {
    return this.cell.object === undefined ? 'listpack' : 'skiplist';
  }

  has(member: BytesLike): boolean {
    return this.ranking.find(Slice.from(member)) !== NOWHERE;
  }

  score(member: BytesLike): number | undefined {
    const { ranking } = this;
    const place = ranking.find(Slice.from(member));
    return place === NOWHERE ? undefined : ranking.scoreAt(place);
  }

  /** The lowest score has rank 0. */
  rank(member: BytesLike): number | undefined {
    const { ranking } = this;
    const place = ranking.find(Slice.from(member));
    return place === NOWHERE ? undefined : ranking.rankOf(place);
  }

  /** Sets a member's score, and returns whether the member is new. */
  add(member: BytesLike, score: number): boolean {
    return this.updateOrThrow(member, score, Update.Always) === UpdateOutcome.Added;
  }

  /** Returns the new score. A new member starts from 0. */
  increment(member: BytesLike, amount: number): number {
    this.updateOrThrow(member, amount, Update.Increment);
    return this.updatedScore;
  }

  /** What ZADD does for one member, which must not point into this set. */
  update(member: Slice, score: number, flags: Update): UpdateOutcome {
    const { ranking } = this;
    const place = ranking.find(member);
    if (flags & (place === NOWHERE ? Update.OnlyExisting : Update.OnlyNew)) return UpdateOutcome.Refused;
    const old = place === NOWHERE ? Number.NaN : ranking.scoreAt(place);
    if (flags & Update.Increment && place !== NOWHERE) score += old;
    if (Number.isNaN(score)) return UpdateOutcome.NotANumber;
    if ((flags & Update.OnlyHigher && score <= old) || (flags & Update.OnlyLower && score >= old)) {
      return UpdateOutcome.Refused;
    }
    this.updatedScore = score;
    if (score === old) return UpdateOutcome.Same;
    if (place !== NOWHERE) {
      ranking.rescore(place, member, score);
      return UpdateOutcome.Rescored;
    }
    if (this.cell.object === undefined) this.reserve(ranking.size + 1, member.length);
    this.ranking.insert(member, score);
    return UpdateOutcome.Added;
  }

  delete(member: BytesLike): boolean {
    const { ranking } = this;
    const place = ranking.find(Slice.from(member));
    if (place !== NOWHERE) ranking.remove(place);
    return place !== NOWHERE;
  }

  /** Ranks `start` to `stop`, both included; -1 is the last. With `reverse`, 0 is the highest score. */
  range(start = 0, stop = -1, { reverse = false } = {}): Scored[] {
    const [first, last] = [requireWhole(start, 'start'), requireWhole(stop, 'stop')];
    return this.copy(new RankSpan().byRank(this.ranking, first, last, reverse));
  }

  /** Scores from `min` to `max`, both included. */
  rangeByScore(min: number, max: number, { reverse = false, offset = 0, limit = Infinity } = {}): Scored[] {
    const span = new RankSpan().byScore(
      this.ranking,
      requireScore(min),
      false,
      requireScore(max),
      false,
      reverse,
    );
    return this.copy(span.skip(requireWhole(offset, 'offset')).take(requireWhole(limit, 'limit')));
  }

  popMin(): Scored | undefined {
    return this.pop(0);
  }

  popMax(): Scored | undefined {
    return this.pop(this.size - 1);
  }

  /** Copies of the members, lowest first, as they were when the iteration began. */
  [Symbol.iterator](): Iterator<Scored> {
    return this.range().values();
  }

  /** Becomes a skiplist now if `count` members, or one of `length` bytes, would be too much for a listpack. */
  reserve(count: number, length = 0): void {
    const { cell } = this;
    if (cell.object === undefined && !this.fitsListpack(count, length, cell.end - cell.start + length)) {
      this.unpack(count);
    }
  }

  /** Becomes a skiplist whatever its size. */
  unpack(expectedSize = this.size): this {
    const { cell } = this;
    if (cell.object === undefined) {
      cell.holdObject(Encoding.SortedSetSkiplist, Skiplist.copyOf(this.packed, cell.context, expectedSize));
    }
    return this;
  }

  /** Becomes a listpack again if it fits one. Redis does so when it loads or stores a whole set, and only then. */
  pack(): this {
    const list = this.cell.object as Skiplist | undefined;
    if (list === undefined || !this.fitsListpack(list.size, 0, list.table.entryBytes)) return this;
    const first = list.placeAt(0);
    for (let node = first; node !== NOWHERE; node = list.step(node, false)) {
      if (!this.fitsListpack(0, list.memberAt(node).length, 0)) return this;
    }
    SORTED_SET.initialise(this.cell);
    for (let node = first; node !== NOWHERE; node = list.step(node, false)) {
      this.packed.append(list.memberAt(node), list.scoreAt(node));
    }
    list.release(Number.POSITIVE_INFINITY);
    return this;
  }

  /** The layout as plain data: `count` members from rank `from`, and in a skiplist the search for `sought`. */
  describe(from = 0, count = 64, sought?: BytesLike): SortedSetDescription {
    const { object, bytes, start } = this.cell;
    if (object instanceof Skiplist) {
      return describeSkiplist(object, from, count, sought === undefined ? undefined : Slice.from(sought));
    }
    const listpack = describeListpack(bytes, start, (from + count) * 2);
    listpack.elements.splice(0, from * 2);
    return { encoding: 'listpack', size: this.size, listpack };
  }

  check(): void {
    this.ranking.check();
  }

  private fitsListpack(count: number, longest: number, totalBytes: number): boolean {
    const { zsetMaxListpackEntries, zsetMaxListpackValue } = this.cell.context.limits;
    return (
      count <= zsetMaxListpackEntries && longest <= zsetMaxListpackValue && totalBytes < MAX_STRING_LENGTH
    );
  }

  private updateOrThrow(member: BytesLike, score: number, flags: Update): UpdateOutcome {
    const outcome = this.update(Slice.from(member), requireScore(score), flags);
    if (outcome === UpdateOutcome.NotANumber) throw new RangeError('a score cannot be NaN');
    return outcome;
  }

  private pop(rank: number): Scored | undefined {
    const [popped] = this.range(rank, rank);
    if (popped !== undefined) this.ranking.removeRanks(rank, 1);
    return popped;
  }

  private copy(span: RankSpan): Scored[] {
    const { ranking } = this;
    const members: Scored[] = [];
    for (
      let at = span.firstPlace(ranking);
      members.length < span.count;
      at = ranking.step(at, span.reverse)
    ) {
      members.push([ranking.memberAt(at).toBytes(), ranking.scoreAt(at)]);
    }
    return members;
  }
}

function requireScore(score: number): number {
  if (typeof score === 'number' && !Number.isNaN(score)) return score;
  throw new RangeError(`a score cannot be ${typeof score === 'number' ? score : `of type ${typeof score}`}`);
}
