import {
  addLongDoubles,
  addOrdinary,
  DoubleDouble,
  INT64_MAX,
  INT64_MIN,
  type Int64,
  isFiniteLongDouble,
  isLongDoubleBelow,
  LONG_DOUBLE_ZERO,
  type LongDouble,
  layOutGeneral,
  narrow,
  parseInt64,
  parseLongDouble,
  parseOrdinary,
  type Slice,
} from '@russet/bytes/internals';
import { doubleOfElement } from '@russet/containers/internals';

const MINUS = 45;
const DIGITS = 17;

function exactly(value: number): LongDouble {
  if (!Number.isFinite(value)) return { significand: value < 0 ? -1n : 1n, exponent: Infinity };
  const exponent = Math.floor(Math.log2(Math.abs(value))) - 54;
  return value === 0 ? LONG_DOUBLE_ZERO : { significand: BigInt(value / 2 ** exponent), exponent };
}

/** An element as a number, in the long double of x86. One of everyday size is a pair of doubles, and costs no BigInt. */
export class Quantity {
  private readonly pair = new DoubleDouble();
  /** Any other finite one but zero. The pair then has only its sign. */
  private rare: LongDouble | undefined = undefined;

  /** Says whether the text is a number. */
  read(text: Slice): boolean {
    const integer = parseInt64(text);
    const double = typeof integer === 'number' ? integer : doubleOfElement(text);
    this.hold(double ?? 0);
    if (double !== undefined || (parseOrdinary(text, this.pair) && this.pair.high !== 0)) return true;
    const value = parseLongDouble(text);
    const sign = text.bytes[text.start] === MINUS ? -1 : 1;
    if (value?.significand === 0n) this.hold(sign * 0);
    else if (value !== undefined) this.holdExact(value, sign);
    return value !== undefined;
  }

  copy({ pair, rare }: Quantity): void {
    this.hold(pair.high);
    this.pair.low = pair.low;
    this.rare = rare;
  }

  add(term: Quantity): void {
    const { pair } = this;
    const rough = pair.high + term.pair.high;
    const areOrdinary = this.rare === undefined && term.rare === undefined;
    const isWhole = this.isSafeInteger && term.isSafeInteger && Number.isSafeInteger(rough);
    if (isWhole || !Number.isFinite(rough)) this.hold(rough);
    else if (!areOrdinary || !addOrdinary(pair, term.pair))
      this.holdExact(addLongDoubles(this.exact, term.exact), Math.sign(pair.high));
  }

  isBelow(other: Quantity): boolean {
    const { high, low } = this.pair;
    if (this.rare !== undefined || other.rare !== undefined)
      return isLongDoubleBelow(this.exact, other.exact);
    return high < other.pair.high || (high === other.pair.high && low < other.pair.low);
  }

  /** Rounded toward zero; undefined beyond 64 signed bits. */
  truncated(): Int64 | undefined {
    const { high } = this.pair;
    if (this.isSafeInteger || (this.rare === undefined && high % 1 !== 0 && Number.isFinite(high)))
      return Math.trunc(high);
    const { exact } = this;
    const isAbove = isLongDoubleBelow({ significand: INT64_MAX, exponent: 0 }, exact);
    if (isAbove || isLongDoubleBelow(exact, { significand: INT64_MIN, exponent: 0 })) return undefined;
    const { significand, exponent } = exact;
    return narrow(exponent < 0 ? significand / (1n << BigInt(-exponent)) : significand << BigInt(exponent));
  }

  /** As C's `%.17Lg`. */
  toString(): string {
    const { high } = this.pair;
    const sign = high < 0 || Object.is(high, -0) ? '-' : '';
    if (!Number.isFinite(high)) return Number.isNaN(high) ? 'nan' : `${sign}inf`;
    if (this.isSafeInteger) return sign + Math.abs(high);
    const { significand, exponent } = this.exact;
    const size = significand < 0n ? -significand : significand;
    const all = String(exponent < 0 ? size * 5n ** BigInt(-exponent) : size << BigInt(exponent));
    const kept = BigInt(all.slice(0, DIGITS));
    const rest = all.slice(DIGITS);
    const roundsUp = /^50*$/.test(rest) ? kept % 2n === 1n : rest > '5';
    const rounded = String(roundsUp ? kept + 1n : kept);
    const power = rounded.length + rest.length - 1 + Math.min(exponent, 0);
    return sign + layOutGeneral(rounded.replace(/0+$/, ''), power, DIGITS);
  }

  private get isSafeInteger(): boolean {
    return this.rare === undefined && this.pair.low === 0 && Number.isSafeInteger(this.pair.high);
  }

  private get exact(): LongDouble {
    const { high, low } = this.pair;
    return (
      this.rare ?? (low === 0 ? exactly(high) : (addLongDoubles(exactly(high), exactly(low)) as LongDouble))
    );
  }

  private hold(value: number): void {
    this.pair.high = value;
    this.pair.low = 0;
    this.rare = undefined;
  }

  /** Undefined stands for an overflow toward `sign`. */
  private holdExact(value: LongDouble | undefined, sign: number): void {
    const fits = value !== undefined && isFiniteLongDouble(value);
    this.hold(fits ? Math.sign(Number(value.significand)) : sign * Infinity);
    if (fits && value.significand !== 0n) this.rare = value;
  }
}
