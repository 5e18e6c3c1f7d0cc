import { POWERS_OF_TEN } from './plain-decimal';

/*
 * Loitsch's Grisu2, with the powers of ten and the rounding that Redis uses. Its digits always read
 * back as the same double, but about one time in a thousand they are not the shortest that do, so
 * JavaScript's own digits would give other replies and other listpack bytes.
 */

const WORD = 2 ** 32;
const ZERO = 48;

/** An integer of about 64 bits: `high` * 2^32 + `low`. */
class Wide {
  high = 0;
  low = 0;

  /** `low` may be negative or too large; the excess is carried. */
  set(high: number, low: number): this {
    const carry = Math.floor(low / WORD);
    this.high = high + carry;
    this.low = low - carry * WORD;
    return this;
  }

  /** Keeps the upper half of the 128-bit product, rounded. */
  multiply({ high, low }: Wide): this {
    const crossed = lowWord(this.high, low) + lowWord(this.low, high) + highWord(this.low, low);
    const carried = highWord(this.high, low) + highWord(this.low, high) + Math.floor(crossed / WORD + 0.5);
    return this.set(highWord(this.high, high), lowWord(this.high, high) + carried);
  }

  timesTen(): void {
    this.set(this.high * 10, this.low * 10);
  }

  /** The difference, rounded to a double: its sign is exact. */
  minus(other: Wide, extraHigh = 0): number {
    return (this.high - other.high - extraHigh) * WORD + (this.low - other.low);
  }
}

function lowWord(a: number, b: number): number {
  return Math.imul(a, b) >>> 0;
}

/** The rounding error of `a * b` is far below one word, so it vanishes here. */
function highWord(a: number, b: number): number {
  return Math.floor((a * b - lowWord(a, b)) / WORD + 0.5);
}

/** 10^`decimal`, as 64 bits times 2^`binary`. */
interface Power {
  significand: Wide;
  binary: number;
  decimal: number;
}

const FIRST_POWER = -348;
const POWER_STEP = 8;
const powers = new Array<Power | undefined>(87).fill(undefined);

function computePower(decimal: number): Power {
  const binary = Math.floor(decimal * Math.log2(10)) - 63;
  const scale = (base: bigint, exponent: number) => base ** BigInt(Math.max(0, exponent));
  const doubled =
    (2n * scale(10n, decimal) * scale(2n, -binary)) / (scale(10n, -decimal) * scale(2n, binary));
  const bits = (doubled + 1n) >> 1n;
  return { significand: new Wide().set(Number(bits >> 32n), Number(bits & 0xffffffffn)), binary, decimal };
}

/** A power that leaves 32 to 60 fraction bits when it multiplies 64 bits times 2^`exponent`. */
function powerFor(exponent: number): Power {
  const estimate = Math.trunc(-(exponent + 87) * Math.LOG10E * Math.LN2);
  for (let index = Math.trunc((estimate - FIRST_POWER) / POWER_STEP); ; ) {
    const power = powers[index] ?? computePower(FIRST_POWER + index * POWER_STEP);
    powers[index] = power;
    const fractionBits = -(exponent + power.binary + 64);
    if (fractionBits >= 32 && fractionBits <= 60) return power;
    index += fractionBits > 60 ? 1 : -1;
  }
}

const bits = new DataView(new ArrayBuffer(8));
/** The top of the interval that rounds to the value, less the digits taken so far. */
const rest = new Wide();
/** From the top of the interval to its bottom, and to the value. */
const width = new Wide();
const distance = new Wide();

/** A positive finite double as ASCII `digits` times 10^`power`. */
export class DecimalDigits {
  readonly digits = new Uint8Array(20);
  count = 0;
  power = 0;

  convert(value: number): void {
    bits.setFloat64(0, value);
    const biased = bits.getUint32(0) >>> 20;
    const high = (bits.getUint32(0) & 0xfffff) | (biased === 0 ? 0 : 0x100000);
    const low = bits.getUint32(4);
    // Shifted to fill 64 bits, the significand has room for the midpoints to its neighbours.
    const shift = high === 0 ? 32 + Math.clz32(low) : Math.clz32(high);
    const step = shift < 31 ? 1 << shift : 2 ** shift;
    const stepDown = high === 0x100000 && low === 0 ? step / 2 : step;
    const exponent = Math.max(biased, 1) - 1075 - shift;
    const { significand, binary, decimal } = powerFor(exponent);

    distance.set(high * step, low * step);
    rest.set(distance.high, distance.low + step / 2).multiply(significand);
    width.set(distance.high, distance.low - stepDown / 2).multiply(significand);
    distance.multiply(significand);
    // Each end moves in by one, to allow for the rounding of the products.
    rest.set(rest.high, rest.low - 1);
    width.set(rest.high - width.high, rest.low - width.low - 1);
    distance.set(rest.high - distance.high, rest.low - distance.low);

    this.count = 0;
    this.power = this.generate(1 << (-(exponent + binary + 64) - 32)) - decimal;
  }

  /** Takes digits until they fall in the interval, and returns the last one's place. `one` is in high words. */
  private generate(one: number): number {
    for (let place = 9; place >= 0; place--) {
      const unit = POWERS_OF_TEN[place] * one;
      this.takeDigit(unit);
      if (rest.minus(width) <= 0) {
        this.approachValue(unit);
        return place;
      }
    }
    for (let place = -1; ; place--) {
      rest.timesTen();
      width.timesTen();
      distance.timesTen();
      this.takeDigit(one);
      if (rest.minus(width) < 0) {
        this.approachValue(one);
        return place;
      }
    }
  }

  private takeDigit(unit: number): void {
    const digit = Math.floor(rest.high / unit);
    if (digit > 0 || this.count > 0) this.digits[this.count++] = ZERO + digit;
    rest.high -= digit * unit;
  }

  /** Lowers the last digit while that stays in the interval and comes closer to the value. */
  private approachValue(unit: number): void {
    while (width.minus(rest, unit) >= 0 && distance.minus(rest, unit / 2) > 0) {
      this.digits[this.count - 1]--;
      rest.high += unit;
    }
  }
}
