import {
  type Int64,
  narrow,
  readBigEndian32,
  Slice,
  wordAddressable,
  writeBigEndian32,
} from '@russet/bytes/internals';

export const RAW_ID_BYTES = 16;

const HALF = 2 ** 32;
/** A high half below this makes a safe integer. */
const SAFE_HIGH = 2 ** 21;
const DASH = 45;
const ZERO = 48;
const MAX_PARSED_BYTES = 127;
const UINT64_MAX = 2n ** 64n - 1n;

/** The greatest value of either part of an ID. Parts are set modulo 2^64, so it needs no BigInt. */
export const MAX_ID_PART = -1;

/** What the friendly methods take for an ID: `'5-1'`, or `'5'` with the sequence number left out. */
export type StreamIdLike = StreamId | string;

function join(high: number, low: number): Int64 {
  if (high === 0) return low >>> 0;
  return high >>> 0 < SAFE_HIGH ? high * HALF + (low >>> 0) : (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

/** The halves of an integer, modulo 2^64. */
function highOf(value: Int64): number {
  if (typeof value !== 'number') return Number(BigInt.asIntN(32, value >> 32n));
  return (value | 0) === value ? value >> 31 : Math.floor(value / HALF) | 0;
}

function lowOf(value: Int64): number {
  return typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value));
}

/** Of two halves that differ. */
function order(half: number, other: number): number {
  return half >>> 0 < other >>> 0 ? -1 : 1;
}

function difference(half: number, other: number): number {
  return (half >>> 0) - (other >>> 0);
}

/** The signed 64-bit integer that two differences of halves amount to. */
function signedDifference(high: number, low: number): Int64 {
  if (Math.abs(high) < SAFE_HIGH - 1) return high * HALF + low;
  return narrow(BigInt.asIntN(64, (BigInt(high) << 32n) + BigInt(low)));
}

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/** Whether the digits that make `value` are the whole text, and it is exact. */
function isPlain(value: number, start: number, digitsEnd: number, end: number): boolean {
  return digitsEnd === end && end > start && value <= Number.MAX_SAFE_INTEGER;
}

export function parseUnsigned(bytes: Uint8Array, start: number, end: number): Int64 | undefined {
  let value = 0;
  let at = start;
  while (at < end && isDigit(bytes[at])) value = value * 10 + (bytes[at++] - ZERO);
  return isPlain(value, start, at, end) ? value : parseOddly(bytes, start, end);
}

/** Redis falls back on strtoull, which allows spaces and a sign, and wraps what is too negative for 64 bits. */
function parseOddly(bytes: Uint8Array, start: number, end: number): Int64 | undefined {
  const text = new Slice(bytes, start, end).latin1();
  const [, sign, digits] = /^[ \t-\r]*([+-]?)(\d+)$/.exec(text) ?? [];
  if (digits === undefined || BigInt(digits) > UINT64_MAX) return undefined;
  if (sign !== '-') return narrow(BigInt(digits));
  const isPlainNegative = /^-[1-9]/.test(text) && BigInt(digits) <= 2n ** 63n;
  return isPlainNegative ? undefined : narrow(BigInt.asUintN(64, -BigInt(digits)));
}

/**
 * An entry ID: milliseconds and a sequence number, of 64 unsigned bits each. It is held as four
 * 32-bit halves (signed, which V8 does not box) and changed in place, so walking a stream allocates nothing.
 *
 *     raw form:  | ms: u64 BE | seq: u64 BE |      so that bytes sort as IDs do
 */
export class StreamId {
  static readonly MIN: StreamId = new StreamId();
  static readonly MAX: StreamId = new StreamId(MAX_ID_PART, MAX_ID_PART);

  private msHigh = 0;
  private msLow = 0;
  private seqHigh = 0;
  private seqLow = 0;

  constructor(ms: Int64 = 0, seq: Int64 = 0) {
    this.set(ms, seq);
  }

  static from(source: StreamIdLike, missingSeq: Int64 = 0): StreamId {
    if (source instanceof StreamId) return source;
    const id = new StreamId();
    const { bytes, start, end } = Slice.from(source);
    if (!id.parse(bytes, start, end, missingSeq)) throw new RangeError(`Not a stream ID: ${source}`);
    return id;
  }

  get ms(): Int64 {
    return join(this.msHigh, this.msLow);
  }

  get seq(): Int64 {
    return join(this.seqHigh, this.seqLow);
  }

  get isZero(): boolean {
    return (this.msHigh | this.msLow | this.seqHigh | this.seqLow) === 0;
  }

  get isMax(): boolean {
    return (this.msHigh & this.msLow & this.seqHigh & this.seqLow) === -1;
  }

  set(ms: Int64, seq: Int64): this {
    this.msHigh = highOf(ms);
    this.msLow = lowOf(ms);
    this.seqHigh = highOf(seq);
    this.seqLow = lowOf(seq);
    return this;
  }

  copy(source: StreamId): this {
    this.msHigh = source.msHigh;
    this.msLow = source.msLow;
    this.seqHigh = source.seqHigh;
    this.seqLow = source.seqLow;
    return this;
  }

  clone(): StreamId {
    return new StreamId().copy(this);
  }

  compare(other: StreamId): number {
    if (this.msHigh !== other.msHigh) return order(this.msHigh, other.msHigh);
    if (this.msLow !== other.msLow) return order(this.msLow, other.msLow);
    if (this.seqHigh !== other.seqHigh) return order(this.seqHigh, other.seqHigh);
    return this.seqLow === other.seqLow ? 0 : order(this.seqLow, other.seqLow);
  }

  /** Becomes the next ID, and says whether there was one. After the greatest comes 0-0. */
  increment(): boolean {
    const { isMax } = this;
    const carries = (this.seqHigh & this.seqLow) === -1;
    this.setOffset(this, carries ? 1 : 0, 1);
    return !isMax;
  }

  /** Becomes the previous ID, and says whether there was one. */
  decrement(): boolean {
    const { isZero } = this;
    this.setOffset(this, this.seqHigh === 0 && this.seqLow === 0 ? -1 : 0, -1);
    return !isZero;
  }

  /** Becomes `base` plus two deltas, each part modulo 2^64. */
  setOffset(base: StreamId, msDelta: Int64, seqDelta: Int64): this {
    const msLow = (base.msLow + lowOf(msDelta)) | 0;
    const seqLow = (base.seqLow + lowOf(seqDelta)) | 0;
    this.msHigh = (base.msHigh + highOf(msDelta) + (msLow >>> 0 < base.msLow >>> 0 ? 1 : 0)) | 0;
    this.seqHigh = (base.seqHigh + highOf(seqDelta) + (seqLow >>> 0 < base.seqLow >>> 0 ? 1 : 0)) | 0;
    this.msLow = msLow;
    this.seqLow = seqLow;
    return this;
  }

  // Low halves of one sign subtract as they are, which keeps the usual case out of floating point.
  msDeltaFrom(base: StreamId): Int64 {
    if (this.msHigh === base.msHigh && (this.msLow ^ base.msLow) >= 0) return this.msLow - base.msLow;
    return signedDifference(difference(this.msHigh, base.msHigh), difference(this.msLow, base.msLow));
  }

  seqDeltaFrom(base: StreamId): Int64 {
    if (this.seqHigh === base.seqHigh && (this.seqLow ^ base.seqLow) >= 0) return this.seqLow - base.seqLow;
    return signedDifference(difference(this.seqHigh, base.seqHigh), difference(this.seqLow, base.seqLow));
  }

  readRaw(bytes: Uint8Array, at = 0): this {
    this.msHigh = readBigEndian32(bytes, at);
    this.msLow = readBigEndian32(bytes, at + 4);
    this.seqHigh = readBigEndian32(bytes, at + 8);
    this.seqLow = readBigEndian32(bytes, at + 12);
    return this;
  }

  writeRaw(target: Uint8Array = new Uint8Array(RAW_ID_BYTES), at = 0): Uint8Array {
    writeBigEndian32(target, at, this.msHigh);
    writeBigEndian32(target, at + 4, this.msLow);
    writeBigEndian32(target, at + 8, this.seqHigh);
    writeBigEndian32(target, at + 12, this.seqLow);
    return target;
  }

  /** @internal As `readRaw`, a word at a time. */
  load(view: DataView, at: number): this {
    this.msHigh = view.getInt32(at);
    this.msLow = view.getInt32(at + 4);
    this.seqHigh = view.getInt32(at + 8);
    this.seqLow = view.getInt32(at + 12);
    return this;
  }

  /** @internal As `writeRaw`, a word at a time. */
  store(view: DataView, at: number): void {
    view.setInt32(at, this.msHigh);
    view.setInt32(at + 4, this.msLow);
    view.setInt32(at + 8, this.seqHigh);
    view.setInt32(at + 12, this.seqLow);
  }

  /** Reads `ms-seq` or `ms`, and says whether the text was one of those. */
  parse(bytes: Uint8Array, start: number, end: number, missingSeq: Int64): boolean {
    if (end - start > MAX_PARSED_BYTES) return false;
    let dash = start;
    let digits = 0;
    while (dash < end && isDigit(bytes[dash])) digits = digits * 10 + (bytes[dash++] - ZERO);
    const digitsEnd = dash;
    while (dash < end && bytes[dash] !== DASH) dash++;
    const ms = isPlain(digits, start, digitsEnd, dash) ? digits : parseOddly(bytes, start, dash);
    const seq = dash === end ? missingSeq : parseUnsigned(bytes, dash + 1, end);
    if (ms === undefined || seq === undefined) return false;
    this.set(ms, seq);
    return true;
  }

  toString(): string {
    return `${this.ms}-${this.seq}`;
  }
}

const rawKey = new Slice(wordAddressable(RAW_ID_BYTES));
const rawKeyView = new DataView(rawKey.bytes.buffer);

/** An ID as a radix tree key, valid until the next call. */
export function keyOf(id: StreamId): Slice {
  id.store(rawKeyView, 0);
  return rawKey;
}
