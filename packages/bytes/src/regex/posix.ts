import {
  anyOf,
  asciiClass,
  atEnd,
  atStart,
  atWordEnd,
  atWordStart,
  between,
  EDGE,
  not,
  nothing,
  Parser,
  type Pattern,
  position,
  RegexError,
  type UnitTest,
  unit,
  WORD,
} from './parser';

const MAX_COUNT = 255;
const BAD_RANGE = 'Invalid character range';
const BAD_COUNT = 'Invalid contents of {}';
const UNCLOSED_CLASS = "Missing ']'";

const isBoundary = (before: number, after: number) =>
  before === EDGE || after === EDGE || (before === WORD) !== (after === WORD);

/** POSIX's extended syntax on bytes, with the additions and the error texts that ARGREP has in Redis. */
export class PosixParser extends Parser {
  private groups = 0;
  private highestReference = -1;
  private isQuoting = false;

  parse(): Pattern {
    const pattern = this.choice();
    if (this.highestReference > this.groups) throw new RegexError('Invalid back reference');
    if (this.highestReference >= 0) throw new RegexError('Backreferences are not supported', true);
    return pattern;
  }

  protected isSequenceOver(): boolean {
    const next = this.source[this.at];
    return next === undefined || (!this.isQuoting && (next === '|' || (next === ')' && this.openGroups > 0)));
  }

  protected atom(): Pattern {
    if (this.isQuoting) {
      this.isQuoting = !this.take('\\E');
      return this.isQuoting ? this.literal() : nothing();
    }
    if ('*+?{'.includes(this.source[this.at])) return nothing();
    if (this.take('(?')) return this.extension();
    if (this.take('(')) {
      this.groups++;
      return this.group(this.flags);
    }
    if (this.take('[')) return unit(this.bracket());
    if (this.take('\\')) return this.escape();
    if (this.take('^')) return position(atStart);
    if (this.take('$')) return position(atEnd);
    if (this.take('.')) return unit(this.flags.includes('n') ? not(between(10, 10)) : () => true);
    return this.literal();
  }

  protected repeated(part: Pattern): Pattern {
    while (!this.isQuoting) {
      const repeat = this.take('{') ? this.counted(part) : this.sign(part);
      if (repeat === undefined) break;
      // Whether a repetition is lazy makes no difference to whether there is a match.
      if (!this.take('?') && this.match(/[*+]/y)) throw new RegexError('Invalid use of repetition operators');
      part = repeat;
    }
    return part;
  }

  private counted(part: Pattern): Pattern {
    const [all, low, comma, high] = this.match(/(\d*)(,?)(\d*)/y) as RegExpExecArray;
    const min = Number(low);
    const max = comma === '' ? min : high === '' ? Infinity : Number(high);
    if (min > max) throw new RegexError(BAD_COUNT);
    if (Math.max(min, Number(high)) > MAX_COUNT) {
      throw new RegexError(`Maximum repetition in {} larger than ${MAX_COUNT}`);
    }
    if (this.nextCode("Missing '}'") !== 125 || all === '') throw new RegexError(BAD_COUNT);
    return { kind: 'repeat', part, min, max };
  }

  private extension(): Pattern {
    if (this.match(/#[^)]*\)/y)) return nothing();
    const found = this.match(/([inrU]*)(?:-([-inrU]*))?([:)])/y);
    if (!found) throw new RegexError('Invalid regexp');
    const flags = this.flagsWith(found[1], found[2]);
    if (found[3] === ':') return this.group(flags);
    // The flags govern the rest of the group as a whole, so that `a(?i)b|c` is `a(?i:b|c)`.
    this.flags = flags;
    return this.nested(() => this.choice());
  }

  private escape(): Pattern {
    const letter = String.fromCharCode(this.nextCode('Trailing backslash'));
    const exactly = (code: number) => unit(between(code, code));
    if ('tnrfae'.includes(letter)) return exactly('\t\n\r\f\x07\x1b'.charCodeAt('tnrfae'.indexOf(letter)));
    if ('dswDSW'.includes(letter)) {
      const test = asciiClass(['digit', 'space', 'word']['dsw'.indexOf(letter.toLowerCase())]) as UnitTest;
      return unit(letter < 'a' ? not(test) : test);
    }
    switch (letter) {
      case 'b':
        return position(isBoundary);
      case 'B':
        return position((before, after) => !isBoundary(before, after));
      case '<':
        return position(atWordStart);
      case '>':
        return position(atWordEnd);
      case 'Q':
        this.isQuoting = true;
        return nothing();
      case 'x': {
        const digits = this.match(/\{([\da-f]*)\}|(?!\{)([\da-f]{0,2})/iy);
        if (!digits) throw new RegexError("Missing '}'");
        return exactly(Number.parseInt(`0${digits[1] ?? digits[2]}`, 16));
      }
    }
    if (letter < '0' || letter > '9') return exactly(letter.charCodeAt(0));
    this.highestReference = Math.max(this.highestReference, Number(letter));
    return nothing();
  }

  private bracket(): UnitTest {
    const isNegated = this.take('^');
    const tests: UnitTest[] = [];
    do tests.push(this.bracketItem(tests.length === 0));
    while (!this.take(']'));
    const test = this.folded(anyOf(tests));
    return isNegated ? not(test) : test;
  }

  private bracketItem(isFirst: boolean): UnitTest {
    const range = this.match(/(.)-([^\]])/sy);
    if (range) {
      if (range[1] > range[2]) throw new RegexError(BAD_RANGE);
      return between(range[1].charCodeAt(0), range[2].charCodeAt(0));
    }
    if (this.match(/\[[.=]/y)) throw new RegexError('Unknown collating element');
    if (this.take('[:')) {
      const name = this.match(/([^:]*):.?/sy)?.[1] ?? '';
      const test = ['ascii', 'blank', 'word'].includes(name) ? undefined : asciiClass(name);
      if (test === undefined) throw new RegexError('Unknown character class name');
      return test;
    }
    if (!isFirst && this.match(/-[^\]]/y)) throw new RegexError(BAD_RANGE);
    const code = this.nextCode(UNCLOSED_CLASS);
    return between(code, code);
  }

  private literal(): Pattern {
    const code = this.source.charCodeAt(this.at++);
    return unit(this.folded(between(code, code)));
  }

  private folded(test: UnitTest): UnitTest {
    if (!this.flags.includes('i')) return test;
    return (code) => test(code) || ((code | 32) >= 97 && (code | 32) <= 122 && test(code ^ 32));
  }
}
