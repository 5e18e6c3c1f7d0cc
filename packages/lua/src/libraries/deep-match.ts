import type { Lua } from '../lua';
import type { Pointer } from '../vm/api';
import {
  MATCH_CAPTURE_COUNT,
  MATCH_CAPTURES,
  MATCH_TEXT_END,
  MATCH_TEXT_START,
  MATCH_THREAD,
} from '../vm/layout';

/** Several times what fits in Redis's C stack. */
const MAX_CHOICES = 500_000;
const MAX_CAPTURES = 32;
const NO_MATCH = 0;
/** In place of a capture's length. */
const OPEN = -1;
const POSITION = -2;

const CLASSES: Readonly<Record<string, RegExp>> = {
  a: /[A-Za-z]/,
  c: /[^ -~\x80-\xff]/,
  d: /\d/,
  l: /[a-z]/,
  p: /[!-/:-@[-`{-~]/,
  s: /[\t-\r ]/,
  u: /[A-Z]/,
  w: /[\dA-Za-z]/,
  x: /[\dA-Fa-f]/,
  z: /\0/,
};

type Captures = readonly { start: Pointer; length: number }[];

/** A repeated item that may yet take another length. */
interface Choice {
  item: Pointer;
  quantifier: Pointer;
  /** Where the item's text ends at its shortest, and in the present attempt. */
  shortest: Pointer;
  end: Pointer;
  captures: Captures;
}

/**
 * Lua's matcher recurses for each repeated item, and the host's stack holds only a few thousand of those calls.
 * So deep in a long pattern the VM hands the rest over to this one, which keeps its choices in a list.
 */
export class DeepMatch {
  private readonly choices: Choice[] = [];
  private readonly textEnd: Pointer;
  private captures: Captures;

  constructor(
    private readonly lua: Lua,
    private readonly state: Pointer,
    private text: Pointer,
    private pattern: Pointer,
  ) {
    lua.thread = this.field(MATCH_THREAD);
    this.textEnd = this.field(MATCH_TEXT_END);
    this.captures = Array.from({ length: this.field(MATCH_CAPTURE_COUNT) }, (_, i) => ({
      start: this.field(MATCH_CAPTURES + 8 * i),
      length: this.field(MATCH_CAPTURES + 8 * i + 4),
    }));
  }

  /** Returns the end of the match, and leaves its captures in the VM's state. */
  run(): Pointer {
    while (this.char(this.pattern) !== '\0') if (!this.step() && !this.backtrack()) return NO_MATCH;
    const { words } = this.lua.vm;
    words[(this.state + MATCH_CAPTURE_COUNT) >> 2] = this.captures.length;
    words.set(
      this.captures.flatMap(({ start, length }) => [start, length]),
      (this.state + MATCH_CAPTURES) >> 2,
    );
    return this.text;
  }

  /** Matches the next piece of the pattern, and moves past it. */
  private step(): boolean {
    const piece = this.char(this.pattern) + this.char(this.pattern + 1);
    if (piece === '()') return this.openCapture(POSITION, 2);
    if (piece[0] === '(') return this.openCapture(OPEN, 1);
    if (piece[0] === ')') return this.closeCapture();
    if (piece === '%b') return this.balanced();
    if (piece === '%f') return this.frontier();
    if (/%\d/.test(piece)) return this.sameAs(Number(piece[1]));
    if (piece !== '$\0') return this.item();
    this.pattern++;
    return this.text === this.textEnd;
  }

  private item(): boolean {
    const { pattern: item, text, captures } = this;
    const quantifier = this.endOfItem(item);
    const sign = this.char(quantifier);
    const isRepeated = '?*+-'.includes(sign);
    const most = sign === '-' ? 0 : sign === '*' || sign === '+' ? Infinity : 1;
    const shortest = sign === '+' || !isRepeated ? text + 1 : text;
    while (this.text - text < most && this.takes(item, quantifier, this.text)) this.text++;
    if (this.text < shortest) return false;
    this.pattern = isRepeated ? quantifier + 1 : quantifier;
    if (sign === '-' || this.text > shortest) {
      if (this.choices.length === MAX_CHOICES) this.lua.fail('pattern too complex');
      this.choices.push({ item, quantifier, shortest, end: this.text, captures });
    }
    return true;
  }

  /** Gives the latest item that has another length that length. */
  private backtrack(): boolean {
    for (const { choices } = this; choices.length > 0; choices.pop()) {
      const choice = choices[choices.length - 1];
      const { item, quantifier, shortest, end } = choice;
      const isLazy = this.char(quantifier) === '-';
      if (isLazy ? !this.takes(item, quantifier, end) : end === shortest) continue;
      choice.end += isLazy ? 1 : -1;
      this.text = choice.end;
      this.pattern = quantifier + 1;
      this.captures = choice.captures;
      return true;
    }
    return false;
  }

  private openCapture(length: number, width: number): true {
    if (this.captures.length === MAX_CAPTURES) this.lua.fail('too many captures');
    this.captures = [...this.captures, { start: this.text, length }];
    this.pattern += width;
    return true;
  }

  private closeCapture(): true {
    const open = this.captures.filter(({ length }) => length === OPEN).pop();
    if (open === undefined) this.lua.fail('invalid pattern capture');
    const closed = { start: open.start, length: this.text - open.start };
    this.captures = this.captures.map((capture) => (capture === open ? closed : capture));
    this.pattern++;
    return true;
  }

  private sameAs(number: number): boolean {
    const { start, length } = this.captures[number - 1] ?? { length: OPEN };
    if (length === OPEN) this.lua.fail('invalid capture index');
    if (length === POSITION || length > this.textEnd - this.text) return false;
    for (let i = 0; i < length; i++) if (this.char(start + i) !== this.char(this.text++)) return false;
    this.pattern += 2;
    return true;
  }

  private balanced(): boolean {
    const opener = this.char(this.pattern + 2);
    const closer = this.char(this.pattern + 3);
    if (opener === '\0' || closer === '\0') this.lua.fail('unbalanced pattern');
    this.pattern += 4;
    let depth = this.char(this.text++) === opener ? 1 : Number.NaN;
    while (depth > 0 && this.text < this.textEnd) {
      const char = this.char(this.text++);
      depth += char === closer ? -1 : Number(char === opener);
    }
    return depth === 0;
  }

  private frontier(): boolean {
    const set = this.pattern + 2;
    if (this.char(set) !== '[') this.lua.fail("missing '[' after '%f' in pattern");
    this.pattern = this.endOfItem(set);
    const before = this.text === this.field(MATCH_TEXT_START) ? '\0' : this.char(this.text - 1);
    return !this.isInSet(set, this.pattern, before) && this.isInSet(set, this.pattern, this.char(this.text));
  }

  private endOfItem(item: Pointer): Pointer {
    const first = this.char(item);
    if (first === '%' && this.char(item + 1) === '\0') this.lua.fail("malformed pattern (ends with '%')");
    if (first !== '[') return item + (first === '%' ? 2 : 1);
    const members = item + (this.char(item + 1) === '^' ? 2 : 1);
    for (let at = members, isEscaped = false; this.char(at) !== '\0'; at++) {
      if (this.char(at) === ']' && !isEscaped && at > members) return at + 1;
      isEscaped = !isEscaped && this.char(at) === '%';
    }
    return this.lua.fail("malformed pattern (missing ']')");
  }

  /** Whether the item matches the text's character at `at`. */
  private takes(item: Pointer, itemEnd: Pointer, at: Pointer): boolean {
    if (at === this.textEnd) return false;
    const first = this.char(item);
    const char = this.char(at);
    if (first === '[') return this.isInSet(item, itemEnd, char);
    return first === '%' ? isInClass(this.char(item + 1), char) : first === '.' || first === char;
  }

  private isInSet(set: Pointer, setEnd: Pointer, char: string): boolean {
    const isNegated = this.char(set + 1) === '^';
    const bracket = setEnd - 1;
    let isFound = false;
    for (let at = set + (isNegated ? 2 : 1); at < bracket && !isFound; at++) {
      const lowest = this.char(at);
      if (lowest !== '%' && this.char(at + 1) === '-' && at + 2 < bracket) at += 2;
      else if (lowest === '%') at++;
      isFound = lowest === '%' ? isInClass(this.char(at), char) : lowest <= char && char <= this.char(at);
    }
    return isFound !== isNegated;
  }

  /** Every loop reads through this, so the time limit reaches them all. */
  private char(at: Pointer): string {
    this.lua.vm.charge(1);
    return String.fromCharCode(this.lua.vm.bytes[at]);
  }

  private field(offset: number): number {
    return this.lua.vm.words[(this.state + offset) >> 2];
  }
}

/** A capital is the opposite of its class, and what names no class stands for itself. */
function isInClass(name: string, char: string): boolean {
  const lowerCase = name.toLowerCase();
  return lowerCase in CLASSES ? CLASSES[lowerCase].test(char) === (name === lowerCase) : name === char;
}
