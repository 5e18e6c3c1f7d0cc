import type { Random } from '@russet/bytes/internals';

/**
 * A recipe for zero or more arguments. A string holds one byte per character; an array is its parts
 * in order; a function is called afresh for each command.
 */
export type Part = string | number | bigint | readonly Part[] | ((random: Random) => Part);

/** Follows a recipe. */
export function draw(part: Part, random: Random): string[] {
  if (typeof part === 'function') return draw(part(random), random);
  return typeof part === 'object' ? part.flatMap((each) => draw(each, random)) : [String(part)];
}

export function pick<T>(choices: readonly T[], random: Random): T {
  return choices[random.below(choices.length)];
}

export function oneOf(...choices: Part[]): Part {
  return (random) => pick(choices, random);
}

/** `usual` nine times in ten, otherwise one of the rest. */
export function mostly(usual: Part, ...rare: Part[]): Part {
  return (random) => (random.below(10) > 0 ? usual : pick(rare, random));
}

/** All of the parts or none, at even odds. */
export function maybe(...parts: Part[]): Part {
  return oneOf([], parts);
}

export function many(part: Part, min = 1, max = 4): Part {
  return (random) => Array(min + random.below(max - min + 1)).fill(part);
}

/** A count, then that many of `part`, as in `numkeys key...`. */
export function counted(part: Part, min = 1, max = 3): Part {
  return (random) => {
    const count = min + random.below(max - min + 1);
    return [count, Array(count).fill(part)];
  };
}

/** Some of the options, in any order. */
export function options(...choices: Part[]): Part {
  return (random) => {
    const chosen: Part[] = [];
    for (const choice of choices) {
      if (random.below(5) < 2) chosen.splice(random.below(chosen.length + 1), 0, choice);
    }
    return chosen;
  };
}

/** An integer from `min` to `max`, both included. */
export function between(min: number, max: number): Part {
  return (random) => min + random.below(max - min + 1);
}

/** The parts run together as one argument: `joined('(', float)`. */
export function joined(...parts: Part[]): Part {
  return (random) => draw(parts, random).join('');
}

/** Random characters of `alphabet`. */
export function text(min: number, max: number, alphabet = 'abc'): Part {
  return joined(many(oneOf(...alphabet), min, max));
}

export const WRONG_STRING = 'wrong:0';
export const WRONG_LIST = 'wrong:1';

/** One of a few keys such as `hash:2`; now and then a key of another type, or one that is probably missing. */
export function keyOf(type: string, count = 3, missing = 'missing:0'): Part {
  const own = joined(type, ':', between(0, count - 1));
  return mostly(own, own, type === 'string' ? WRONG_LIST : WRONG_STRING, missing);
}

/** Arguments that `keyOf` could have made are the keys that the harness watches. */
export function isKey(argument: string): boolean {
  return /^[a-z]+:\d$/.test(argument);
}

/** Either side of each width at which an encoding or a range check changes. */
export const edgeInteger: Part = (random) => {
  const bound = 2n ** pick([7n, 12n, 15n, 23n, 31n, 32n, 53n, 62n, 63n, 64n], random);
  return pick([bound, -bound], random) + pick([-1n, 0n, 1n], random);
};

export const notInteger = oneOf('', ' 1', '1 ', '+1', '-0', '01', '1.0', '1e2', '0x10', '-', 'one', '1\0');

/** For counts, indexes and increments. */
export const integer = mostly(between(-6, 12), edgeInteger, edgeInteger, notInteger);

export const edgeFloat = oneOf(
  ...['inf', '-inf', '+inf', 'Infinity', 'nan', '-0', '0.1', '0.2', '.5', '5.', '+3', '1e3', '1E-7', '1e17'],
  ...['1e21', '1e308', '-1.7976931348623157e308', '1e309', '5e-324', '1e-400', '3.0000000000000004'],
  ...['9007199254740993', '0x1p3', '', ' 1', '1 ', '1e', '1,5', 'one'],
);

export const float = mostly(
  oneOf(between(-5, 10), joined(between(-5, 10), '.', between(0, 99))),
  edgeFloat,
  edgeInteger,
);

export const edgeString = oneOf(
  '',
  ' ',
  '\0',
  'a\0b',
  '\r\n',
  '\xff\xfe',
  'caf\xc3\xa9',
  '__proto__',
  '"\'\\',
);

/** A field or member, from a pool small enough that picks meet again. */
export const member = mostly(
  oneOf(text(1, 1, 'abcdefgh'), between(0, 7)),
  edgeString,
  edgeInteger,
  'm'.repeat(70),
);

/** Anything to store: short, numeric, binary, or long enough to cross a threshold. */
export const value = mostly(
  oneOf(text(1, 8), between(-200, 200)),
  edgeString,
  edgeInteger,
  notInteger,
  text(38, 70),
  text(120, 300),
);

/** 1 January 2100 in Unix seconds. Fixed times keep replies and transcripts repeatable. */
export const FAR_FUTURE = 4_102_444_800;
