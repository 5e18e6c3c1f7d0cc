import { Slice } from '@russet/bytes';
import type { Lua } from '../../lua';
import type { Pointer } from '../../vm/api';

/** Tokens and faults have the names by which cjson's errors call them. */
export type Token =
  | `T_${'OBJ' | 'ARR'}_${'BEGIN' | 'END'}`
  | `T_${'STRING' | 'NUMBER' | 'BOOLEAN' | 'NULL' | 'COLON' | 'COMMA' | 'END'}`
  | `invalid ${'token' | 'number' | 'escape code' | 'unicode escape code'}`
  | 'unexpected end of string';

function byByte<T>(entries: Record<string, T>): (T | undefined)[] {
  const table = new Array<T | undefined>(256).fill(undefined);
  for (const [character, entry] of Object.entries(entries)) table[character.charCodeAt(0)] = entry;
  return table;
}

const PUNCTUATION = byByte<Token>({
  '{': 'T_OBJ_BEGIN',
  '}': 'T_OBJ_END',
  '[': 'T_ARR_BEGIN',
  ']': 'T_ARR_END',
  ':': 'T_COLON',
  ',': 'T_COMMA',
  '\0': 'T_END',
});
const ESCAPED = byByte({ '"': '"', '\\': '\\', '/': '/', b: '\b', t: '\t', n: '\n', f: '\f', r: '\r' });

/** What `strtod` reads. */
const NUMBER =
  /^[-+]?(?:0x(?:[\da-f]+\.?[\da-f]*|\.[\da-f]+)(?:p[-+]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)/i;
/** The starts of numbers that JSON does not allow. */
const LOOSE_NUMBER = /^(?:\+|-?(?:0[\dx]|inf|nan))/i;
/** One escape, or the two of a surrogate pair. */
const UNICODE_ESCAPE =
  /^\\u(?:(?![dD][89a-fA-F])[\da-fA-F]{4}|[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2})/;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const EXACT_DIGITS = 15;

function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

function endsWord(byte: number): boolean {
  return PUNCTUATION[byte] !== undefined || isSpace(byte);
}

/** Reads tokens from a Lua string, up to the zero that ends it, and pushes those that are values. */
export class Scanner {
  private at: Pointer;
  private tokenStart: Pointer;

  constructor(
    private readonly lua: Lua,
    private readonly start: Pointer,
    private readonly allowsLooseNumbers: boolean,
  ) {
    this.at = start;
    this.tokenStart = start;
  }

  /** Where the last token or fault is, counting from 1. */
  get column(): number {
    return this.tokenStart - this.start + 1;
  }

  next(): Token {
    const { bytes } = this.lua.vm;
    while (isSpace(bytes[this.at])) this.at++;
    this.tokenStart = this.at;
    const first = bytes[this.at];
    if (first === QUOTE) return this.string();
    const punctuation = PUNCTUATION[first];
    if (punctuation === undefined) return this.plainNumber() ?? this.literal() ?? this.number();
    this.at++;
    return punctuation;
  }

  /** One with few digits and no exponent. With both parts exact, one division rounds correctly. */
  private plainNumber(): Token | undefined {
    const { bytes } = this.lua.vm;
    const first = bytes[this.at] === MINUS ? this.at + 1 : this.at;
    if (!isDigit(bytes[first]) || (bytes[first] === ZERO && isDigit(bytes[first + 1]))) return;
    let end = first;
    let digits = 0;
    let scale = 1;
    for (; isDigit(bytes[end]); end++) digits = digits * 10 + (bytes[end] - ZERO);
    if (bytes[end] === POINT) {
      for (end++; isDigit(bytes[end]); end++, scale *= 10) digits = digits * 10 + (bytes[end] - ZERO);
    }
    if (end - first > EXACT_DIGITS || !endsWord(bytes[end])) return;
    this.lua.pushNumber(first === this.at ? digits / scale : -digits / scale);
    this.at = end;
    return 'T_NUMBER';
  }

  private literal(): Token | undefined {
    if (this.skip('null')) {
      this.lua.pushNull();
      return 'T_NULL';
    }
    const isTrue = this.skip('true');
    if (!isTrue && !this.skip('false')) return undefined;
    this.lua.pushBoolean(isTrue);
    return 'T_BOOLEAN';
  }

  private skip(word: string): boolean {
    const { bytes } = this.lua.vm;
    for (let i = 0; i < word.length; i++) if (bytes[this.at + i] !== word.charCodeAt(i)) return false;
    this.at += word.length;
    return true;
  }

  private number(): Token {
    const { lua } = this;
    let end = this.at;
    while (!endsWord(lua.vm.bytes[end])) end++;
    const word = this.textUpTo(end);
    const isLoose = LOOSE_NUMBER.test(word);
    if (!/^[-\d]/.test(word) && !(isLoose && this.allowsLooseNumbers)) return 'invalid token';
    const [text] = NUMBER.exec(word) ?? [];
    if (text === undefined || (isLoose && !this.allowsLooseNumbers)) return 'invalid number';
    // Lua converts strings with strtod.
    lua.pushString(this.at, text.length);
    lua.pushNumber(lua.number(-1));
    lua.replace(-2);
    this.at += text.length;
    return 'T_NUMBER';
  }

  private string(): Token {
    const { lua } = this;
    const output = lua.scratch.clear();
    this.at++;
    for (;;) {
      const { bytes } = lua.vm;
      const start = this.at;
      let end = start;
      while (bytes[end] !== QUOTE && bytes[end] !== BACKSLASH && bytes[end] !== 0) end++;
      const stop = bytes[end];
      this.at = end;
      if (stop === QUOTE && output.length === 0) {
        lua.pushString(start, end - start);
        break;
      }
      output.copy(start, end - start);
      if (stop === QUOTE) {
        lua.pushScratch();
        break;
      }
      const fault = stop === 0 ? 'unexpected end of string' : this.escape();
      if (fault === undefined) continue;
      this.tokenStart = this.at;
      return fault;
    }
    this.at++;
    return 'T_STRING';
  }

  /** Appends what the escape here stands for, or returns its fault. */
  private escape(): Token | undefined {
    const { scratch, vm } = this.lua;
    const letter = vm.bytes[this.at + 1];
    if (letter !== LETTER_U) {
      const character = ESCAPED[letter];
      if (character === undefined) return 'invalid escape code';
      scratch.text(character);
      this.at += 2;
      return undefined;
    }
    const [written] = UNICODE_ESCAPE.exec(this.textUpTo(this.at + 12)) ?? [];
    if (written === undefined) return 'invalid unicode escape code';
    const utf8 = Slice.from(JSON.parse(`"${written}"`));
    scratch.import(utf8.bytes, utf8.start, utf8.end);
    this.at += written.length;
    return undefined;
  }

  private textUpTo(end: Pointer): string {
    return new Slice(this.lua.vm.bytes, this.at, end).latin1();
  }
}
