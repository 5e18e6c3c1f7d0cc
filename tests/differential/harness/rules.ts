import type { Random } from '@russet/bytes/internals';
import type { Comparison } from './comparisons';
import { draw, type Part, pick } from './parts';

/** One command, ready to send. */
export interface Step {
  command: string[];
  comparison: Comparison;
  /** This is an EXEC, and the comparison is meant for its only reply. */
  isExec?: boolean;
}

export interface Rule {
  /** How often it is picked, against 1 for most. */
  readonly frequency: number;
  steps(random: Random): Step[];
}

/** One group's recipe for random rounds. */
export interface Generator {
  /** Each round sets each of these to one of its values. */
  settings?: Record<string, (string | number)[]>;
  /** Run in order at the start of each round, on an empty server. */
  setup?: Rule[];
  rules: Rule[];
  /** False where DUMP holds the time of day. */
  dump?: boolean;
}

/** None is a valid timeout, offset or time to live, so a garbled command neither blocks nor races the clock. */
const JUNK = ['', 'junk', '-1', '1.5x', ' 1', 'nan', '9223372036854775808', '-9223372036854775809'];

const KEYWORD = /^[A-Z][A-Z_-]+$/;

export class CommandRule implements Rule {
  frequency = 1;
  private comparison: Comparison = 'exact';
  private mayGarble = true;
  private wrapped = false;

  constructor(private readonly parts: Part) {}

  weight(frequency: number): this {
    this.frequency = frequency;
    return this;
  }

  compare(comparison: Comparison): this {
    this.comparison = comparison;
    return this;
  }

  /** Never dropped, added to or garbled. */
  intact(): this {
    this.mayGarble = false;
    return this;
  }

  /** Sent between MULTI and EXEC, where a blocking command does not block. */
  inTransaction(): this {
    this.wrapped = true;
    return this;
  }

  steps(random: Random): Step[] {
    const command = draw(this.parts, random).map((word) =>
      KEYWORD.test(word) ? anyCase(word, random) : word,
    );
    if (this.mayGarble && random.below(12) === 0) garble(command, random);
    const { comparison } = this;
    if (!this.wrapped) return [{ command, comparison }];
    return [exactly('MULTI'), exactly(...command), { command: ['EXEC'], comparison, isExec: true }];
  }
}

/** A command. Words in capitals are sent in any letter case, and one time in twelve an argument is made wrong. */
export function command(...parts: Part[]): CommandRule {
  return new CommandRule(parts);
}

/** Rules that run back to back. Pass a function where they must share a pick. */
export function sequence(rules: Rule[] | ((random: Random) => Rule[]), frequency = 1): Rule {
  const steps = (random: Random) =>
    (Array.isArray(rules) ? rules : rules(random)).flatMap((rule) => rule.steps(random));
  return { frequency, steps };
}

export function exactly(...words: string[]): Step {
  return { command: words, comparison: 'exact' };
}

function anyCase(word: string, random: Random): string {
  if (random.below(4) > 0) return word;
  return word.replace(/./g, (letter) => (random.below(3) > 0 ? letter.toLowerCase() : letter));
}

/** Drops, adds, replaces or cuts off arguments. The name stays. */
function garble(words: string[], random: Random): void {
  const at = 1 + random.below(words.length - 1);
  const junk = pick(JUNK, random);
  const changes = [
    () => words.splice(at, 1),
    () => words.splice(at),
    () => words.splice(at, 1, junk),
    () => words.splice(at, 1, junk),
    () => words.push(junk),
  ];
  pick(changes, random)();
}
