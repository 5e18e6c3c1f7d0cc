import { narrow, Slice } from '@russet/bytes/internals';
import { NOT_UTF8, refuse } from '../errors';
import { isUtf8 } from '../formats/utf8';
import { MAX_FILTER_DEPTH, MAX_PATH_BYTES } from '../limits';
import { Bytes } from '../tree/bytes';
import { encodeFloat, encodeInteger, encodeString, FALSE, NULL, TRUE } from '../tree/encoding';
import type { Operand, Operator, Path, Segment, Test } from './syntax';

/** What a syntax error can say was expected, in the order of the bits below. */
const EXPECTATIONS = [
  'EOI',
  '<string>',
  "'<string>[,<string>,...]'",
  'pos_number',
  "'<number>'",
  "['start:end:steps']",
  'decimal, from_current, from_root, boolean_true, boolean_false, null',
  'ge, gt, le, lt, eq, ne, re',
  'and, or',
  'single_filter',
  "'*'",
  "'..'",
  'root',
];
const END = 1;
const NAME = 2;
const STRINGS = 4;
const STEP = 8;
const NUMBER = 16;
const SLICE = 32;
const OPERAND = 64;
const OPERATOR = 128;
const LOGIC = 256;
const TEST = 512;
const ALL = 1024;
const SEGMENT = 2048;
const FIRST_SEGMENT = 4096;

export function isLegacyPath({ bytes, start, length }: Slice): boolean {
  return (
    length === 0 || bytes[start] !== 36 || (length > 1 && bytes[start + 1] !== 46 && bytes[start + 1] !== 91)
  );
}

export function isRootPath(text: Slice): boolean {
  return text.is('$') || text.is('.');
}

export function parsePath(text: Slice): Path {
  if (text.length > MAX_PATH_BYTES) refuse(`ERR a path may have ${MAX_PATH_BYTES} bytes at most`);
  if (!isUtf8(text)) refuse(NOT_UTF8);
  const isLegacy = isLegacyPath(text);
  const written = text.latin1();
  const source = isRootPath(text)
    ? '$'
    : !isLegacy
      ? written
      : written[0] === '.'
        ? `$${written}`
        : `$.${written}`;
  const parser = new PathParser(source);
  return { segments: parser.parse(), constants: parser.constants, isLegacy };
}

/** As in Redis, an error names the furthest place at which something was looked for, and all that was looked for there. */
class PathParser {
  readonly constants: Operand[] = [];
  private at = 1;
  private depth = 0;
  private furthest = 0;
  private expected = 0;

  constructor(private readonly source: string) {}

  parse(): Segment[] {
    const segments = this.segments();
    return this.at === this.source.length ? segments : this.fail(END);
  }

  private segments(): Segment[] {
    const segments: Segment[] = [];
    for (;;) {
      this.skipSpaces();
      const start = this.at;
      const wanted = segments.length === 0 ? FIRST_SEGMENT : SEGMENT;
      if (this.take('..')) segments.push({ kind: 'descent' });
      else this.take('.');
      if (this.take('[')) {
        segments.push(this.bracket());
        if (this.take(']')) continue;
        this.at = start;
        this.fail(END | wanted);
      }
      if (this.at === start) {
        this.expect(wanted);
        return segments;
      }
      const name = this.match(/[\w$:~#%^/`+-]+/y);
      if (name !== undefined) segments.push({ kind: 'names', names: [Slice.fromLatin1(name)] });
      else segments.push(this.take('*') ? { kind: 'all' } : this.fail(NAME | ALL));
    }
  }

  private bracket(): Segment {
    if (this.take('?')) return { kind: 'filter', test: this.nested() };
    const start = this.at;
    const first = this.integer();
    if (this.take(':')) return this.slice(first ?? 0);
    this.expect(SLICE, start);
    if (first !== undefined) {
      const indexes = [first];
      while (this.take(',')) indexes.push(this.integer() ?? this.fail(NUMBER));
      return { kind: 'indexes', indexes };
    }
    const name = this.string();
    if (name === undefined) {
      this.expect(STRINGS | NUMBER);
      return this.take('*') ? { kind: 'all' } : this.fail(ALL);
    }
    const names = [name];
    while (this.take(',')) names.push(this.string() ?? this.fail(STRINGS));
    return { kind: 'names', names: names.map((each) => Slice.fromLatin1(unescaped(each))) };
  }

  private slice(start: number): Segment {
    const end = this.integer();
    if (end === undefined) this.expect(NUMBER);
    const hasStep = this.take(':');
    const step = hasStep ? this.match(/[1-9]\d*/y) : undefined;
    if (hasStep && step === undefined) this.expect(STEP);
    return { kind: 'slice', start, end: end ?? Infinity, step: Number(step ?? 1) };
  }

  private nested(): Test {
    if (++this.depth > MAX_FILTER_DEPTH)
      refuse(`ERR a filter may be nested ${MAX_FILTER_DEPTH} deep at most`);
    const test = this.chain('or', () => this.chain('and', () => this.test()));
    this.expect(LOGIC);
    this.depth--;
    return test;
  }

  private chain(kind: 'or' | 'and', read: () => Test): Test {
    const tests = [read()];
    while (this.take(kind === 'or' ? '||' : '&&')) tests.push(read());
    return tests.length === 1 ? tests[0] : { kind, tests };
  }

  private test(): Test {
    if (this.take('(')) {
      const test = this.nested();
      return this.take(')') ? test : this.fail(LOGIC);
    }
    const left = this.operand(false) ?? this.fail(TEST);
    const operator = this.match(/[<>!=]=|[<>]|=~/y) as Operator | undefined;
    if (operator !== undefined) {
      return {
        kind: 'compare',
        left,
        operator,
        right: this.operand(operator === '=~') ?? this.fail(OPERAND),
      };
    }
    this.expect(OPERATOR);
    return { kind: 'exists', operand: left };
  }

  private operand(isPattern: boolean): Operand | undefined {
    if (this.take('@')) return { segments: this.segments(), literal: undefined, constant: -1 };
    const segments = this.take('$') ? this.segments() : undefined;
    const literal = segments ? undefined : this.literal(isPattern);
    if (!segments && !literal) return undefined;
    const operand = { segments: segments ?? [], literal, constant: this.constants.length };
    this.constants.push(operand);
    return operand;
  }

  private literal(isPattern: boolean): Uint8Array | undefined {
    const out = new Bytes();
    const text = this.string();
    const word = text === undefined ? this.match(/-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null/y) : undefined;
    if (text !== undefined) {
      // Redis hands a pattern to its engine as it is written.
      const { bytes, end } = Slice.fromLatin1(isPattern ? text : unescaped(text));
      encodeString(out, bytes, 0, end);
    } else if (word === undefined) {
      return undefined;
    } else if (word > 'a') {
      out.byte(word === 'null' ? NULL : word === 'true' ? TRUE : FALSE);
    } else if (
      word.length <= 20 &&
      !word.includes('.') &&
      BigInt(word) >= -(2 ** 63) &&
      BigInt(word) < 2 ** 64
    ) {
      encodeInteger(out, narrow(BigInt(word)));
    } else {
      encodeFloat(out, Number(word));
    }
    return out.slice().toBytes();
  }

  /** Without its quotes. */
  private string(): string | undefined {
    return this.match(/"(?:[^"\\]|\\["'\\])*"|'(?:[^'\\]|\\["'\\])*'/y)?.slice(1, -1);
  }

  private integer(): number | undefined {
    const digits = this.match(/-?(?:0|[1-9]\d*)/y);
    return digits === undefined ? undefined : Number(digits) + 0;
  }

  private skipSpaces(): void {
    while (this.source[this.at] === ' ') this.at++;
  }

  private take(token: string): boolean {
    this.skipSpaces();
    if (!this.source.startsWith(token, this.at)) return false;
    this.at += token.length;
    this.skipSpaces();
    return true;
  }

  private match(token: RegExp): string | undefined {
    this.skipSpaces();
    const start = this.at;
    token.lastIndex = start;
    if (!token.test(this.source)) return undefined;
    this.at = token.lastIndex;
    return this.source.slice(start, this.at);
  }

  private expect(wanted: number, at = this.at): void {
    if (at < this.furthest) return;
    this.expected = at > this.furthest ? wanted : this.expected | wanted;
    this.furthest = at;
  }

  private fail(wanted: number): never {
    this.expect(wanted);
    const list = EXPECTATIONS.filter((_, bit) => this.expected & (1 << bit)).join(', ');
    const at = `at position ${this.furthest}`;
    return refuse(`Error occurred ${at}, Error ${at}: expected one of the following: ${list}`);
  }
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/g, '$1');
}
