import { expect, test } from 'vitest';
import {
  isCanonicalListpack,
  Listpack,
  ListpackShape,
  parseDoubleLoosely,
  Random,
  Slice,
  vouchForListpack,
} from '../src/internals';

const { List, Set: MemberSet, Hash, SortedSet } = ListpackShape;
const pack = (texts) => new Listpack(texts).toBytes();
const vouch = (bytes, shape) => vouchForListpack(new Slice(bytes), shape);

/** What `vouchForListpack` may say yes to. */
function hasShape(bytes, shape) {
  if (!isCanonicalListpack(bytes, 0, bytes.length)) return false;
  const texts = Array.from(Listpack.fromBytes(bytes), (element) => Slice.from(element).latin1());
  if (shape === List) return true;
  const stride = shape === MemberSet ? 1 : 2;
  const names = texts.filter((_, i) => i % stride === 0);
  if (texts.length % stride !== 0 || new Set(names).size < names.length) return false;
  if (shape !== SortedSet) return true;
  const scores = names.map((_, i) => parseDoubleLoosely(Slice.fromLatin1(texts[2 * i + 1])) ?? Number.NaN);
  return scores.every(
    (score, i) =>
      !Number.isNaN(score) &&
      (i === 0 || score > scores[i - 1] || (score === scores[i - 1] && names[i] > names[i - 1])),
  );
}

const EDGES = [7n, 12n, 15n, 23n, 31n, 53n, 63n].flatMap((bits) =>
  [(1n << bits) - 1n, 1n << bits, -(1n << bits), -(1n << bits) - 1n].map(String),
);
const NAMES = [...EDGES, '', '0', '-0', '-', '007', '9', '10', 'a', 'ab', 'member:1', 'member:10'].concat(
  [63, 64, 125, 126, 127, 4095, 4096].map((length) => 'x'.repeat(length)),
);
const SCORES = [
  ...EDGES,
  ...'0 -0 0.0 1 1.0 1. .5 0.1 0.10000000000000001 0.10000000000000002 -0.1 -2.5 1.1000000000000001'.split(
    ' ',
  ),
  ...'0.00000000000000000001 123456789012.345678901234 1e3 inf -inf nan 1.2.3 1.23456789x x'.split(' '),
];

test('vouches for ordinary values of each shape', () => {
  const names = Array.from({ length: 128 }, (_, i) => (i % 2 ? `member:${i}` : String(i * 9973)));
  expect(vouch(pack([...names, ...names]), List)).toBe(256);
  expect(vouch(pack(names), MemberSet)).toBe(128);
  expect(vouch(pack(names.flatMap((name) => [name, 'same'])), Hash)).toBe(256);
  expect(vouch(pack(names.flatMap((name, i) => [name, String(i * 1.1 - 9)])), SortedSet)).toBe(256);
  expect(vouch(pack(names.toSorted().flatMap((name) => [name, '2.5'])), SortedSet)).toBe(256);
});

test('never vouches for what the full checks refuse', () => {
  const random = new Random(1);
  const pick = (list) => list[random.below(list.length)];
  let vouched = 0;
  for (let round = 0; round < 20_000; round++) {
    const shape = pick([List, MemberSet, Hash, SortedSet, SortedSet]);
    const tie = pick(SCORES);
    const texts = Array.from({ length: random.below(7) }, (_, i) =>
      i % 2 && shape === SortedSet ? pick([tie, pick(SCORES)]) : pick(NAMES),
    );
    const bytes = pack(texts);
    if (round % 2) bytes[random.below(Math.min(bytes.length, 40))] = random.below(256);
    const count = vouch(bytes, shape);
    if (count < 0) continue;
    vouched++;
    expect(hasShape(bytes, shape), `${shape}: ${texts}`).toBe(true);
    expect(count).toBe(Listpack.fromBytes(bytes).length);
  }
  expect(vouched).toBeGreaterThan(2000);
});
