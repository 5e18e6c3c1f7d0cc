import { parseDoubleLoosely, type Slice } from '@russet/bytes/internals';
import type { ReadonlyRanking } from '@russet/containers/internals';
import { MemberBound, RankSpan } from '@russet/containers/internals';
import { integerArgument } from '../../arguments';
import { failure, SYNTAX_ERROR } from '../../errors';

export enum By {
  Rank,
  Score,
  Lex,
}

const EXCLUSIVE = 40;
const HIGHEST = 43;
const LOWEST = 45;
const INCLUSIVE = 91;

const BAD_SCORE = failure('min or max is not a float');
const BAD_MEMBER = failure('min or max not valid string range item');

/** One end of a range, of whichever kind. */
class Bound extends MemberBound {
  /** The rank or score. */
  value = 0;

  read(text: Slice, by: By): void {
    if (by === By.Rank) {
      this.value = integerArgument(text);
      return;
    }
    const { bytes, start, end } = text;
    const marker = start < end ? bytes[start] : 0;
    this.exclusive = marker === EXCLUSIVE;
    const rest = this.member.point(bytes, start + 1, end);
    if (by === By.Score) {
      const score = parseDoubleLoosely(this.exclusive ? rest : text);
      if (score === undefined) throw BAD_SCORE;
      this.value = score;
    } else if (this.exclusive || marker === INCLUSIVE) {
      this.infinity = 0;
    } else {
      // Redis reads these two as C strings, which end at a zero byte.
      const standsAlone = rest.length <= 0 || bytes[rest.start] === 0;
      if (!standsAlone || (marker !== HIGHEST && marker !== LOWEST)) throw BAD_MEMBER;
      this.infinity = marker === HIGHEST ? 1 : -1;
    }
  }
}

/** The range that a command names. Arguments are read before the key is opened, and resolved after. */
export class RangeQuery {
  by = By.Rank;
  withScores = false;
  private reverse = false;
  private offset = 0;
  private limit = -1;
  private readonly min = new Bound();
  private readonly max = new Bound();
  private readonly span = new RankSpan();

  /** Reads `key min max`, from the command's first argument. */
  readPlain(args: Slice[], by: By): this {
    this.reset(by, false);
    return this.readBounds(args[2], args[3]);
  }

  /** Reads two bounds at `at` and the options after them. An undefined `by` lets the options choose it and REV. */
  read(args: Slice[], at: number, by: By | undefined, reverse: boolean, allowsScores: boolean): this {
    this.reset(by ?? By.Rank, reverse);
    for (let i = at + 2; i < args.length; i++) {
      const option = args[i];
      if (allowsScores && option.is('withscores')) {
        this.withScores = true;
      } else if (option.is('limit') && i + 2 < args.length) {
        this.offset = integerArgument(args[++i]);
        this.limit = integerArgument(args[++i]);
      } else if (by !== undefined || !this.readChoice(option)) {
        throw SYNTAX_ERROR;
      }
    }
    if (this.by === By.Rank && this.limit !== -1) {
      throw failure('syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX');
    }
    if (this.by === By.Lex && this.withScores) {
      throw failure('syntax error, WITHSCORES not supported in combination with BYLEX');
    }
    const maxComesFirst = this.reverse && this.by !== By.Rank;
    return maxComesFirst ? this.readBounds(args[at + 1], args[at]) : this.readBounds(args[at], args[at + 1]);
  }

  resolve(ranking: ReadonlyRanking): RankSpan {
    const { span, min, max, reverse, offset, limit } = this;
    if (this.by === By.Rank) return span.byRank(ranking, min.value, max.value, reverse);
    if (this.by === By.Lex) return span.byMember(ranking, min, max, reverse, offset).take(limit);
    return span
      .byScore(ranking, min.value, min.exclusive, max.value, max.exclusive, reverse)
      .skip(offset)
      .take(limit);
  }

  private reset(by: By, reverse: boolean): void {
    this.by = by;
    this.reverse = reverse;
    this.withScores = false;
    this.offset = 0;
    this.limit = -1;
  }

  /** Each choice may be made only once. */
  private readChoice(option: Slice): boolean {
    if (!this.reverse && option.is('rev')) this.reverse = true;
    else if (this.by === By.Rank && option.is('byscore')) this.by = By.Score;
    else if (this.by === By.Rank && option.is('bylex')) this.by = By.Lex;
    else return false;
    return true;
  }

  private readBounds(min: Slice, max: Slice): this {
    this.min.read(min, this.by);
    this.max.read(max, this.by);
    return this;
  }
}
