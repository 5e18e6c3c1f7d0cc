import {
  checkListpack,
  invariant,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  type ListpackValue,
  listpackCount,
  listpackDelete,
  listpackEnd,
  listpackFind,
  listpackInsertPair,
  listpackNext,
  listpackPrevious,
  listpackSeek,
  listpackSkip,
  MAX_DOUBLE_TEXT_LENGTH,
  parseDoubleLoosely,
  Slice,
  wholeDouble,
  writeDouble,
} from '@russet/bytes/internals';
import type { Cell } from '../cell';
import { isBelow, NOWHERE, type Place, type Ranking } from './ranking';

const scoreText = new Slice(new Uint8Array(MAX_DOUBLE_TEXT_LENGTH));

function packScore(score: number): ListpackValue {
  return wholeDouble(score) ?? scoreText.point(scoreText.bytes, 0, writeDouble(scoreText.bytes, 0, score));
}

/**
 * A small sorted set: a listpack in rank order, whose scores are integers where they can be, or else text.
 *
 *     | header | member | score | member | score | ... | ff |
 */
export class PackedRanking implements Ranking {
  private readonly members = new ListpackReader();
  private readonly scores = new ListpackReader();
  /** The rank of the position that `locate` last returned. */
  private locatedRank = 0;

  constructor(private readonly cell: Cell) {}

  get size(): number {
    return listpackCount(this.cell.bytes, this.cell.start) >> 1;
  }

  find(member: Slice): Place {
    return orNowhere(listpackFind(this.cell.bytes, this.cell.start, LISTPACK_HEADER_SIZE, member, 2));
  }

  placeAt(rank: number): Place {
    return listpackSeek(this.cell.bytes, this.cell.start, rank * 2);
  }

  firstFrom(score: number): Place {
    const position = this.locate(score, undefined, false);
    return position === listpackEnd(this.cell.bytes, this.cell.start) ? NOWHERE : position;
  }

  rankOf(place: Place): number {
    const { bytes, start } = this.cell;
    let rank = 0;
    for (let at = LISTPACK_HEADER_SIZE; at < place; at = listpackSkip(bytes, start, at, 2)) rank++;
    return rank;
  }

  step(place: Place, reverse: boolean): Place {
    const { bytes, start } = this.cell;
    if (!reverse) return orNowhere(listpackNext(bytes, start, listpackNext(bytes, start, place)));
    const score = listpackPrevious(bytes, start, place);
    return score < 0 ? NOWHERE : listpackPrevious(bytes, start, score);
  }

  memberAt(place: Place): Slice {
    return this.members.read(this.cell.bytes, this.cell.start, place);
  }

  scoreAt(place: Place): number {
    const { bytes, start } = this.cell;
    const score = this.scores.value(bytes, start, listpackNext(bytes, start, place));
    if (typeof score === 'number') return score;
    return typeof score === 'object' ? (parseDoubleLoosely(score) ?? 0) : Number(score);
  }

  countBelow(score: number, member: Slice | undefined, orEqual: boolean): number {
    this.locate(score, member, orEqual);
    return this.locatedRank;
  }

  insert(member: Slice, score: number): void {
    listpackInsertPair(this.cell, this.locate(score, member, false), member, packScore(score));
  }

  /** For a member that ranks above all the others. */
  append(member: Slice, score: number): void {
    listpackInsertPair(this.cell, listpackEnd(this.cell.bytes, this.cell.start), member, packScore(score));
  }

  rescore(place: Place, member: Slice, score: number): void {
    this.remove(place);
    this.insert(member, score);
  }

  remove(place: Place): void {
    listpackDelete(this.cell, place, 2);
  }

  removeRanks(from: number, count: number): void {
    listpackDelete(this.cell, this.placeAt(from), count * 2);
  }

  check(): void {
    checkListpack(this.cell);
    invariant(listpackCount(this.cell.bytes, this.cell.start) % 2 === 0, 'each member has a score');
    for (let rank = 0; rank < this.size; rank++) {
      const place = this.placeAt(rank);
      const member = this.memberAt(place).clone();
      invariant(this.find(member) === place, 'no member comes twice');
      invariant(this.countBelow(this.scoreAt(place), member, false) === rank, 'the members are in order');
    }
  }

  /** The position of the first member that is not below a bound, or that of the end marker. */
  private locate(score: number, member: Slice | undefined, orEqual: boolean): number {
    const end = listpackEnd(this.cell.bytes, this.cell.start);
    // Scores often only grow, as times do.
    const last = this.step(end, true);
    let rank = last !== NOWHERE && this.scoreAt(last) < score ? this.size : 0;
    let place = rank > 0 ? end : LISTPACK_HEADER_SIZE;
    for (; place < end; rank++) {
      const own = this.scoreAt(place);
      if (own > score) break;
      if (!(own < score) && !isBelow(member ? this.memberAt(place).compare(member) : 0, orEqual)) break;
      place = this.scores.next < 0 ? end : this.scores.next;
    }
    this.locatedRank = rank;
    return place;
  }
}

function orNowhere(position: number): Place {
  return position < 0 ? NOWHERE : position;
}
