import {
  KEPT_BYTES,
  MAX_STRING_LENGTH,
  mergeSort,
  NO_BYTES,
  Slice,
  StringList,
  spareDoubles,
  spareInts,
} from '@russet/bytes/internals';
import { filled } from '../cell';
import type { Context } from '../context';
import { PackedRanking } from './packed';
import type { Skiplist } from './skiplist';
import { SORTED_SET, SortedSet } from './sorted-set';

/** Distinct members and their scores, gathered in any order and then sorted once. Meant to be reused. */
export class ScoredList {
  /** How many are ranked, after `sort`. */
  size = 0;
  private readonly members = new StringList();
  private readonly spareScores = spareDoubles();
  private readonly spareOrder = spareInts();
  /** By the order of `push`. They may be changed until `sort`, which leaves out those that are NaN. */
  scores = this.spareScores.take(0);
  private order = this.spareOrder.take(0);
  private readonly member = new Slice();
  private readonly rival = new Slice();
  private set: SortedSet | undefined = undefined;

  /** Returns the index in `scores`. */
  push(member: Slice, score: number): number {
    const index = this.members.length;
    if (index === this.scores.length) {
      const old = this.scores;
      this.scores = this.spareScores.take(index * 2);
      this.scores.set(old);
    }
    this.members.push(member);
    this.scores[index] = score;
    return index;
  }

  sort(): this {
    const { members, scores } = this;
    const order = this.spareOrder.take(members.length);
    let size = 0;
    for (let i = 0; i < members.length; i++) if (!Number.isNaN(scores[i])) order[size++] = i;
    mergeSort(order, size, scores, this.byMember);
    this.order = order;
    this.size = size;
    return this;
  }

  /** The slice is reused by the next call. */
  memberAt(rank: number): Slice {
    return this.members.read(this.order[rank], this.member) as Slice;
  }

  scoreAt(rank: number): number {
    return this.scores[this.order[rank]];
  }

  /** The ranked members as a listpack if they fit one. Store it before `clear`, which reuses its bytes. */
  toSortedSet(context: Context): SortedSet {
    const { size } = this;
    let longest = 0;
    let total = 0;
    for (let rank = 0; rank < size && size <= context.limits.zsetMaxListpackEntries; rank++) {
      const { length } = this.memberAt(rank);
      longest = Math.max(longest, length);
      total += length;
    }
    this.set ??= new SortedSet(context);
    return filled(this.set, (set) => {
      if (total < MAX_STRING_LENGTH / 2) set.reserve(size, longest);
      else set.unpack(size);
      const { ranking } = set;
      if (ranking instanceof PackedRanking) {
        for (let rank = 0; rank < size; rank++) ranking.append(this.memberAt(rank), this.scoreAt(rank));
      } else {
        (ranking as Skiplist).fillFrom(this);
      }
    });
  }

  /** Keeps a little memory for the next use. */
  clear(): void {
    const { set } = this;
    if (set?.encoding === 'listpack' && set.cell.bytes.length <= KEPT_BYTES) SORTED_SET.initialise(set.cell);
    else this.set = undefined;
    this.size = 0;
    this.members.clear();
    this.member.point(NO_BYTES, 0, 0);
    this.rival.point(NO_BYTES, 0, 0);
    this.scores = this.spareScores.take(0);
    this.order = this.spareOrder.take(0);
  }

  private readonly byMember = (a: number, b: number): number =>
    (this.members.read(a, this.member) as Slice).compare(this.members.read(b, this.rival) as Slice);
}
