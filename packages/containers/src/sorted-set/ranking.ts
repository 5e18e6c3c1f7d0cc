import type { Slice } from '@russet/bytes';

/** Where a member lies: a listpack position or a skiplist node. It is valid until the next change. */
export type Place = number;

export const NOWHERE: Place = 0;

/** Neither above nor below any score, so a search with it goes by member alone. */
export const ANY_SCORE = Number.NaN;

/** Members in order of score and then of bytes, as both encodings offer them. Ranks count from 0. */
export interface Ranking {
  readonly size: number;
  find(member: Slice): Place;
  /** The rank must exist. */
  placeAt(rank: number): Place;
  /** The first member with at least this score. */
  firstFrom(score: number): Place;
  rankOf(place: Place): number;
  /** The next higher member, or with `reverse` the next lower. */
  step(place: Place, reverse: boolean): Place;
  /** The slice is reused by the next call. */
  memberAt(place: Place): Slice;
  scoreAt(place: Place): number;
  /** How many members come before this score and member (without one, this score), and with `orEqual` at it. */
  countBelow(score: number, member: Slice | undefined, orEqual: boolean): number;
  /** The member must be new, and must not point into this ranking. */
  insert(member: Slice, score: number): void;
  /** `member` is the one at `place`, in bytes of the caller's own. */
  rescore(place: Place, member: Slice, score: number): void;
  remove(place: Place): void;
  /** All the ranks must exist. */
  removeRanks(from: number, count: number): void;
  check(): void;
}

/** Whether a member that compares with a bound as `order` counts as below it. */
export function isBelow(order: number, orEqual: boolean): boolean {
  return order < 0 || (orEqual && order === 0);
}
