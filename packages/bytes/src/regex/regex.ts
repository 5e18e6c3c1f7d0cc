// Regular expressions that take time linear in the text. A pattern becomes Thompson's automaton, whose threads all
// advance together; each set of threads that occurs is remembered, with where each unit of text leads from it.

import type { Slice } from '../slice';
import {
  asciiClass,
  EDGE,
  MAX_NESTING,
  NEWLINE,
  OTHER,
  type Pattern,
  type PositionTest,
  RegexError,
  TOO_LARGE,
  type UnitTest,
  WORD,
} from './parser';
import { PosixParser } from './posix';
import { UnicodeParser, unicodeWord } from './unicode';

const MAX_PATTERN_LENGTH = 16_384;
/** The most parts that a pattern may have once its counted repetitions are written out. */
const MAX_PARTS = 200_000;
/** How many threads and transitions are remembered, at most. */
const MAX_REMEMBERED = 250_000;
const TABLE_SIZE = 256;
const END_OF_TEXT = -1;

export interface RegexOptions {
  /** POSIX's extended syntax on bytes, or that of Rust's `regex` crate on valid UTF-8. */
  readonly syntax: 'posix' | 'unicode';
  readonly ignoreCase?: boolean;
  /** Hears of the steps that are taken beyond one for each byte, and may throw to end the work. */
  readonly onWork?: (steps: number) => void;
}

/** Goes on to all of `next`, if its test passes. Instruction 0 is the match. */
interface Instruction {
  readonly unit: UnitTest | undefined;
  readonly position: PositionTest | undefined;
  readonly next: number[];
  visited: number;
}

class State {
  readonly table: (State | undefined)[] = new Array(TABLE_SIZE);
  readonly others = new Map<number, State>();

  constructor(
    readonly threads: readonly number[],
    readonly before: number,
  ) {}
}

export class Regex {
  private readonly program: Instruction[] = [];
  private readonly entry: number;
  private readonly isUnicode: boolean;
  private readonly states = new Map<string, State>();
  private readonly matched = new State([], EDGE);
  private initial = new State([], EDGE);
  /** Set only if the pattern tests positions. */
  private isWord: UnitTest | undefined;
  private parts = 0;
  private remembered = 0;
  private visits = 0;

  /** Throws a `RegexError` if the pattern is malformed or too large. */
  constructor(
    pattern: Slice,
    private readonly options: RegexOptions,
  ) {
    if (pattern.length > MAX_PATTERN_LENGTH) throw new RegexError(TOO_LARGE);
    this.isUnicode = options.syntax === 'unicode';
    const flags = options.ignoreCase ? 'iu' : 'u';
    const parser = this.isUnicode
      ? new UnicodeParser(pattern.toString(), flags)
      : new PosixParser(pattern.latin1(), flags);
    try {
      this.entry = this.compile(parser.parse(), this.emit([]), 0);
    } finally {
      options.onWork?.(pattern.length + this.parts);
    }
  }

  /** Whether the pattern matches anywhere in `text`. */
  test({ bytes, start, end }: Slice): boolean {
    const { matched, isUnicode } = this;
    let state = this.initial;
    for (let at = start; at < end; ) {
      let code = bytes[at++];
      if (code >= 0xc0 && isUnicode) {
        const more = code >= 0xf0 ? 3 : code >= 0xe0 ? 2 : 1;
        code &= 0x3f >> more;
        for (let i = 0; i < more; i++) code = (code << 6) | (bytes[at++] & 0x3f);
      }
      state = (code < TABLE_SIZE ? state.table[code] : state.others.get(code)) ?? this.learn(state, code);
      if (state === matched) return true;
    }
    return (state.others.get(END_OF_TEXT) ?? this.learn(state, END_OF_TEXT)) === matched;
  }

  private emit(next: number[], unit?: UnitTest, position?: PositionTest): number {
    return this.program.push({ unit, position, next, visited: 0 }) - 1;
  }

  /** Returns the instruction that matches `pattern` and then goes on to `next`. */
  private compile(pattern: Pattern, next: number, depth: number): number {
    if (++this.parts > MAX_PARTS || depth > 4 * MAX_NESTING) throw new RegexError(TOO_LARGE);
    const before = (after: number, part: Pattern) => this.compile(part, after, depth + 1);
    switch (pattern.kind) {
      case 'unit':
        return this.emit([next], pattern.test);
      case 'position':
        this.isWord ??= this.isUnicode ? unicodeWord() : asciiClass('word');
        return this.emit([next], undefined, pattern.test);
      case 'sequence':
        return pattern.parts.reduceRight(before, next);
      case 'choice':
        return this.emit(pattern.parts.map((part) => before(next, part)));
      case 'repeat': {
        const { part, min, max } = pattern;
        let first = next;
        if (max === Infinity) {
          const loop = this.emit([next]);
          const body = before(loop, part);
          this.program[loop].next.push(body);
          first = min > 0 ? body : loop;
        } else {
          for (let i = min; i < max; i++) first = this.emit([before(first, part), next]);
        }
        for (let i = max === Infinity ? 1 : 0; i < min; i++) first = before(first, part);
        return first;
      }
    }
  }

  private learn(from: State, code: number): State {
    if (++this.remembered > MAX_REMEMBERED) {
      this.states.clear();
      this.initial = new State([], EDGE);
      this.remembered = 0;
    }
    const to = this.advance(from, code);
    if (code >= 0 && code < TABLE_SIZE) from.table[code] = to;
    else from.others.set(code, to);
    return to;
  }

  private advance(from: State, code: number): State {
    const side = code === END_OF_TEXT ? EDGE : code === 10 ? NEWLINE : this.isWord?.(code) ? WORD : OTHER;
    const visit = ++this.visits;
    const pending = [this.entry, ...from.threads];
    const threads: number[] = [];
    let steps = 0;
    for (; pending.length > 0 && pending.at(-1) !== 0; steps++) {
      const instruction = this.program[pending.pop() as number];
      if (instruction.visited === visit) continue;
      instruction.visited = visit;
      if (instruction.unit) {
        if (side !== EDGE && instruction.unit(code)) threads.push(instruction.next[0]);
      } else if (instruction.position?.(from.before, side) ?? true) {
        for (const next of instruction.next) pending.push(next);
      }
    }
    this.options.onWork?.(steps);
    return pending.length > 0 ? this.matched : this.stateOf(threads, side);
  }

  private stateOf(threads: number[], before: number): State {
    const key = `${before} ${threads.sort((a, b) => a - b)}`;
    let state = this.states.get(key);
    if (state === undefined) {
      state = new State(threads, before);
      this.states.set(key, state);
      this.remembered += TABLE_SIZE + threads.length;
      this.options.onWork?.(TABLE_SIZE / 8);
    }
    return state;
  }
}
