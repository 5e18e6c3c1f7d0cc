import { expect, test, vi } from 'vitest';
import { deferred } from '../src/deferred';

test('an outline loads the whole once, at the first call of any function, and then has its functions', () => {
  const whole = [
    {
      name: 'a',
      parts: { twice: (n) => n * 2 },
      own() {
        return this.name;
      },
    },
  ];
  const load = vi.fn(() => whole);
  const gaps = [
    ['0', 'parts', 'twice'],
    ['0', 'own'],
  ];
  const [outline] = deferred(JSON.parse(JSON.stringify(whole)), gaps, load);
  const { twice } = outline.parts;
  expect([outline.name, load.mock.calls.length]).toEqual(['a', 0]);
  expect([outline.own(), twice(2), load.mock.calls.length]).toEqual(['a', 4, 1]);
  expect(outline.parts.twice).toBe(whole[0].parts.twice);
});
