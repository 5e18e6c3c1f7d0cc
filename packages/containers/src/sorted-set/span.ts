import { Slice } from '@russet/bytes';
import type { ReadonlyRanking } from '../views';
import { PackedRanking } from './packed';
import { ANY_SCORE, NOWHERE, type Place } from './ranking';
import type { Skiplist } from './skiplist';

const SHORT_RANGE = 4;

/** One end of a range of members. */
export class MemberBound {
  readonly member = new Slice();
  exclusive = false;
  /** -1 or 1 puts the bound below or above every member; at 0 it is `member`. */
  infinity = 0;

  /** Whether `member` is on the inner side of this bound: above a minimum (`side` 1), or below a maximum (-1). */
  admits(member: Slice, side: number): boolean {
    const order = side * (this.infinity === 0 ? member.compare(this.member) : -this.infinity);
    return order > 0 || (order === 0 && !this.exclusive);
  }
}

/**
 * A run of ranks and the direction to walk it in. Every kind of range becomes one, so counting,
 * listing, storing and removing need not know which kind it was. Meant to be reused.
 */
export class RankSpan {
  /** The lowest rank. */
  from = 0;
  count = 0;
  reverse = false;

  /** Both ends are included. They count in the direction of the walk, or if negative from its far end. */
  byRank({ size }: ReadonlyRanking, start: number, stop: number, reverse = false): this {
    const first = start < 0 ? Math.max(0, start + size) : start;
    const end = Math.min(size, (stop < 0 ? stop + size : stop) + 1);
    return reverse ? this.between(size - end, size - first, true) : this.between(first, end, false);
  }

  byScore(
    ranking: ReadonlyRanking,
    min: number,
    minExclusive: boolean,
    max: number,
    maxExclusive: boolean,
    reverse = false,
  ): this {
    const from = min === -Infinity && !minExclusive ? 0 : ranking.countBelow(min, undefined, minExclusive);
    const end =
      max === Infinity && !maxExclusive ? ranking.size : ranking.countBelow(max, undefined, !maxExclusive);
    return this.between(from, end, reverse);
  }

  /** Meant for members of equal score. Leaves out the first `offset` that the walk would meet. */
  byMember(ranking: ReadonlyRanking, min: MemberBound, max: MemberBound, reverse = false, offset = 0): this {
    if (ranking instanceof PackedRanking) return this.walkMembers(ranking, min, max, reverse, offset);
    const from = countBelowBound(ranking, min, min.exclusive);
    return this.between(from, endOfMembers(ranking as Skiplist, from, max), reverse).skip(offset);
  }

  /** Leaves out the first ranks of the walk; a negative offset leaves out all. */
  skip(offset: number): this {
    const skipped = offset < 0 ? this.count : Math.min(offset, this.count);
    if (!this.reverse) this.from += skipped;
    this.count -= skipped;
    return this;
  }

  /** Keeps the first ranks of the walk; a negative limit keeps all. */
  take(limit: number): this {
    if (limit < 0 || limit >= this.count) return this;
    if (this.reverse) this.from += this.count - limit;
    this.count = limit | 0;
    return this;
  }

  /** Where the walk starts. */
  firstPlace(ranking: ReadonlyRanking): Place {
    if (this.count === 0) return NOWHERE;
    return ranking.placeAt(this.reverse ? this.from + this.count - 1 : this.from);
  }

  private between(from: number, end: number, reverse: boolean): this {
    this.from = from < end ? from | 0 : 0;
    this.count = from < end ? (end - from) | 0 : 0;
    this.reverse = reverse;
    return this;
  }

  /** Goes from the near end, as Redis does, so that a listpack gives Redis's answer even when its scores differ. */
  private walkMembers(
    ranking: ReadonlyRanking,
    min: MemberBound,
    max: MemberBound,
    reverse: boolean,
    offset: number,
  ): this {
    const { size } = ranking;
    const near = reverse ? max : min;
    const far = reverse ? min : max;
    const side = reverse ? -1 : 1;
    this.between(0, 0, reverse);
    if (size === 0 || offset < 0) return this;
    let place = ranking.placeAt(reverse ? size - 1 : 0);
    if (!far.admits(ranking.memberAt(place), -side)) return this;
    if (!near.admits(ranking.memberAt(ranking.placeAt(reverse ? 0 : size - 1)), side)) return this;
    let skipped = 0;
    for (; !near.admits(ranking.memberAt(place), side); skipped++) place = ranking.step(place, reverse);
    if (!far.admits(ranking.memberAt(place), -side)) return this;
    for (; offset > 0 && place !== NOWHERE; offset--, skipped++) place = ranking.step(place, reverse);
    let count = 0;
    for (; place !== NOWHERE && far.admits(ranking.memberAt(place), -side); count++) {
      place = ranking.step(place, reverse);
    }
    return this.between(0, size, reverse).skip(skipped).take(count);
  }
}

function countBelowBound(ranking: ReadonlyRanking, bound: MemberBound, orEqual: boolean): number {
  if (bound.infinity === 0) return ranking.countBelow(ANY_SCORE, bound.member, orEqual);
  return bound.infinity < 0 ? 0 : ranking.size;
}

/** Just after the search for `from`: the rank after the last that `max` admits. A short range is walked, since a search by member is slow. */
function endOfMembers(ranking: Skiplist, from: number, max: MemberBound): number {
  if (max.infinity === 0 && from + SHORT_RANGE < ranking.size) {
    let place = from === 0 ? ranking.placeAt(0) : ranking.firstUncounted();
    for (let end = from; end <= from + SHORT_RANGE; end++, place = ranking.step(place, false)) {
      if (!max.admits(ranking.memberAt(place), -1)) return end;
    }
  }
  return countBelowBound(ranking, max, !max.exclusive);
}
