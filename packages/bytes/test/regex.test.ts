import { describe, expect, it } from 'vitest';
import { Random, Regex, RegexError, Slice } from '../src/internals';
import recorded from './fixtures/argrep.json';

const unicode = (pattern, options = {}) => new Regex(Slice.from(pattern), { syntax: 'unicode', ...options });
const posix = (pattern, options = {}) =>
  new Regex(Slice.fromLatin1(pattern), { syntax: 'posix', ...options });

describe('Regex', () => {
  it("matches and refuses POSIX patterns as Redis 8.8's ARGREP does", () => {
    const answer = (pattern) => {
      try {
        const regex = posix(pattern);
        return recorded.texts.map((text) => Number(regex.test(Slice.fromLatin1(text)))).join('');
      } catch (error) {
        return error.isBackreference ? 'regular expression backreferences are not supported' : error.message;
      }
    };
    expect(recorded.answers.map(([pattern]) => [pattern, answer(pattern)])).toEqual(recorded.answers);
  });

  it.each([
    ['^.$', 'é', 'ab'],
    ['^.$', '😀', '\n'],
    ['(?s)^.$', '\n', ''],
    ['(?i)ÉTÉ', 'été', 'ete'],
    ['(?i)[^é]', 'a', 'É'],
    ['(?m)^b$', 'a\nb\nc', 'ab\nc'],
    ['\\Ab\\z', 'b', 'b\n'],
    ['^\\w+$', 'naïve_1', 'a-b'],
    ['(?-u)^\\w+$', 'naive', 'naïve'],
    ['\\bé', 'a é', 'aé'],
    ['\\p{Greek}\\PL', 'α1', 'αa'],
    ['[a-z&&[^aeiou]]', 'x', 'a'],
    ['[\\d--5]', '4', '5'],
    ['[[:^alpha:]]', '1', 'a'],
    ['[]-]', ']', 'a'],
    ['(?x) a b # comment', 'ab', 'a b'],
    ['(?P<year>\\d{4})\\x2d\\u{e9}', '2024-é', '202-é'],
  ])('matches %s by code point', (pattern, yes, no) => {
    expect([yes, no].map((text) => unicode(pattern).test(Slice.from(text)))).toEqual([true, false]);
  });

  it.each([
    '(',
    ')',
    '*',
    'a{',
    'a{2,1}',
    '[a',
    '[a&&',
    '[b-a]',
    '\\',
    '\\q',
    '(a)\\1',
    '(?=a)',
    '\\p{Nope}',
  ])('refuses %s', (pattern) => expect(() => unicode(pattern)).toThrow(RegexError));

  it("agrees with JavaScript's on random patterns", () => {
    const random = new Random(1);
    const pick = (items) => items[random.below(items.length)];
    const pattern = (depth) =>
      depth === 0
        ? pick(['a', 'b', 'B', '.', '[ab]', '[^a]', '^', '$', '\\w', ' '])
        : pick([
            () => pattern(depth - 1) + pattern(depth - 1),
            () => `${pattern(depth - 1)}|${pattern(depth - 1)}`,
            () => `(${pattern(depth - 1)})${pick(['', '*', '+', '?', '{2}', '{0,2}', '{2,}', '*?'])}`,
          ])();
    for (let i = 0; i < 500; i++) {
      const source = pattern(1 + random.below(4));
      const ignoreCase = i % 3 === 0;
      const model = new RegExp(source, ignoreCase ? 'i' : '');
      const ours = [posix(source, { ignoreCase }), unicode(source, { ignoreCase })];
      for (let j = 0; j < 10; j++) {
        const text = Array.from({ length: random.below(7) }, () => pick('abB c')).join('');
        for (const regex of ours)
          expect(regex.test(Slice.from(text)), `${source} ${text}`).toBe(model.test(text));
      }
    }
  });

  it('takes few steps where backtracking would take 2^n', () => {
    let steps = 0;
    const regex = posix('^(a+)+(a|aa)*$', { onWork: (more) => (steps += more) });
    expect(regex.test(Slice.from(`${'a'.repeat(100_000)}b`))).toBe(false);
    expect(steps).toBeLessThan(1000);
  });

  it('stays right when it has more states than it can remember', () => {
    const random = new Random(2);
    const noise = Array.from({ length: 5000 }, () => 'ab'[random.below(2)]).join('');
    const regex = posix('a.{14}c');
    expect(regex.test(Slice.from(`${noise}a${'b'.repeat(14)}c`))).toBe(true);
    expect(regex.test(Slice.from(`${noise}b${'a'.repeat(14)}c`))).toBe(false);
  });

  it.each(['((a{255}){255}){255}', '((((){255}){255}){255}){255}', '('.repeat(2000), '(?i)'.repeat(300)])(
    'refuses a pattern that is too large (%#)',
    (pattern) => expect(() => posix(pattern)).toThrow('Out of memory'),
  );
});
