import { NO_BYTES, narrow, parseDouble, Slice, utf8Encoder } from '@russet/bytes/internals';
import { JsonError, NOT_UTF8, refuse } from '../errors';
import type { Builder } from '../tree/builder';
import { Bytes } from '../tree/bytes';
import type { Document } from '../tree/document';
import { FALSE, NULL, TRUE } from '../tree/encoding';
import { Kind, roundTo } from '../tree/kinds';
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  isDigit,
  MINUS,
  OPEN_ARRAY,
  OPEN_OBJECT,
  PLUS,
  POINT,
  QUOTE,
  ZERO,
} from './characters';
import { isUtf8 } from './utf8';

const END = -1;
const SAFE_DIGITS = 15;
const EOF_IN_VALUE = 'EOF while parsing a value';
const EOF_IN_OBJECT = 'EOF while parsing an object';
const EOF_IN_LIST = 'EOF while parsing a list';
const EOF_IN_STRING = 'EOF while parsing a string';
const LONE_SURROGATE = 'lone leading surrogate in hex escape';

/** Reads JSON text, with Redis's errors. `JSON.parse` would lose 64-bit integers, `1.0` and the order of names. */
export class TextParser {
  private readonly bytes: Uint8Array;
  private readonly end: number;
  private at: number;
  private readonly token = new Slice(NO_BYTES);
  private unescaped: Bytes | undefined = undefined;
  /** All bytes of the strings so far, ORed together. */
  private seen = 0;

  constructor(
    private readonly builder: Builder,
    private readonly text: Slice,
    private readonly maxDepth: number,
    /** The kind to which arrays of numbers are rounded. */
    private readonly precision?: Kind,
  ) {
    this.bytes = text.bytes;
    this.at = text.start;
    this.end = text.end;
  }

  parse(): Document {
    return this.builder.build(() => {
      this.value();
      if (this.peek() !== END) this.failAtNext('trailing characters');
      if (this.seen >= 0x80 && !isUtf8(this.text)) refuse(NOT_UTF8);
    });
  }

  /** The next byte that is not white space. */
  private peek(): number {
    for (; this.at < this.end; this.at++) {
      const byte = this.bytes[this.at];
      if (byte !== 32 && byte !== 10 && byte !== 13 && byte !== 9) return byte;
    }
    return END;
  }

  private value(): void {
    const byte = this.peek();
    if (byte === QUOTE) this.builder.string(this.string());
    else if (byte === MINUS || isDigit(byte)) this.number();
    else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.container(byte === OPEN_OBJECT);
    else if (byte === 116) this.word('true', TRUE);
    else if (byte === 102) this.word('false', FALSE);
    else if (byte === 110) this.word('null', NULL);
    else this.failAtNext(byte === END ? EOF_IN_VALUE : 'expected value');
  }

  private word(word: string, tag: number): void {
    for (let i = 0; i < word.length; i++) {
      if (this.take(EOF_IN_VALUE) !== word.charCodeAt(i)) this.fail('expected ident');
    }
    this.builder.constant(tag);
  }

  private container(isObject: boolean): void {
    const { builder } = this;
    const closer = isObject ? CLOSE_OBJECT : CLOSE_ARRAY;
    if (builder.depth === this.maxDepth) this.failAtNext('recursion limit exceeded');
    this.at++;
    builder.open(isObject ? Kind.Object : undefined);
    for (let byte = this.peek(), isFirst = true; byte !== closer; byte = this.peek(), isFirst = false) {
      if (byte === END) this.failAtNext(isObject ? EOF_IN_OBJECT : EOF_IN_LIST);
      if (!isFirst) {
        if (byte !== COMMA) this.failAtNext(`expected \`,\` or \`${isObject ? '}' : ']'}\``);
        this.at++;
        byte = this.peek();
        if (byte === closer || byte === END) this.failAtNext(byte === END ? EOF_IN_VALUE : 'trailing comma');
      }
      if (isObject) {
        if (byte !== QUOTE) this.failAtNext('key must be a string');
        builder.name(this.string());
        if (this.peek() !== COLON) this.failAtNext(this.at === this.end ? EOF_IN_OBJECT : 'expected `:`');
        this.at++;
      }
      this.value();
    }
    this.at++;
    builder.close();
  }

  private number(): void {
    const { bytes, end } = this;
    const start = this.at;
    const first = bytes[start] === MINUS ? start + 1 : start;
    this.at = first;
    let whole = this.digit();
    for (; this.at < end && isDigit(bytes[this.at]); this.at++) {
      if (whole === 0) this.failAtNext('invalid number');
      whole = whole * 10 + bytes[this.at] - ZERO;
    }
    const wholeEnd = this.at;
    if (this.at < end && bytes[this.at] === POINT) {
      this.at++;
      this.digits();
    }
    if (this.at < end && (bytes[this.at] | 32) === 101) {
      if (++this.at < end && (bytes[this.at] === MINUS || bytes[this.at] === PLUS)) this.at++;
      this.digits();
    }
    const token = this.token.point(bytes, start, this.at);
    const { builder, precision } = this;
    const isRounded = precision !== undefined && (builder.kind ?? precision) === precision;
    if (this.at === wholeEnd && !isRounded && (whole > 0 || first === start) && wholeEnd - first <= 20) {
      const exact =
        wholeEnd - first <= SAFE_DIGITS ? (first > start ? -whole : whole) : narrow(BigInt(token.latin1()));
      if (exact >= -(2 ** 63) && exact < 2 ** 64) {
        builder.integer(exact);
        return;
      }
    }
    const value = parseDouble(token) ?? Number(token.latin1());
    if (!Number.isFinite(value)) this.fail('number out of range');
    builder.float(isRounded ? this.rounded(value, precision) : value);
  }

  private rounded(value: number, precision: Kind): number {
    const rounded = roundTo(precision, value);
    if (!Number.isFinite(rounded)) {
      if (this.peek() === COMMA || this.peek() === CLOSE_ARRAY) this.at++;
      this.fail(`value out of range for ${Kind[precision]}`);
    }
    this.builder.pack(precision);
    return rounded;
  }

  private digit(): number {
    const byte = this.take(EOF_IN_VALUE);
    if (!isDigit(byte)) this.fail('invalid number');
    return byte - ZERO;
  }

  private digits(): void {
    this.digit();
    while (this.at < this.end && isDigit(this.bytes[this.at])) this.at++;
  }

  private string(): Slice {
    const { bytes, end } = this;
    let out: Bytes | undefined;
    for (this.at++; ; ) {
      const start = this.at;
      let at = start;
      let seen = 0;
      for (; at < end; at++) {
        const byte = bytes[at];
        if (byte === QUOTE || byte === BACKSLASH || byte < 32) break;
        seen |= byte;
      }
      this.seen |= seen;
      this.at = at;
      const stop = this.take(EOF_IN_STRING);
      if (stop < 32) this.fail('control character (\\u0000-\\u001F) found while parsing a string');
      if (stop === QUOTE && out === undefined) return this.token.point(bytes, start, at);
      this.unescaped ??= new Bytes();
      out ??= this.unescaped.clear();
      out.add(bytes, start, at);
      if (stop === QUOTE) return this.token.point(out.bytes, 0, out.length);
      this.escape(out);
    }
  }

  private escape(out: Bytes): void {
    const letter = String.fromCharCode(this.take(EOF_IN_STRING));
    if (letter !== 'u') {
      out.latin1('"\\/\b\f\n\r\t'['"\\/bfnrt'.indexOf(letter)] ?? this.fail('invalid escape'));
      return;
    }
    const unit = this.hexUnit();
    let character = String.fromCharCode(unit);
    if (unit >> 10 === 0x37) this.fail(LONE_SURROGATE);
    if (unit >> 10 === 0x36) {
      const isEscape = this.take(EOF_IN_STRING) === BACKSLASH && this.take(EOF_IN_STRING) === 117;
      if (!isEscape) this.fail('unexpected end of hex escape');
      const second = this.hexUnit();
      if (second >> 10 !== 0x37) this.fail(LONE_SURROGATE);
      character += String.fromCharCode(second);
    }
    out.length += utf8Encoder.encodeInto(character, out.reserve(4).subarray(out.length)).written;
  }

  private hexUnit(): number {
    let unit = 0;
    for (let i = 0; i < 4; i++) {
      unit = unit * 16 + Number.parseInt(String.fromCharCode(this.take(EOF_IN_STRING)), 16);
    }
    return Number.isNaN(unit) ? this.fail('invalid escape') : unit;
  }

  private take(ifNone: string): number {
    return this.at < this.end ? this.bytes[this.at++] : this.fail(ifNone);
  }

  private failAtNext(problem: string): never {
    this.at = Math.min(this.at + 1, this.end);
    return this.fail(problem);
  }

  private fail(problem: string): never {
    if (!isUtf8(this.text)) refuse(NOT_UTF8);
    let line = 1;
    let lineStart = this.text.start;
    for (let at = lineStart; at < this.at; at++) {
      if (this.bytes[at] !== 10) continue;
      line++;
      lineStart = at + 1;
    }
    throw new JsonError(`${problem} at line ${line} column ${this.at - lineStart}`);
  }
}
