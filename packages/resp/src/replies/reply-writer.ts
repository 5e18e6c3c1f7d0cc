import {
  copyBytes,
  decimalLength,
  INT64_TEXT_LENGTH,
  type Int64,
  MAX_DOUBLE_TEXT_LENGTH,
  type Slice,
  wordAddressable,
  writeDecimal,
  writeDouble,
  writeLatin1,
} from '@russet/bytes/internals';
import { Marker } from '../marker';
import { keepSpare, takeSpare } from '../spares';

const CR = 13;
const LF = 10;
const SPACE = 32;
const ZERO = 48;
const LETTER_K = 75;
const LETTER_O = 79;

const FIRST_CAPACITY = 256;
/** A writer keeps a buffer up to this size once it has been sent. */
const KEPT_CAPACITY = 16 * 1024;
/** A marker, a 64-bit integer and a line end. */
const MAX_HEADER = INT64_TEXT_LENGTH + 3;
/** What `defer` sets aside: enough for a count of one digit. Moving a longer list costs little beside writing it. */
const DEFERRED_HEADER = 4;

const doubleText = new Uint8Array(MAX_DOUBLE_TEXT_LENGTH);

/**
 * Writes RESP2 or RESP3 straight into a growing buffer. Strings are taken as one byte per character,
 * the form that `Slice.latin1()` gives.
 */
export class ReplyWriter {
  protocol: 2 | 3 = 2;
  bytes: Uint8Array = wordAddressable(FIRST_CAPACITY);
  length = 0;
  /** The most bytes that may be pending. */
  limit = 0x7fff0000;
  /** Set once the limit was passed or memory ran out. From then on the contents mean nothing. */
  overflowed = false;

  private kept = this.bytes;

  /** What has been written; valid until the next write or `clear`. */
  view(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  clear(): void {
    this.length = 0;
    if (this.bytes === this.kept) return;
    keepSpare(this.bytes);
    this.bytes = this.kept;
  }

  /** Hands over what has been written, and starts a new buffer. */
  take(): Uint8Array {
    const written = this.view();
    if (this.bytes === this.kept) this.kept = wordAddressable(FIRST_CAPACITY);
    this.bytes = this.kept;
    this.length = 0;
    return written;
  }

  ok(): void {
    if (!this.reserve(5)) return;
    const { bytes, length } = this;
    bytes[length] = Marker.Status;
    bytes[length + 1] = LETTER_O;
    bytes[length + 2] = LETTER_K;
    this.length = endLine(bytes, length + 3);
  }

  status(text: string): void {
    this.simple(Marker.Status, text);
  }

  /** `text` starts with its code, such as `ERR`. */
  error(text: string): void {
    this.simple(Marker.Error, text);
  }

  integer(value: Int64): void {
    if (!this.reserve(MAX_HEADER)) return;
    const { bytes, length } = this;
    bytes[length] = Marker.Integer;
    this.length = endLine(bytes, writeDecimal(bytes, length + 1, value));
  }

  boolean(value: boolean): void {
    if (this.protocol === 2) this.integer(value ? 1 : 0);
    else this.line(value ? '#t' : '#f');
  }

  null(): void {
    this.line(this.protocol === 2 ? '$-1' : '_');
  }

  nullArray(): void {
    this.line(this.protocol === 2 ? '*-1' : '_');
  }

  bulk({ bytes, start, end }: Slice): void {
    this.bulkBytes(bytes, start, end);
  }

  bulkOrNull(value: Slice | undefined): void {
    if (value === undefined) this.null();
    else this.bulk(value);
  }

  bulkBytes(source: Uint8Array, start: number, end: number): void {
    if (!this.reserve(MAX_HEADER + end - start + 2)) return;
    const { bytes } = this;
    const body = writeHeader(bytes, this.length, Marker.Bulk, end - start);
    this.length = endLine(bytes, copyBytes(source, start, end, bytes, body));
  }

  /** A bulk string. */
  text(text: string): void {
    if (!this.reserve(MAX_HEADER + text.length + 2)) return;
    const { bytes } = this;
    this.length = endLine(
      bytes,
      writeLatin1(bytes, writeHeader(bytes, this.length, Marker.Bulk, text.length), text),
    );
  }

  /** An array of bulk strings. */
  texts(texts: readonly string[]): void {
    this.array(texts.length);
    for (const text of texts) this.text(text);
  }

  /** An integer as a bulk string. */
  bulkInteger(value: Int64): void {
    if (!this.reserve(2 * MAX_HEADER)) return;
    const body = writeHeader(this.bytes, this.length, Marker.Bulk, decimalLength(value));
    this.length = endLine(this.bytes, writeDecimal(this.bytes, body, value));
  }

  double(value: number): void {
    if (this.protocol === 2) {
      this.bulkBytes(doubleText, 0, writeDouble(doubleText, 0, value));
    } else if (this.reserve(MAX_DOUBLE_TEXT_LENGTH + 3)) {
      this.bytes[this.length] = Marker.Double;
      this.length = endLine(this.bytes, writeDouble(this.bytes, this.length + 1, value));
    }
  }

  /** A double that is already text. */
  doubleText(text: string): void {
    if (this.protocol === 2) this.text(text);
    else this.simple(Marker.Double, text);
  }

  bigNumber(digits: string): void {
    if (this.protocol === 2) this.text(digits);
    else this.simple(Marker.BigNumber, digits);
  }

  /** `format` is three characters. */
  verbatim(text: string, format = 'txt'): void {
    const body = this.protocol === 2 ? text : `${format}:${text}`;
    this.header(this.protocol === 2 ? Marker.Bulk : Marker.Verbatim, body.length);
    this.line(body);
  }

  array(count: number): void {
    this.header(Marker.Array, count);
  }

  map(pairs: number): void {
    if (this.protocol === 2) this.array(pairs * 2);
    else this.header(Marker.Map, pairs);
  }

  set(count: number): void {
    this.header(this.protocol === 2 ? Marker.Array : Marker.Set, count);
  }

  push(count: number): void {
    this.header(this.protocol === 2 ? Marker.Array : Marker.Push, count);
  }

  /** RESP3 only. */
  attribute(pairs: number): void {
    this.header(Marker.Attribute, pairs);
  }

  /** Leaves room for a header whose count is not known yet. Pass the result to one of the `end` methods. */
  defer(): number {
    if (this.reserve(DEFERRED_HEADER)) this.length += DEFERRED_HEADER;
    return this.length - DEFERRED_HEADER;
  }

  endArray(mark: number, count: number): void {
    this.fillDeferred(mark, Marker.Array, count);
  }

  endMap(mark: number, pairs: number): void {
    if (this.protocol === 2) this.endArray(mark, pairs * 2);
    else this.fillDeferred(mark, Marker.Map, pairs);
  }

  endSet(mark: number, count: number): void {
    this.fillDeferred(mark, this.protocol === 2 ? Marker.Array : Marker.Set, count);
  }

  /** Takes back everything from `mark`, an earlier `length`. */
  truncate(mark: number): void {
    this.length = Math.max(0, Math.min(mark, this.length));
  }

  /** Bytes that are RESP already. */
  raw(source: Uint8Array, start = 0, end = source.length): void {
    if (this.reserve(end - start)) this.length = copyBytes(source, start, end, this.bytes, this.length);
  }

  /** Whether `size` more bytes may be written at `length`. Overflow never throws, so no command is left half done. */
  reserve(size: number): boolean {
    return this.length + size <= this.bytes.length || this.grow(this.length + size);
  }

  private grow(needed: number): boolean {
    this.overflowed ||= needed > this.limit;
    if (this.overflowed) return false;
    try {
      const size = Math.min(this.limit, Math.max(needed, this.bytes.length * 2));
      const bytes = (size > KEPT_CAPACITY && takeSpare(size, this.limit)) || wordAddressable(size);
      bytes.set(this.view());
      this.bytes = bytes;
      if (bytes.length <= KEPT_CAPACITY) this.kept = bytes;
    } catch {
      this.overflowed = true;
    }
    return !this.overflowed;
  }

  private header(marker: Marker, value: number): void {
    if (this.reserve(MAX_HEADER)) this.length = writeHeader(this.bytes, this.length, marker, value);
  }

  private line(text: string): void {
    if (this.reserve(text.length + 2))
      this.length = endLine(this.bytes, writeLatin1(this.bytes, this.length, text));
  }

  /** A line end in a user's text would start a reply of its own. */
  private simple(marker: Marker, text: string): void {
    if (!this.reserve(text.length + 3)) return;
    const { bytes } = this;
    let at = this.length;
    bytes[at++] = marker;
    for (let i = 0; i < text.length; i++) {
      const byte = text.charCodeAt(i) & 0xff;
      bytes[at++] = byte === CR || byte === LF ? SPACE : byte;
    }
    this.length = endLine(bytes, at);
  }

  private fillDeferred(mark: number, marker: Marker, count: number): void {
    const shift = decimalLength(count) + 3 - DEFERRED_HEADER;
    if (!this.reserve(shift) || this.overflowed) return;
    const body = mark + DEFERRED_HEADER;
    if (shift !== 0) this.bytes.copyWithin(body + shift, body, this.length);
    this.length += shift;
    writeHeader(this.bytes, mark, marker, count);
  }
}

function writeHeader(bytes: Uint8Array, at: number, marker: Marker, count: number): number {
  bytes[at++] = marker;
  if (count > 99) return endLine(bytes, writeDecimal(bytes, at, count));
  const tens = (count / 10) | 0;
  if (tens > 0) bytes[at++] = ZERO + tens;
  bytes[at] = ZERO + count - tens * 10;
  return endLine(bytes, at + 1);
}

function endLine(bytes: Uint8Array, at: number): number {
  bytes[at] = CR;
  bytes[at + 1] = LF;
  return at + 2;
}
