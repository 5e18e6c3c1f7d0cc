import {
  checkListpack,
  integerAt,
  invariant,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  type ListpackValue,
  listpackCount,
  listpackDelete,
  listpackElementSize,
  listpackEnd,
  listpackFind,
  listpackInsertPair,
  listpackNext,
  listpackPrevious,
  listpackRelocate,
  listpackSeek,
  listpackSkip,
  listpackWrite,
  MAX_DOUBLE_TEXT_LENGTH,
  parseDoubleLoosely,
  Slice,
  sizeAt,
  sizeBefore,
  stringHeadSize,
  stringLengthAt,
  wholeDouble,
  wordAddressable,
  writeDouble,
} from '@russet/bytes/internals';
import type { Cell } from '../cell';
import { isBelow, NOWHERE, type Place, type Ranking } from './ranking';

const scoreText = new Slice(wordAddressable(MAX_DOUBLE_TEXT_LENGTH));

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
  private readonly text = new Slice();
  /** The rank of the position that `locate` last returned, if it began at the first. */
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
    return scoreIn(bytes, start + place + sizeAt(bytes, start + place), this.text);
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
    const { cell } = this;
    const after = listpackSkip(cell.bytes, cell.start, place, 2);
    const before = this.locate(
      score,
      member,
      false,
      score > this.scoreAt(place) ? after : LISTPACK_HEADER_SIZE,
    );
    const packed = packScore(score);
    const size = listpackElementSize(member) + listpackElementSize(packed);
    const room = listpackRelocate(cell, place, after - place, size, before);
    listpackWrite(cell.bytes, cell.start, listpackWrite(cell.bytes, cell.start, room, member), packed);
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

  /** The position of the first member from `from` on that is not below a bound, or that of the end marker. */
  private locate(
    score: number,
    member: Slice | undefined,
    orEqual: boolean,
    from = LISTPACK_HEADER_SIZE,
  ): number {
    const { bytes, start } = this.cell;
    const end = start + listpackEnd(bytes, start);
    let at = start + from;
    // Scores often only grow, as times do.
    if (at < end && scoreIn(bytes, end - sizeBefore(bytes, end), this.text) < score) {
      this.locatedRank = this.size;
      return end - start;
    }
    let rank = 0;
    for (; at < end; rank++) {
      const scoreAt = at + sizeAt(bytes, at);
      const own = scoreIn(bytes, scoreAt, this.text);
      if (own > score) break;
      if (!(own < score) && !isBelow(member ? this.memberAt(at - start).compare(member) : 0, orEqual)) break;
      at = scoreAt + sizeAt(bytes, scoreAt);
    }
    this.locatedRank = rank;
    return at - start;
  }
}

/** The score whose element is at an offset. */
function scoreIn(bytes: Uint8Array, at: number, text: Slice): number {
  const headSize = stringHeadSize(bytes[at]);
  if (headSize === 0) {
    const integer = integerAt(bytes, at);
    return typeof integer === 'number' ? integer : Number(integer);
  }
  return parseDoubleLoosely(text.point(bytes, at + headSize, at + headSize + stringLengthAt(bytes, at))) ?? 0;
}

function orNowhere(position: number): Place {
  return position < 0 ? NOWHERE : position;
}
