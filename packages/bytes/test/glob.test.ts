import { expect, test } from 'vitest';
import { globMatches, Random, Slice } from '../src/internals';

const matches = (pattern, text, ignoreCase?) =>
  globMatches(Slice.from(pattern), Slice.from(text), ignoreCase);

test.each([
  ['h?llo', 'hello', 'hllo'],
  ['h*llo', 'hllo', 'hell'],
  ['h[ae]llo', 'hallo', 'hillo'],
  ['h[^e]llo', 'hallo', 'hello'],
  ['[c-a]', 'b', 'd'],
  ['[\\]]', ']', '\\'],
  ['[ab', 'b', '['],
  ['\\*', '*', 'a'],
  ['a\\', 'a\\', 'a'],
  ['a**', 'a', 'ba'],
])('%s matches %s but not %s', (pattern, yes, no) => {
  expect([matches(pattern, yes), matches(pattern, no)]).toEqual([true, false]);
});

test('can ignore letter case', () => {
  expect([matches('Max*[a-z]', 'maxMEMORY', true), matches('Max*', 'maxmemory')]).toEqual([true, false]);
});

test('finishes on a pattern that makes backtracking exponential', () => {
  expect(matches(`${'a*'.repeat(60)}b`, 'a'.repeat(500))).toBe(false);
});

test('agrees with a regular expression', () => {
  const random = new Random(5);
  const word = (parts) =>
    Array.from({ length: 1 + random.below(6) }, () => parts[random.below(parts.length)]).join('');
  for (let round = 0; round < 3000; round++) {
    const pattern = word(['a', 'b', '*', '?', '[ac]', '[^a]']);
    const text = word('abc');
    const model = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
    expect(matches(pattern, text), `${pattern} on ${text}`).toBe(model.test(text));
  }
});
