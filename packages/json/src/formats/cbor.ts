// CBOR (RFC 8949) with the packed arrays of RFC 8746, as Redis 8.8 saves a document. The libraries for it go through
// JavaScript's values, which keep neither 1.0 apart from 1 nor a large document off the heap, and cannot pause.

import { type Int64, Slice } from '@russet/bytes/internals';
import { refuse } from '../errors';
import { MAX_STORED_DEPTH } from '../limits';
import type { Builder } from '../tree/builder';
import type { Document } from '../tree/document';
import { FALSE, NULL, readPacked, TRUE, writePacked } from '../tree/encoding';
import { Kind, widthOf, withFloat } from '../tree/kinds';
import type { Node } from '../tree/node';
import { Serializer } from './serializer';
import { isUtf8 } from './utf8';

const UNSIGNED = 0;
const NEGATIVE = 1;
const BYTES = 2;
const TEXT = 3;
const ARRAY = 4;
const MAP = 5;
const TAG = 6;

const CBOR_FALSE = 0xf4;
const CBOR_TRUE = 0xf5;
const CBOR_NULL = 0xf6;
const CBOR_HALF = 0xf9;
const CBOR_SINGLE = 0xfa;
const CBOR_DOUBLE = 0xfb;

/** From `Kind.I8` on. */
const PACKED_TAGS = [72, 64, 77, 69, 78, 70, 79, 71, 84, 65_536, 85, 86];

export class CborWriter extends Serializer {
  protected beginContainer({ kind, count }: Node): void {
    if (kind <= Kind.Mixed) {
      this.head(kind === Kind.Object ? MAP : ARRAY, count);
    } else {
      this.head(TAG, PACKED_TAGS[kind - Kind.I8]);
      this.head(BYTES, count * widthOf(kind));
    }
  }

  protected beginText(length: number): void {
    this.head(TEXT, length);
  }

  protected textPart(bytes: Uint8Array, start: number, end: number): void {
    this.out.add(bytes, start, end);
  }

  protected scalar(node: Node, packedAs: Kind): void {
    if (!node.isNumber) {
      this.out.byte(node.tag === NULL ? CBOR_NULL : node.tag === TRUE ? CBOR_TRUE : CBOR_FALSE);
      return;
    }
    const value = node.number;
    if (packedAs > Kind.Mixed) writePacked(this.out, packedAs, value);
    else if (node.type === 'number') this.float(value as number);
    else if (value >= 0) this.head(UNSIGNED, value);
    else this.head(NEGATIVE, typeof value === 'number' ? -1 - value : -1n - value);
  }

  private float(value: number): void {
    const { out } = this;
    const narrowest = withFloat(undefined, value);
    const kind = narrowest === Kind.BF16 ? Kind.F32 : narrowest;
    out.byte(kind === Kind.F16 ? CBOR_HALF : kind === Kind.F32 ? CBOR_SINGLE : CBOR_DOUBLE);
    const start = out.length;
    writePacked(out, kind, value);
    reverse(out.bytes, start, out.length);
  }

  private head(major: number, value: Int64): void {
    const { out } = this;
    if (value < 24) {
      out.byte((major << 5) | Number(value));
      return;
    }
    const size = value < 2 ** 8 ? 0 : value < 2 ** 16 ? 1 : value < 2 ** 32 ? 2 : 3;
    out.byte((major << 5) | (24 + size));
    const start = out.length;
    writePacked(out, Kind.U8 + size * 2, value);
    reverse(out.bytes, start, out.length);
  }
}

function reverse(bytes: Uint8Array, start: number, end: number): void {
  for (let low = start, high = end - 1; low < high; low++, high--) {
    const byte = bytes[low];
    bytes[low] = bytes[high];
    bytes[high] = byte;
  }
}

export class CborReader {
  private at: number;
  private readonly token = new Slice();
  private readonly word = new Uint8Array(8);

  constructor(
    private readonly builder: Builder,
    private readonly input: Slice,
  ) {
    this.at = input.start;
  }

  read(): Document {
    return this.builder.build(() => {
      this.value();
      if (this.at < this.input.end) refuse('bytes follow the CBOR');
    });
  }

  private value(): void {
    const { builder } = this;
    const first = this.byte();
    const major = first >> 5;
    if (major > TAG) {
      this.simple(first);
    } else if (major === TEXT) {
      builder.string(this.text(first));
    } else if (major === UNSIGNED) {
      builder.integer(this.argument(first));
    } else if (major === NEGATIVE) {
      const size = this.argument(first);
      const value = size < Number.MAX_SAFE_INTEGER ? -1 - (size as number) : -1n - BigInt(size);
      if (value < -(2 ** 63)) builder.float(Number(value));
      else builder.integer(value);
    } else {
      if (builder.depth === MAX_STORED_DEPTH) refuse('the CBOR is nested too deeply');
      if (major === TAG) this.packed(this.argument(first));
      else if (major === BYTES) refuse('JSON has no byte strings');
      else this.container(major === MAP, this.argument(first));
      builder.close();
    }
  }

  private simple(first: number): void {
    if (first === CBOR_NULL) this.builder.constant(NULL);
    else if (first === CBOR_TRUE || first === CBOR_FALSE)
      this.builder.constant(first === CBOR_TRUE ? TRUE : FALSE);
    else if (first === CBOR_HALF) this.float(this.bigEndian(Kind.F16));
    else if (first === CBOR_SINGLE) this.float(this.bigEndian(Kind.F32));
    else if (first === CBOR_DOUBLE) this.float(this.bigEndian(Kind.F64));
    else refuse(`JSON has nothing for the CBOR byte ${first}`);
  }

  private container(isObject: boolean, count: Int64): void {
    this.builder.open(isObject ? Kind.Object : Kind.Mixed);
    for (let i = 0; i < count; i++) {
      if (isObject) this.builder.name(this.text(this.byte()));
      this.value();
    }
  }

  private packed(tag: Int64): void {
    const kind: Kind = Kind.I8 + PACKED_TAGS.indexOf(tag as number);
    if (kind < Kind.I8) refuse(`JSON has nothing for the CBOR tag ${tag}`);
    const { bytes, start, end } = this.string(this.byte(), BYTES);
    const width = widthOf(kind);
    if ((end - start) % width !== 0) refuse('a packed array ends inside an element');
    this.builder.open(kind);
    for (let at = start; at < end; at += width) {
      if (kind < Kind.F16) this.builder.integer(readPacked(bytes, at, kind));
      else this.float(readPacked(bytes, at, kind));
    }
  }

  private float(value: Int64): void {
    if (!Number.isFinite(value)) refuse('a number is not finite');
    this.builder.float(value as number);
  }

  private text(first: number): Slice {
    const text = this.string(first, TEXT);
    return isUtf8(text) ? text : refuse('a string is not UTF-8');
  }

  private string(first: number, major: number): Slice {
    if (first >> 5 !== major) refuse('a name or a packed array is of the wrong CBOR type');
    const start = this.take(Number(this.argument(first)));
    return this.token.point(this.input.bytes, start, this.at);
  }

  private argument(first: number): Int64 {
    const info = first & 31;
    if (info > 27) refuse('a CBOR length is not definite');
    return info < 24 ? info : this.bigEndian(Kind.U8 + (info - 24) * 2);
  }

  private bigEndian(kind: Kind): Int64 {
    const width = widthOf(kind);
    this.take(width);
    for (let i = 0; i < width; i++) this.word[i] = this.input.bytes[this.at - 1 - i];
    return readPacked(this.word, 0, kind);
  }

  private byte(): number {
    return this.input.bytes[this.take(1)];
  }

  /** Returns where the bytes begin. */
  private take(count: number): number {
    if (count > this.input.end - this.at) refuse('the CBOR ends early');
    this.at += count;
    return this.at - count;
  }
}
