/*
 * A compressed chunk, after Pelkonen et al., "Gorilla" (VLDB 2015). The first sample is kept beside the block. Each
 * other is a time and a value, in a stream of bits that fills each byte from its low end:
 *
 *     time, as the change in the gap since the sample before; the gap starts at 0
 *         | 0 |                        none
 *         | 1 0 | 5 bits |             and so on: 110 has 8 bits, 1110 has 11, 11110 has 15, 111110 has 32
 *         | 1 1 1 1 1 1 | 64 bits |
 *
 *     value, as its XOR with the one before
 *         | 0 |                                                    the same value
 *         | 1 0 | the window's bits |                              the bits that differ lie in the last window
 *         | 1 1 | leading zeros: 5 | width - 1: 6 | its bits |     a new window
 */

import { type Int64, int32At, narrow, offsetOf, type Slice, setInt32At } from '@russet/bytes/internals';
import { minus, plus } from '../time';
import { Chunk, type Cursor, setDouble } from './chunk';

/** By the number of ones that a time starts with. */
export const CHANGE_BITS = [0, 5, 8, 11, 15, 32, 64];
export const MOST_ONES = 6;
/** What it costs to state a window. */
export const WINDOW_BITS = 11;
/** No value fits a window with this many zeros on both sides. */
const NO_WINDOW = 32;
const GROWTH_BYTES = 32;

const double = new DataView(new ArrayBuffer(8));

export class GorillaChunk extends Chunk {
  bits = 0;
  firstHigh = 0;
  firstLow = 0;
  gap: Int64 = 0;
  /** The halves of the last value. */
  high = 0;
  low = 0;
  leading = NO_WINDOW;
  trailing = NO_WINDOW;
  // The state before the last value, so that a counter can rewrite it. Unknown while `valueAt` is 0.
  private valueAt = 0;
  private priorHigh = 0;
  private priorLow = 0;
  private priorWindow = 0;

  /** Takes saved bytes, once its first sample is set, and says whether they are just that many samples, in order. */
  restore(data: Slice, count: number, bits: number): boolean {
    this.bits = bits;
    this.fill(data.bytes, data.start, this.usedBytes);
    const reader = this.reader(count);
    if (!this.retrace(reader) || reader.position !== bits) return false;
    const { gap, high, low, leading, trailing } = reader;
    Object.assign(this, { gap, high, low, leading, trailing });
    return true;
  }

  get usedBytes(): number {
    return (this.bits + 7) >>> 3;
  }

  append(time: Int64, value: number): boolean {
    if (this.count === 0) {
      this.setFirst(value);
    } else {
      const gap = minus(time, this.lastTime);
      if (!this.write(minus(gap, this.gap), value)) return false;
      this.gap = gap;
    }
    this.noteAppended(time, value);
    return true;
  }

  forceAppend(time: Int64, value: number): void {
    while (!this.append(time, value)) this.size += GROWTH_BYTES;
  }

  replaceLast(value: number): boolean {
    if (this.count === 1) {
      this.setFirst(value);
    } else {
      if (this.valueAt === 0) return false;
      // First, so that running out of memory leaves the old value.
      this.reserve((this.valueAt + 2 + WINDOW_BITS + 64 + 7) >>> 3);
      this.bits = this.valueAt;
      this.high = this.priorHigh;
      this.low = this.priorLow;
      this.leading = this.priorWindow >> 8;
      this.trailing = this.priorWindow & 255;
      while (!this.write(undefined, value)) this.size += GROWTH_BYTES;
    }
    this.lastValue = value;
    return true;
  }

  fit(): void {
    const spare = (this.size * 8 - this.bits) >>> 3;
    if (spare > 1) this.size = ((this.size - spare + 1) & ~7) + 8;
  }

  reader(count = this.count): GorillaReader {
    return new GorillaReader(this, count, this.heap.view(this.ref), offsetOf(this.ref), this.capacity);
  }

  blank(size: number): GorillaChunk {
    return new GorillaChunk(this.heap, size);
  }

  private setFirst(value: number): void {
    setDouble(double, 0, value);
    this.firstLow = this.low = int32At(double, 0);
    this.firstHigh = this.high = int32At(double, 4);
  }

  /** Writes a time, if given, and a value; or nothing, if they do not fit. */
  private write(change: Int64 | undefined, value: number): boolean {
    setDouble(double, 0, value);
    const low = int32At(double, 0) ^ this.low;
    const high = int32At(double, 4) ^ this.high;
    const leading = Math.min(31, Math.clz32(high));
    const trailing = low === 0 ? 32 + trailingZeros(high) : trailingZeros(low);
    const width = 64 - leading - trailing;
    const keptWidth = 64 - this.leading - this.trailing;
    const isSame = (high | low) === 0;
    const keepsWindow =
      leading >= this.leading && trailing >= this.trailing && keptWidth < width + WINDOW_BITS;
    const ones = change === undefined ? 0 : onesFor(change);
    const timeBits = change === undefined ? 0 : Math.min(ones + 1, MOST_ONES) + CHANGE_BITS[ones];
    const end = this.bits + timeBits + (isSame ? 1 : 2 + (keepsWindow ? keptWidth : WINDOW_BITS + width));
    if (end > this.size * 8) return false;
    this.reserve((end + 7) >>> 3);

    if (change !== undefined) this.writeChange(change, ones);
    this.valueAt = this.bits;
    this.priorHigh = this.high;
    this.priorLow = this.low;
    this.priorWindow = (this.leading << 8) | this.trailing;
    if (isSame) {
      this.put(0, 1);
      return true;
    }
    if (keepsWindow) {
      this.put(0b01, 2);
    } else {
      this.put(0b11 | (leading << 2) | ((width - 1) << 7), 2 + WINDOW_BITS);
      this.leading = leading;
      this.trailing = trailing;
    }
    if (this.trailing < 32) this.put(low >> this.trailing, 32 - this.trailing);
    const skipped = Math.max(0, this.trailing - 32);
    this.put(high >> skipped, 32 - this.leading - skipped);
    this.high ^= high;
    this.low ^= low;
    return true;
  }

  private writeChange(change: Int64, ones: number): void {
    this.put((1 << ones) - 1, Math.min(ones + 1, MOST_ONES));
    if (ones === MOST_ONES) {
      this.put(Number(BigInt.asIntN(32, BigInt(change))), 32);
      this.put(Number(BigInt(change) >> 32n), 32);
    } else if (ones > 0) {
      this.put(Number(change) | 0, CHANGE_BITS[ones]);
    }
  }

  /** The low 1 to 32 bits of `value`. The rest of their word becomes 0, so a block needs no clearing. */
  private put(value: number, width: number): void {
    const view = this.heap.view(this.ref);
    const at = offsetOf(this.ref) + ((this.bits >>> 5) << 2);
    const shift = this.bits & 31;
    const field = value & (-1 >>> (32 - width));
    setInt32At(view, at, (int32At(view, at) & ~(-1 << shift)) | (field << shift));
    if (shift + width > 32) setInt32At(view, at + 4, field >>> (32 - shift));
    this.bits += width;
  }
}

export class GorillaReader implements Cursor {
  time: Int64;
  value = 0;
  gap: Int64 = 0;
  high: number;
  low: number;
  leading = NO_WINDOW;
  trailing = NO_WINDOW;
  /** In bits. */
  position = 0;
  private index = 0;
  private readonly end: number;

  constructor(
    { firstTime, firstHigh, firstLow }: Pick<GorillaChunk, 'firstTime' | 'firstHigh' | 'firstLow'>,
    private readonly count: number,
    private readonly view: DataView,
    private readonly start: number,
    length: number,
  ) {
    this.time = firstTime;
    this.high = firstHigh;
    this.low = firstLow;
    this.end = start + length;
  }

  next(): boolean {
    if (this.index === this.count) return false;
    if (this.index++ > 0) {
      const head = this.peek();
      if ((head & 1) === 0) this.position++;
      else this.readChange(head);
      this.time = plus(this.time, this.gap);
      const flags = this.peek();
      if ((flags & 1) === 0) {
        this.position++;
        return true;
      }
      this.readDifference(flags);
    }
    setInt32At(double, 0, this.low);
    setInt32At(double, 4, this.high);
    this.value = double.getFloat64(0, true);
    return true;
  }

  private readChange(head: number): void {
    const ones = Math.min(MOST_ONES, trailingZeros(~head));
    this.position += Math.min(ones + 1, MOST_ONES);
    if (ones === MOST_ONES) {
      const low = BigInt(this.take(32) >>> 0);
      this.gap = plus(this.gap, narrow((BigInt(this.take(32)) << 32n) + low));
    } else {
      const unused = 32 - CHANGE_BITS[ones];
      this.gap = plus(this.gap, (this.take(CHANGE_BITS[ones]) << unused) >> unused);
    }
  }

  private readDifference(flags: number): void {
    this.position += 2;
    if (flags & 2) {
      this.leading = (flags >> 2) & 31;
      this.trailing = 63 - this.leading - ((flags >> 7) & 63);
      this.position += WINDOW_BITS;
      // Only in damaged bytes. Past any end, the position makes them fail their check.
      if (this.trailing < 0) this.position = 2 ** 30;
    }
    const { leading, trailing } = this;
    if (trailing < 32) this.low ^= this.take(32 - trailing) << trailing;
    const skipped = Math.max(0, trailing - 32);
    if (leading + skipped < 32) this.high ^= this.take(32 - leading - skipped) << skipped;
  }

  private take(width: number): number {
    const field = this.peek() & (-1 >>> (32 - width));
    this.position += width;
    return field;
  }

  /** The next 32 bits. */
  private peek(): number {
    const at = this.start + ((this.position >>> 5) << 2);
    const shift = this.position & 31;
    const first = at < this.end ? int32At(this.view, at) : 0;
    const second = at + 4 < this.end ? int32At(this.view, at + 4) : 0;
    return (first >>> shift) | ((second << 1) << (31 - shift));
  }
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

function onesFor(change: Int64): number {
  if (change === 0) return 0;
  if (typeof change !== 'number' || change !== (change | 0)) return MOST_ONES;
  const width = 33 - Math.clz32(change ^ (change >> 31));
  let ones = 1;
  while (CHANGE_BITS[ones] < width) ones++;
  return ones;
}
