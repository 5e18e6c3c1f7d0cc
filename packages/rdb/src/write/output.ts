import {
  allocating,
  Crc64,
  type Int64,
  lzfCompress,
  NO_BYTES,
  parseInt64,
  type Slice,
  wordAddressable,
  writeBigEndian32,
  writeFloat64,
  writeInteger,
} from '@russet/bytes/internals';
import { LENGTH_14, LENGTH_32, LENGTH_64, STRING_INT_8, STRING_LZF } from '../format';

/** Receives the bytes in order. Each chunk is the sink's to keep. */
export type Sink = (chunk: Uint8Array) => void;

const FIRST_CHUNK_BYTES = 64;
const CHUNK_BYTES = 256 * 1024;
/** An opening byte and two lens. */
const MAX_STRING_HEAD = 19;
const MAX_INT32_TEXT = 11;
export const MAX_UNCOMPRESSED = 20;
/** Compression must save at least this many bytes. */
export const MIN_SAVING = 4;

/** Writes the format's primitives, and passes them on in chunks. */
export class Output {
  protected bytes = NO_BYTES;
  protected at = 0;
  /** The bytes before this have been passed on. */
  private start = 0;
  private flushed = 0;
  private readonly crc: Crc64 | undefined;

  constructor(
    private readonly sink: Sink,
    readonly compression: boolean,
    checksum: boolean,
  ) {
    this.crc = checksum ? new Crc64() : undefined;
  }

  /** Whether it is for a value that travels without the other keys. */
  get isDump(): boolean {
    return false;
  }

  get offset(): number {
    return this.flushed + this.at - this.start;
  }

  byte(value: number): void {
    this.reserve(1);
    this.bytes[this.at++] = value;
  }

  raw(data: Slice): void {
    this.reserve(data.length);
    this.at = data.copyTo(this.bytes, this.at);
  }

  /** A len. A negative counter is written modulo 2^64. */
  length(value: Int64): void {
    this.reserve(9);
    this.putLength(value);
  }

  /** Little-endian; a time takes 8 bytes. */
  integer(value: Int64, width: number): void {
    this.reserve(width);
    writeInteger(this.bytes, this.at, width, value);
    this.at += width;
  }

  double(value: number): void {
    this.reserve(8);
    writeFloat64(this.bytes, this.at, value);
    this.at += 8;
  }

  /** A str, in the form that Redis would choose. */
  string(text: Slice): void {
    const { length } = text;
    this.reserve(MAX_STRING_HEAD + length);
    if (length <= MAX_INT32_TEXT && this.tryInteger(text)) return;
    if (length > MAX_UNCOMPRESSED && this.compression && this.tryCompressed(text)) return;
    this.putLength(length);
    this.at = text.copyTo(this.bytes, this.at);
  }

  /** A str that is LZF data already. */
  compressed(data: Slice, expandedLength: number): void {
    this.compressedHead(data.length, expandedLength);
    this.raw(data);
  }

  /** Opens a str whose `length` bytes of LZF data follow. */
  compressedHead(length: number, expandedLength: number): void {
    this.reserve(MAX_STRING_HEAD);
    this.bytes[this.at++] = STRING_LZF;
    this.putLength(length);
    this.putLength(expandedLength);
  }

  /** Ends with the checksum of all that came before, or zero if there is to be none. */
  finish(): void {
    this.reserve(8);
    if (this.crc === undefined) this.bytes.fill(0, this.at, this.at + 8);
    else this.crc.update(this.bytes, this.start, this.at).writeTo(this.bytes, this.at);
    this.at += 8;
    this.handOver();
  }

  flush(): void {
    this.crc?.update(this.bytes, this.start, this.at);
    this.handOver();
  }

  /** Chunks start small, since many files are. */
  protected makeRoom(count: number): void {
    this.flush();
    const size = Math.max(count, Math.min(FIRST_CHUNK_BYTES + this.flushed * 4, CHUNK_BYTES));
    this.bytes = allocating(() => wordAddressable(size));
    this.start = this.at = 0;
  }

  private handOver(): void {
    const { start, at } = this;
    this.flushed += at - start;
    this.start = at;
    if (at > start) this.sink(this.bytes.subarray(start, at));
  }

  private reserve(count: number): void {
    if (this.at + count > this.bytes.length) this.makeRoom(count);
  }

  private putLength(value: Int64): void {
    const { bytes } = this;
    if (typeof value !== 'number' || value >>> 0 !== value) {
      bytes[this.at++] = LENGTH_64;
      const isNumber = typeof value === 'number';
      const high = isNumber ? Math.floor(value / 2 ** 32) : Number(BigInt.asIntN(32, value >> 32n));
      const low = isNumber ? value | 0 : Number(BigInt.asIntN(32, value));
      this.at = writeBigEndian32(bytes, writeBigEndian32(bytes, this.at, high), low);
    } else if (value < 1 << 6) {
      bytes[this.at++] = value;
    } else if (value < 1 << 14) {
      bytes[this.at++] = LENGTH_14 | (value >> 8);
      bytes[this.at++] = value;
    } else {
      bytes[this.at++] = LENGTH_32;
      this.at = writeBigEndian32(bytes, this.at, value);
    }
  }

  private tryInteger(text: Slice): boolean {
    const value = parseInt64(text);
    if (typeof value !== 'number' || (value | 0) !== value) return false;
    const widthCode = (value << 24) >> 24 === value ? 0 : (value << 16) >> 16 === value ? 1 : 2;
    this.bytes[this.at++] = STRING_INT_8 + widthCode;
    this.integer(value, 1 << widthCode);
    return true;
  }

  /** The head's size depends on the outcome, so the data is made after the longest that it can be. */
  private tryCompressed(text: Slice): boolean {
    const budget = text.length - MIN_SAVING;
    const start = this.at + 1 + lengthSize(budget) + lengthSize(text.length);
    const length = lzfCompress(text, this.bytes, start, budget);
    if (length === 0) return false;
    this.bytes[this.at++] = STRING_LZF;
    this.putLength(length);
    this.putLength(text.length);
    if (this.at < start) this.bytes.copyWithin(this.at, start, start + length);
    this.at += length;
    return true;
  }
}

function lengthSize(length: number): number {
  if (length < 1 << 14) return length < 1 << 6 ? 1 : 2;
  return length < 2 ** 32 ? 5 : 9;
}
