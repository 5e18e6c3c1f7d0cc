import {
  anyOf,
  asciiClass,
  atEnd,
  atStart,
  atWordEnd,
  atWordStart,
  between,
  EDGE,
  NEWLINE,
  not,
  nothing,
  oneOf,
  Parser,
  type Pattern,
  position,
  RegexError,
  type UnitTest,
  unit,
  WORD,
} from './parser';

const INVALID = 'Invalid regexp';

/** From text, since a literal with Unicode properties is looked up while the file is parsed. */
const property = (names: string) => oneOf(new RegExp(`[${names}]`, 'u'));

export const unicodeWord = (): UnitTest => property('\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}');

/** The syntax of Rust's `regex` crate on code points, which is that of `=~` in a JSONPath. */
export class UnicodeParser extends Parser {
  parse(): Pattern {
    const pattern = this.choice();
    if (this.at < this.source.length) throw new RegexError("Missing '('");
    return pattern;
  }

  protected isSequenceOver(): boolean {
    this.skipLayout();
    return this.at === this.source.length || '|)'.includes(this.source[this.at]);
  }

  protected atom(): Pattern {
    const isMultiline = this.flags.includes('m');
    if (this.match(/[*+?{]/y)) throw new RegexError('Invalid use of repetition operators');
    if (this.match(/\((?:\?P?<[A-Za-z_][\w.[\]]*>|(?!\?))/y)) return this.group(this.flags);
    if (this.take('(?')) return this.flagged();
    if (this.take('[')) return unit(this.bracket());
    if (this.take('^')) return position(isMultiline ? (before) => isLineEdge(before) : atStart);
    if (this.take('$')) return position(isMultiline ? (_, after) => isLineEdge(after) : atEnd);
    if (this.take('.')) return unit(this.flags.includes('s') ? () => true : not(between(10, 10)));
    if (this.take('\\A')) return position(atStart);
    if (this.take('\\z')) return position(atEnd);
    if (this.take('\\<') || this.take('\\b{start}')) return position(atWordStart);
    if (this.take('\\>') || this.take('\\b{end}')) return position(atWordEnd);
    if (this.take('\\b')) return position((before, after) => (before === WORD) !== (after === WORD));
    if (this.take('\\B')) return position((before, after) => (before === WORD) === (after === WORD));
    const named = this.namedClass();
    if (named) return unit(named);
    const code = this.character();
    return unit(this.folded(between(code, code)));
  }

  protected repeated(part: Pattern): Pattern {
    for (;;) {
      this.skipLayout();
      const repeat = this.take('{') ? this.counted(part) : this.sign(part);
      if (repeat === undefined) return part;
      this.take('?');
      part = repeat;
    }
  }

  private skipLayout(): void {
    if (this.flags.includes('x')) while (this.match(/\s+|#.*/y));
  }

  private counted(part: Pattern): Pattern {
    const found = this.match(/ *(\d+) *(?:(,) *(?:(\d+) *)?)?\}/y);
    const min = Number(found?.[1]);
    const max = found?.[2] ? Number(found[3] ?? Infinity) : min;
    if (!(min <= max)) throw new RegexError('Invalid contents of {}');
    return { kind: 'repeat', part, min, max };
  }

  private flagged(): Pattern {
    const found = this.match(/(?!\))([imsuxRU]*)(?:-([imsuxRU]+))?([:)])/y);
    if (!found) throw new RegexError(INVALID);
    const flags = this.flagsWith(found[1], found[2]);
    if (found[3] === ':') return this.group(flags);
    this.flags = flags;
    if (this.match(/[*+?{]/y)) throw new RegexError(INVALID);
    return nothing();
  }

  /** Reads one character, which may be escaped. */
  private character(): number {
    if (!this.take('\\')) return this.nextCode("Missing ']'");
    const hex = this.match(/[xuU]\{([\da-fA-F]+)\}|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})/y);
    if (hex) return Number.parseInt(hex[1] ?? hex[2] ?? hex[3] ?? hex[4], 16);
    const escaped = this.match(/[atnvfr]|[^\dA-Za-z<>\x80-\uffff]/y)?.[0];
    if (escaped === undefined) throw new RegexError(INVALID, /\d/.test(this.source[this.at]));
    return ('\x07\t\n\v\f\r'['atnvfr'.indexOf(escaped)] ?? escaped).charCodeAt(0);
  }

  /** Reads a class such as `\d` or `\p{Greek}`. */
  private namedClass(): UnitTest | undefined {
    const found = this.match(/\\([dsw])|\\(p)(?:\{([\w=:]+)\}|([a-z]))/iy);
    if (!found) return undefined;
    const letter = found[1] ?? found[2];
    const test = this.folded(this.classOf(letter.toLowerCase(), found[3] ?? found[4]));
    return letter < 'a' ? not(test) : test;
  }

  private classOf(letter: string, name: string): UnitTest {
    if (letter !== 'p' && !this.flags.includes('u')) {
      return asciiClass(['digit', 'space', 'word']['dsw'.indexOf(letter)]) as UnitTest;
    }
    if (letter === 'w') return unicodeWord();
    if (letter !== 'p') return property(letter === 'd' ? '\\p{Nd}' : '\\p{White_Space}');
    for (const spelling of [name.replace(':', '='), `Script=${name}`]) {
      try {
        return property(`\\p{${spelling}}`);
      } catch {
        // JavaScript knows a script only by its longer spelling.
      }
    }
    throw new RegexError('Unknown character class name');
  }

  private bracket(): UnitTest {
    const isNegated = this.take('^');
    const first = this.union(true);
    const operations: [string, UnitTest][] = [];
    while (!this.take(']')) operations.push([this.match(/../y)?.[0] ?? '', this.union(false)]);
    return (code) => {
      let isIn = first(code);
      for (const [operator, test] of operations) {
        isIn = operator === '~~' ? isIn !== test(code) : isIn && test(code) === (operator === '&&');
      }
      return isIn !== isNegated;
    };
  }

  /** Reads the items of a bracket up to its end or to an operator. */
  private union(isFirst: boolean): UnitTest {
    const tests: UnitTest[] = [];
    for (this.skipLayout(); isFirst || !this.match(/(?=\]|&&|--|~~)/y); this.skipLayout()) {
      tests.push(this.namedClass() ?? this.bracketItem());
      isFirst = false;
    }
    return anyOf(tests);
  }

  private bracketItem(): UnitTest {
    const { at } = this;
    const posix = this.match(/\[:(\^?)([a-z]+):\]/y);
    const known = posix && asciiClass(posix[2]);
    if (known) return posix[1] ? not(this.folded(known)) : this.folded(known);
    this.at = at;
    if (this.take('[')) return this.nested(() => this.bracket());
    const low = this.character();
    const high = this.match(/-(?![\]-])/y) ? this.character() : low;
    if (low > high) throw new RegexError('Invalid character range');
    return this.folded(between(low, high));
  }

  private folded(test: UnitTest): UnitTest {
    if (!this.flags.includes('i')) return test;
    return (code) => {
      const character = String.fromCodePoint(code);
      const upper = character.toUpperCase();
      return [character, character.toLowerCase(), upper, upper.toLowerCase()].some(
        (form) => form.length === character.length && test(form.codePointAt(0) as number),
      );
    };
  }
}

function isLineEdge(side: number): boolean {
  return side === EDGE || side === NEWLINE;
}
