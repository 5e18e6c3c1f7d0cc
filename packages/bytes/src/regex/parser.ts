// What the two syntaxes share: alternatives, sequences, groups and repetition.

export class RegexError extends Error {
  override readonly name = 'RegexError';

  constructor(
    message: string,
    /** The pattern is well formed, but no engine can match it in linear time. */
    readonly isBackreference = false,
  ) {
    super(message);
  }
}

/** Accepts one unit of text: a byte or a code point, as the syntax has it. */
export type UnitTest = (unit: number) => boolean;

/** What lies on one side of a position. */
export const EDGE = 0;
export const WORD = 1;
export const NEWLINE = 2;
export const OTHER = 3;
export type PositionTest = (before: number, after: number) => boolean;

export type Pattern =
  | { kind: 'unit'; test: UnitTest }
  | { kind: 'position'; test: PositionTest }
  | { kind: 'sequence' | 'choice'; parts: Pattern[] }
  | { kind: 'repeat'; part: Pattern; min: number; max: number };

export const MAX_NESTING = 250;
export const TOO_LARGE = 'Out of memory';

export const unit = (test: UnitTest): Pattern => ({ kind: 'unit', test });
export const position = (test: PositionTest): Pattern => ({ kind: 'position', test });
export const nothing = (): Pattern => ({ kind: 'sequence', parts: [] });

export const atStart: PositionTest = (before) => before === EDGE;
export const atEnd: PositionTest = (_, after) => after === EDGE;
export const atWordStart: PositionTest = (before, after) => before !== WORD && after === WORD;
export const atWordEnd: PositionTest = (before, after) => before === WORD && after !== WORD;

export function not(test: UnitTest): UnitTest {
  return (code) => !test(code);
}

export function anyOf(tests: readonly UnitTest[]): UnitTest {
  return (code) => tests.some((test) => test(code));
}

export function between(low: number, high: number): UnitTest {
  return (code) => code >= low && code <= high;
}

/** A class of JavaScript's own. It sees one character at a time, so it has nothing to backtrack over. */
export function oneOf(characters: RegExp): UnitTest {
  return (code) => characters.test(String.fromCodePoint(code));
}

export function asciiClass(name: string): UnitTest | undefined {
  const ranges = new Map(
    Object.entries({
      alnum: '0-9A-Za-z',
      alpha: 'A-Za-z',
      ascii: '\0-\x7f',
      blank: ' \t',
      cntrl: '\0-\x1f\x7f',
      digit: '0-9',
      graph: '!-~',
      lower: 'a-z',
      print: ' -~',
      punct: '!-/:-@[-`{-~',
      space: ' \t-\r',
      upper: 'A-Z',
      word: '0-9A-Za-z_',
      xdigit: '0-9A-Fa-f',
    }),
  ).get(name);
  return ranges === undefined ? undefined : oneOf(new RegExp(`[${ranges}]`));
}

export abstract class Parser {
  protected at = 0;
  protected openGroups = 0;
  private depth = 0;

  constructor(
    protected readonly source: string,
    /** The letters of the flags that are on. A change lasts to the end of its group. */
    protected flags: string,
  ) {}

  /** Reads what a repetition can apply to. */
  protected abstract atom(): Pattern;
  /** Reads the repetitions, if any, that follow `part`. */
  protected abstract repeated(part: Pattern): Pattern;
  protected abstract isSequenceOver(): boolean;

  choice(): Pattern {
    const choices: Pattern[] = [];
    do {
      const parts: Pattern[] = [];
      while (!this.isSequenceOver()) parts.push(this.repeated(this.atom()));
      choices.push({ kind: 'sequence', parts });
    } while (this.take('|'));
    return { kind: 'choice', parts: choices };
  }

  /** Reads the rest of a group, under `flags`. */
  protected group(flags: string): Pattern {
    const outer = this.flags;
    this.flags = flags;
    this.openGroups++;
    const inside = this.nested(() => this.choice());
    this.openGroups--;
    this.flags = outer;
    if (!this.take(')')) throw new RegexError("Missing ')'");
    return inside;
  }

  protected nested<T>(read: () => T): T {
    if (++this.depth > MAX_NESTING) throw new RegexError(TOO_LARGE);
    const result = read();
    this.depth--;
    return result;
  }

  protected flagsWith(on: string, off = ''): string {
    return [...new Set(this.flags + on)].filter((flag) => !off.includes(flag)).join('');
  }

  protected take(text: string): boolean {
    const isThere = this.source.startsWith(text, this.at);
    if (isThere) this.at += text.length;
    return isThere;
  }

  /** Takes what a sticky expression matches here. */
  protected match(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const found = token.exec(this.source);
    if (found) this.at = token.lastIndex;
    return found;
  }

  protected nextCode(ifNone: string): number {
    const code = this.source.codePointAt(this.at);
    if (code === undefined) throw new RegexError(ifNone);
    this.at += code > 0xffff ? 2 : 1;
    return code;
  }

  /** Reads `*`, `+` or `?`. */
  protected sign(part: Pattern): Pattern | undefined {
    const sign = this.match(/[*+?]/y)?.[0];
    if (sign === undefined) return undefined;
    return { kind: 'repeat', part, min: sign === '+' ? 1 : 0, max: sign === '?' ? 1 : Infinity };
  }
}
