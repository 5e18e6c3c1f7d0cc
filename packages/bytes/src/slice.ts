import { utf8Decoder, utf8Encoder } from './platform';
import { float64At, int32At, setFloat64At, setInt32At } from './words';

export const NO_BYTES: Uint8Array = new Uint8Array(0);

/** Below these lengths, a loop over bytes or over words beats the call into the runtime and the view that `set` needs. */
const SHORT_COPY = 48;
const SHORT_WORD_COPY = 320;
/** From this length on, words move four at a time. */
const RUN_BYTES = 32;

/** A symbol, since V8 will not optimise the look-up of a missing name on a typed array. */
const WORDS = Symbol('words');
type WithWords = Uint8Array & { readonly [WORDS]?: DataView };

/**
 * A long-lived array that carries a DataView of itself. Copies and comparisons between two such arrays move
 * whole words, which is several times as fast; any other array works too.
 */
export function wordAddressable(source: number | ArrayBuffer): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(source as ArrayBuffer);
  return Object.defineProperty(bytes, WORDS, { value: new DataView(bytes.buffer) });
}

/** The view that a `wordAddressable` array carries. */
export function wordsOf(bytes: Uint8Array): DataView | undefined {
  return (bytes as WithWords)[WORDS];
}

/** The same memory at the same offsets, for a long loop that takes several bytes a step. */
export function dataViewOf(bytes: Uint8Array): DataView {
  return wordsOf(bytes) ?? new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Up to this long, a text is made from a plain array of its length, which V8 spreads far faster than bytes. */
const SHORT_TEXT = 64;
const codeLists: number[][] = new Array(SHORT_TEXT + 1);

/** What the friendly methods of each structure accept. Strings are read as UTF-8. */
export type BytesLike = string | Uint8Array | Slice;

/**
 * A window on bytes that someone else owns. Slices are reused, so that hot paths allocate nothing:
 * one that you are handed is valid until its owner next changes. `clone` it to keep it.
 */
export class Slice {
  bytes: Uint8Array;
  start: number;
  end: number;

  // The shifts unbox an offset that was read as a double. One such would make V8 box the offsets of all slices for good.
  constructor(bytes: Uint8Array = NO_BYTES, start = 0, end = bytes.length) {
    this.bytes = bytes;
    this.start = start >>> 0;
    this.end = end >>> 0;
  }

  static from(source: BytesLike): Slice {
    if (source instanceof Slice) return source;
    if (typeof source === 'string') return new Slice(encodeShortAscii(source) ?? utf8Encoder.encode(source));
    if (!ArrayBuffer.isView(source)) throw new TypeError(`Expected a string or bytes, not ${typeof source}`);
    // A Buffer has another hidden class, which would slow every loop that met it.
    return new Slice(new Uint8Array(source.buffer, source.byteOffset, source.byteLength));
  }

  /** The inverse of `latin1()`. */
  static fromLatin1(text: string): Slice {
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return new Slice(bytes);
  }

  get length(): number {
    return this.end - this.start;
  }

  point(bytes: Uint8Array, start: number, end: number): this {
    this.bytes = bytes;
    this.start = start >>> 0;
    this.end = end >>> 0;
    return this;
  }

  equals(other: Slice): boolean {
    return this.length === other.length && this.matchesAt(other.bytes, other.start);
  }

  /** Whether `bytes` holds these bytes at `at`. */
  matchesAt(bytes: Uint8Array, at: number): boolean {
    return areBytesEqual(this.bytes, this.start, this.end - this.start, bytes, at);
  }

  /** Orders as memcmp does, the shorter first on a tie. */
  compare(other: Slice): number {
    return compareBytes(this.bytes, this.start, this.end, other.bytes, other.start, other.end);
  }

  /** Whether this is `keyword`, which must be lower case, in any letter case. */
  is(keyword: string): boolean {
    const { bytes, start, length } = this;
    if (length !== keyword.length) return false;
    for (let i = 0; i < length; i++) if (lowerCase(bytes[start + i]) !== keyword.charCodeAt(i)) return false;
    return true;
  }

  /** Returns the offset after the copy. */
  copyTo(target: Uint8Array, at: number): number {
    return copyBytes(this.bytes, this.start, this.end, target, at);
  }

  /** A view of the same memory. */
  view(): Uint8Array {
    return this.bytes.subarray(this.start, this.end);
  }

  /** A copy of the bytes. */
  toBytes(): Uint8Array {
    if (this.length > SHORT_COPY) return this.bytes.slice(this.start, this.end);
    const copy = new Uint8Array(this.length);
    this.copyTo(copy, 0);
    return copy;
  }

  clone(): Slice {
    return new Slice(this.toBytes());
  }

  /** One character per byte: lossless, so it serves as a `Map` key and in error texts. */
  latin1(): string {
    const { bytes, start, end } = this;
    if (end - start <= SHORT_TEXT) {
      codeLists[end - start] ??= Array.from({ length: end - start }, () => 0);
      const codes = codeLists[end - start];
      for (let i = 0; i < codes.length; i++) codes[i] = bytes[start + i];
      return String.fromCharCode.apply(undefined, codes);
    }
    let text = '';
    for (let at = start; at < end; at += 8192) {
      text += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, Math.min(at + 8192, end)));
    }
    return text;
  }

  /** The bytes read as UTF-8. */
  toString(): string {
    return this.length <= SHORT_TEXT && this.isAscii() ? this.latin1() : utf8Decoder.decode(this.view());
  }

  private isAscii(): boolean {
    for (let i = this.start; i < this.end; i++) if (this.bytes[i] > 127) return false;
    return true;
  }
}

/** Bytes that can change length: an SDS, a heap block, or a value inside a keyspace entry. */
export interface Growable {
  readonly bytes: Uint8Array;
  readonly start: number;
  readonly end: number;
  /** Keeps the leading bytes; added ones are undefined. `bytes` and `start` may change. */
  resize(length: number): void;
}

/** V8 keeps an array of up to 64 bytes inside its own heap, which is ten times as quick as a TextEncoder's result. */
function encodeShortAscii(text: string): Uint8Array | undefined {
  if (text.length > 64) return undefined;
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit > 127) return undefined;
    bytes[i] = unit;
  }
  return bytes;
}

export function lowerCase(byte: number): number {
  return byte >= 65 && byte <= 90 ? byte | 32 : byte;
}

/** Copies between ranges that do not overlap, and returns the offset after the copy. */
export function copyBytes(
  source: Uint8Array,
  start: number,
  end: number,
  target: Uint8Array,
  at: number,
): number {
  const length = end - start;
  const from = wordsOf(source);
  const to = wordsOf(target);
  if (length < 4 || length > SHORT_WORD_COPY || from === undefined || to === undefined) {
    copyWithoutWords(source, start, end, target, at);
  } else if (length <= 8) {
    // The last word overlaps the one before it, in place of a loop over the odd bytes.
    setInt32At(to, at, int32At(from, start));
    setInt32At(to, at + length - 4, int32At(from, end - 4));
  } else if (length < RUN_BYTES) {
    copyEights(from, start, length, to, at);
  } else {
    copyRuns(from, start, length, to, at);
  }
  return at + length;
}

/** As `copyEights`, with one test for four words: their sum is NaN if any is. */
function copyRuns(from: DataView, start: number, length: number, to: DataView, at: number): void {
  for (let done = 0; done < length; done += RUN_BYTES) {
    const i = Math.min(done, length - RUN_BYTES);
    const source = start + i;
    const target = at + i;
    const a = float64At(from, source);
    const b = float64At(from, source + 8);
    const c = float64At(from, source + 16);
    const d = float64At(from, source + 24);
    if (Number.isNaN(a + b + (c + d))) {
      copyEights(from, source, RUN_BYTES, to, target);
    } else {
      setFloat64At(to, target, a);
      setFloat64At(to, target + 8, b);
      setFloat64At(to, target + 16, c);
      setFloat64At(to, target + 24, d);
    }
  }
}

/** A double carries any eight bytes unchanged, but for those that spell a NaN. */
function copyEights(from: DataView, start: number, length: number, to: DataView, at: number): void {
  for (let done = 0; done < length; done += 8) {
    const i = Math.min(done, length - 8);
    const word = float64At(from, start + i);
    if (Number.isNaN(word)) {
      setInt32At(to, at + i, int32At(from, start + i));
      setInt32At(to, at + i + 4, int32At(from, start + i + 4));
    } else {
      setFloat64At(to, at + i, word);
    }
  }
}

function copyWithoutWords(
  source: Uint8Array,
  start: number,
  end: number,
  target: Uint8Array,
  at: number,
): void {
  if (end - start <= SHORT_COPY) {
    for (let i = start; i < end; i++) target[at++] = source[i];
  } else if (source === target) {
    target.copyWithin(at, start, end);
  } else {
    // A third quicker than `subarray`, which looks up a species.
    const words = wordsOf(source);
    target.set(words ? new Uint8Array(words.buffer, start, end - start) : source.subarray(start, end), at);
  }
}

export function areBytesEqual(
  a: Uint8Array,
  aStart: number,
  length: number,
  b: Uint8Array,
  bStart: number,
): boolean {
  const aWords = wordsOf(a);
  const bWords = wordsOf(b);
  if (length < 4 || aWords === undefined || bWords === undefined) {
    for (let i = 0; i < length; i++) if (a[aStart + i] !== b[bStart + i]) return false;
    return true;
  }
  for (let i = 0; i < length - 4; i += 4)
    if (int32At(aWords, aStart + i) !== int32At(bWords, bStart + i)) return false;
  return int32At(aWords, aStart + length - 4) === int32At(bWords, bStart + length - 4);
}

function compareBytes(
  a: Uint8Array,
  aStart: number,
  aEnd: number,
  b: Uint8Array,
  bStart: number,
  bEnd: number,
): number {
  const shared = Math.min(aEnd - aStart, bEnd - bStart);
  for (let i = 0; i < shared; i++) {
    const difference = a[aStart + i] - b[bStart + i];
    if (difference !== 0) return difference;
  }
  return aEnd - aStart - (bEnd - bStart);
}
