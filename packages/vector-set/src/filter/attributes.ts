// Finds one member of a JSON object, and is as lenient as Redis is: it reads no further than it must, and only
// counts brackets in what it skips. `JSON.parse` would refuse attributes that Redis matches.

import { parseDoubleLoosely, Slice } from '@russet/bytes/internals';
import { MAX_NUMBER_LENGTH, type Value } from './values';

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_BRACKET = 0x5d;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const END = -1;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

const isSpace = (byte: number) => byte === 0x20 || (byte >= 9 && byte <= 13);
/** A digit, or one of `+-.eE`. */
const isNumeric = (byte: number) =>
  (byte >= 0x2b && byte <= 0x39 && byte !== COMMA && byte !== 0x2f) || (byte | 0x20) === 0x65;

/** Undefined if there is no such member, or it is malformed or an object. */
export function memberOf(json: Slice, name: Slice): Value | undefined {
  const reader = new Reader(json);
  return reader.seek(name) ? reader.value() : undefined;
}

class Reader {
  private readonly bytes: Uint8Array;
  private readonly end: number;
  private at: number;

  constructor({ bytes, start, end }: Slice) {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  /** Moves to the value of a member. */
  seek(name: Slice): boolean {
    if (!this.take(OPEN_BRACE)) return false;
    do {
      if (this.peek() !== QUOTE) return false;
      const start = this.at + 1;
      if (!this.skipString()) return false;
      const isWanted = this.at - 1 - start === name.length && name.matchesAt(this.bytes, start);
      if (!this.take(COLON)) return false;
      if (isWanted) return true;
    } while (this.skipValue() && this.take(COMMA));
    return false;
  }

  /** The items of inner arrays are checked and not kept, since no operator can see them. */
  value(): Value | undefined {
    if (!this.take(OPEN_BRACKET)) return this.scalar();
    const items: Value[] = [];
    for (let depth = 1, isFirst = true; ; ) {
      if (this.take(OPEN_BRACKET)) {
        if (depth++ === 1) items.push([]);
        isFirst = true;
        continue;
      }
      if (!isFirst || this.peek() !== CLOSE_BRACKET) {
        const item = this.scalar();
        if (item === undefined) return undefined;
        if (depth === 1) items.push(item);
      }
      while (this.take(CLOSE_BRACKET)) if (--depth === 0) return items;
      if (!this.take(COMMA)) return undefined;
      isFirst = false;
    }
  }

  private scalar(): Value | undefined {
    const first = this.peek();
    const { bytes, at } = this;
    if (first === QUOTE) {
      if (!this.skipString()) return undefined;
      const text = new Slice(bytes, at + 1, this.at - 1).latin1();
      return text.includes('\\') ? text.replace(/\\(.)/gs, (_, letter) => ESCAPED[letter] ?? letter) : text;
    }
    if (this.skipNumber()) {
      const isReadable = first !== 0x2e && this.at - at <= MAX_NUMBER_LENGTH;
      return isReadable ? parseDoubleLoosely(new Slice(bytes, at, this.at)) : undefined;
    }
    const literal = this.literal();
    const next = this.at < this.end ? bytes[this.at] : COMMA;
    return isSpace(next) || next === COMMA || next === CLOSE_BRACKET || next === CLOSE_BRACE
      ? literal
      : undefined;
  }

  private literal(): Value | undefined {
    if (this.takeWord('true')) return 1;
    if (this.takeWord('false')) return 0;
    return this.takeWord('null') ? null : undefined;
  }

  private skipValue(): boolean {
    const first = this.peek();
    if (first === QUOTE) return this.skipString();
    if (first !== OPEN_BRACKET && first !== OPEN_BRACE)
      return this.skipNumber() || this.literal() !== undefined;
    for (let depth = 0; this.at < this.end; ) {
      const byte = this.bytes[this.at];
      if (byte === QUOTE) this.skipString();
      else this.at++;
      if (byte === first) depth++;
      // Each closing bracket comes two after its opening one.
      else if (byte === first + 2 && --depth === 0) return true;
    }
    return false;
  }

  private skipString(): boolean {
    for (this.at++; this.at < this.end; ) {
      const byte = this.bytes[this.at++];
      if (byte === QUOTE) return true;
      if (byte === BACKSLASH) this.at++;
    }
    return false;
  }

  private skipNumber(): boolean {
    const start = this.at;
    while (this.at < this.end && isNumeric(this.bytes[this.at])) this.at++;
    return this.at > start;
  }

  /** The next byte after any space. */
  private peek(): number {
    while (this.at < this.end && isSpace(this.bytes[this.at])) this.at++;
    return this.at < this.end ? this.bytes[this.at] : END;
  }

  private take(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  private takeWord(word: string): boolean {
    if (this.at + word.length > this.end) return false;
    for (let i = 0; i < word.length; i++) if (this.bytes[this.at + i] !== word.charCodeAt(i)) return false;
    this.at += word.length;
    return true;
  }
}
