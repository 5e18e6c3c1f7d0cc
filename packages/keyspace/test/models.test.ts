// Commands with algorithms of their own, on longer inputs than the differential test gives them.

import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { createEngine } from '../src';

const random = new Random(1);
const textOf = (longest, alphabet) =>
  Array.from({ length: random.below(longest + 1) }, () => alphabet[random.below(alphabet.length)]).join('');

function commonSubsequence(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Array(b.length + 1).fill(0));
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++)
      lengths[i + 1][j + 1] =
        a[i] === b[j] ? lengths[i][j] + 1 : Math.max(lengths[i][j + 1], lengths[i + 1][j]);
  }
  let found = '';
  for (let i = a.length, j = b.length; i > 0 && j > 0; ) {
    if (a[i - 1] === b[j - 1]) [found, i, j] = [a[i - 1] + found, i - 1, j - 1];
    else if (lengths[i - 1][j] > lengths[i][j - 1]) i--;
    else j--;
  }
  return found;
}

test('LCS chooses what the plain table does', () => {
  const engine = createEngine();
  for (let round = 0; round < 200; round++) {
    const [a, b] = [0, 1].map(() => textOf(150, 'abcdefgh'.slice(0, 1 + (round % 8))));
    engine.call('MSET', 'a', a, 'b', b);
    expect(engine.call('LCS', 'a', 'b')).toBe(commonSubsequence(a, b));
  }
});

test('SORT ALPHA orders texts with shared beginnings and zero bytes', () => {
  const engine = createEngine();
  const by = (keyOf) => (a, b) => (keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b)));
  for (let round = 0; round < 200; round++) {
    const prefix = textOf(8, 'aaab\0');
    const texts = Array.from({ length: 1 + random.below(60) }, () => prefix + textOf(12, 'aaaaab\0'));
    engine.call('DEL', 'list');
    engine.call('RPUSH', 'list', ...texts);
    const collated = by((text) => text.split('\0')[0]);
    expect(engine.call('SORT', 'list', 'ALPHA', 'DESC')).toEqual(texts.toSorted((a, b) => collated(b, a)));
    engine.call('SORT', 'list', 'ALPHA', 'STORE', 'sorted');
    expect(engine.call('LRANGE', 'sorted', 0, -1)).toEqual(texts.toSorted(by(String)));
  }
});

test('commands of many keys keep each apart', () => {
  const engine = createEngine();
  const keys = Array.from({ length: 100 }, (_, i) => `key:${i}`);
  engine.call('MSET', ...keys.flatMap((key) => [key, key.toUpperCase()]));
  engine.call('RPUSH', 'list', ...keys);
  const values = keys.map((key) => key.toUpperCase());
  expect(engine.call('MGET', ...keys)).toEqual(values);
  expect(engine.call('SORT', 'list', 'BY', '*', 'ALPHA', 'GET', '*', 'LIMIT', 2, 20)).toEqual(
    values.sort().slice(2, 22),
  );
  expect([engine.call('DEL', ...keys, ...keys), engine.call('DBSIZE')]).toEqual([100, 1]);
});
