import { Slice } from '@russet/bytes/internals';
import { type Operator, operatorFor } from './operators';
import { MAX_NUMBER_LENGTH, type Value } from './values';

export type Token =
  | { kind: 'value'; value: Value }
  | { kind: 'member'; name: Slice }
  | { kind: 'operator'; operator: Operator; isRightToLeft: boolean }
  | { kind: '(' | ')' };

/** A filter that is malformed, or past a limit. Its message has a character for each byte of the filter. */
export class FilterError extends SyntaxError {
  override name = 'FilterError';
}

/** Quotes the filter from `at`, or from its start if nothing is left there, as Redis does. */
export function syntaxError(source: string, at = 0): FilterError {
  const rest = source.slice(at < source.length ? at : 0).split('\0', 1)[0];
  return new FilterError(`syntax error in FILTER expression near: ${rest}`);
}

const SPACE = /[\t-\r ]*/y;
const NUMBER = /-?[\d.eE]*/y;
const MEMBER = /[\w-]*/y;
/** Redis takes such a run as one word, and then looks for the longest operator that it begins with. */
const WORD = /[a-zA-Z+\-*%/!()<>=|&]*/y;
const LONGEST_OPERATOR = 3;

/** Cuts a filter into tokens. It ends at a NUL, and escapes in its strings stay as they are written. */
export class Lexer {
  private readonly text: string;
  private at = 0;

  constructor(private readonly source: string) {
    this.text = source.split('\0', 1)[0];
  }

  tokens(): Token[] {
    const tokens: Token[] = [];
    for (this.take(SPACE); this.at < this.text.length; this.take(SPACE)) {
      const last = tokens.at(-1)?.kind;
      tokens.push(this.token(last === undefined || last === 'operator' || last === '('));
    }
    return tokens;
  }

  private token(wantsOperand: boolean): Token {
    const first = this.text[this.at];
    const isNegative = wantsOperand && first === '-' && isDigit(this.text[this.at + 1]);
    if (isNegative || isDigit(first) || first === '"' || first === "'")
      return { kind: 'value', value: this.scalar() };
    if (first === '[') return { kind: 'value', value: this.list() };
    if (first === '.' && /^[\w-]?$/.test(this.text.charAt(this.at + 1))) {
      this.at++;
      return { kind: 'member', name: Slice.fromLatin1(this.take(MEMBER)) };
    }
    if (first === '(' || first === ')') {
      this.at++;
      return { kind: first };
    }
    for (let length = LONGEST_OPERATOR; length > 0; length--) {
      const word = this.text.slice(this.at, this.at + length);
      const operator = operatorFor(word);
      if (operator === undefined) continue;
      this.at += word.length;
      return { kind: 'operator', operator, isRightToLeft: word === '**' };
    }
    return this.take(WORD) === 'null' ? { kind: 'value', value: null } : this.fail();
  }

  private list(): Value[] {
    const items: Value[] = [];
    this.at++;
    for (this.take(SPACE); this.text[this.at] !== ']'; this.take(SPACE)) {
      items.push(this.scalar());
      this.take(SPACE);
      if (this.text[this.at] === ',') this.at++;
      else if (this.text[this.at] !== ']') this.fail();
    }
    this.at++;
    return items;
  }

  private scalar(): Value {
    const { text, at: start } = this;
    const first = text[start];
    if (first === '"' || first === "'") {
      for (this.at++; this.at < text.length; this.at += text[this.at] === '\\' ? 2 : 1)
        if (text[this.at] === first) return text.slice(start + 1, this.at++);
      this.at = text.length;
      this.fail();
    }
    if (first !== '-' && !isDigit(first)) this.fail();
    const digits = this.take(NUMBER);
    this.at = Math.min(this.at, start + MAX_NUMBER_LENGTH);
    const number = Number(digits);
    return Number.isNaN(number) || digits.length > MAX_NUMBER_LENGTH ? this.fail() : number;
  }

  private take(pattern: RegExp): string {
    pattern.lastIndex = this.at;
    const [match] = pattern.exec(this.text) as RegExpExecArray;
    this.at += match.length;
    return match;
  }

  private fail(): never {
    throw syntaxError(this.source, this.at);
  }
}

function isDigit(character: string | undefined): boolean {
  return character !== undefined && character >= '0' && character <= '9';
}
