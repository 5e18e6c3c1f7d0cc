import { Random, Slice } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { Filter } from '../src/filter/filter';
import { fixture, pick, SEEDS } from './support';

/** `true`, `false`, or the error. */
function verdict(expression, attributes = '{}') {
  try {
    return new Filter(Slice.fromLatin1(expression)).accepts(Slice.fromLatin1(attributes));
  } catch (error) {
    if (error.name !== 'FilterError') throw error;
    return error.message;
  }
}

test("filters give Redis 8.8's verdicts and errors", () => {
  for (const { attributes, verdicts } of JSON.parse(fixture('filters.json'))) {
    for (const [expression, wanted] of verdicts) {
      const found = verdict(expression, attributes);
      const brief =
        typeof found === 'string' ? found.replace(/^syntax error in FILTER expression near: /, '') : found;
      expect.soft(brief, `${expression} on ${attributes}`).toBe(wanted);
    }
  }
});

test('a filter may reach its limits, and not pass them', () => {
  const nested = (depth) => `${'('.repeat(depth)}1${')'.repeat(depth)}`;
  expect(verdict(nested(1000))).toBe(true);
  expect(verdict(nested(1001))).toBe('FILTER expression is nested more than 1000 deep');
  expect(verdict(`1${'**1'.repeat(349_525)}`)).toBe(true);
  expect(verdict('1'.padEnd(2 ** 20 + 1))).toBe('FILTER expression is longer than 1048576 bytes');
});

test('attributes may be nested to any depth', () => {
  const deep = '['.repeat(200_000) + ']'.repeat(200_000);
  expect(verdict('7 in .a and .b', `{"a":[${deep},7],"b":1}`)).toBe(true);
});

test.for(SEEDS)('random filters agree with JavaScript (seed %i)', (seed) => {
  const random = new Random(seed);
  const values = { a: 3, b: -2.5, c: 0 };
  const attributes = JSON.stringify({ skipped: [{ a: '"}' }], ...values });
  const tree = (depth) => {
    if (depth === 0)
      return pick(random, [...Object.entries(values).map(([name, value]) => [`.${name}`, value]), ['2', 2]]);
    const [[left, a], [right, b]] = [tree(random.below(depth)), tree(depth - 1)];
    const results = {
      '+': a + b,
      '-': a - b,
      '*': a * b,
      '<': a < b,
      '>=': a >= b,
      '==': a === b,
      and: a !== 0 && b !== 0,
      '||': a !== 0 || b !== 0,
    };
    const [operator, result] = pick(random, Object.entries(results));
    return [`(${left} ${operator} ${right})`, Number(result)];
  };
  for (let i = 0; i < 300; i++) {
    const [text, value] = tree(4);
    expect([text, verdict(`${text} == ${value}`, attributes), verdict(`!${text}`, attributes)]).toEqual([
      text,
      true,
      value === 0,
    ]);
  }
});

test.for(SEEDS)(
  'any text is refused as a filter or gives a verdict, whatever the attributes (seed %i)',
  (seed) => {
    const random = new Random(seed);
    const soup = (words, most) =>
      Array.from({ length: 1 + random.below(most) }, () => pick(random, words)).join('');
    const words = [
      ...'()[],.-!"\'\\ \0\xff',
      '.a',
      '.a',
      '.a',
      '1',
      '1e',
      'in',
      'null',
      '**',
      '==',
      'or',
      '"a"',
      '[1]',
    ];
    const pieces = [...'{}[]",:\\ ', '"a":', '"a":', '1', '-', 'true', 'null', '"x"', '[[', ']]'];
    const seen = new Set();
    for (let i = 0; i < 10_000; i++) {
      const found = verdict(soup(words, 4), `{${soup(pieces, 8)}`);
      seen.add(typeof found === 'string' ? found.slice(0, 12) : found);
    }
    expect(seen).toEqual(new Set([true, false, 'syntax error']));
  },
);
