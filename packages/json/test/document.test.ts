import { Random } from '@russet/bytes/internals';
import { JsonDocument, JsonError } from '@russet/json';
import { expect, test } from 'vitest';
import { nameFrom, pick, SEEDS, valueFrom } from './support';

const isObject = (value) => value?.constructor === Object;
const childrenOf = (value) => (typeof value === 'object' && value ? Object.values(value) : []);
const stepTo = (name) => `[${JSON.stringify(name)}]`;

/** A container somewhere in the model. */
function containerIn(random, value, path = '$') {
  const key = pick(random, Object.keys(value));
  if (childrenOf([value[key]]).some(Array.isArray) || isObject(value[key])) {
    const step = Array.isArray(value) ? `[${key}]` : stepTo(key);
    if (random.below(3)) return containerIn(random, value[key], path + step);
  }
  return [value, path];
}

/** The last member takes the place of the one that goes. */
function removeMember(object, name) {
  const entries = Object.entries(object);
  const at = entries.findIndex(([each]) => each === name);
  if (at < 0) return;
  for (const [each] of entries) delete object[each];
  entries[at] = entries.at(-1);
  Object.assign(object, Object.fromEntries(entries.slice(0, -1)));
}

function merged(target, patch) {
  if (!isObject(patch)) return patch;
  const object = isObject(target) ? target : {};
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) removeMember(object, name);
    else object[name] = merged(object[name], value);
  }
  return object;
}

function changeArray(random, document, array, path, value) {
  const at = random.below(array.length);
  const choice = array.length === 0 ? 0 : random.below(5);
  if (choice <= 1) {
    const values = choice === 0 ? [value] : Array.from({ length: random.below(90) + 1 }, (_, i) => i);
    expect(document.push(path, ...values)).toEqual([array.push(...values)]);
  } else if (choice === 2) {
    expect(document.pop(path, at)).toEqual(array.splice(at, 1));
  } else if (choice === 3) {
    const count = random.below(random.below(8) ? 4 : 400);
    expect(document.delete(`${path}[${at}:${at + count}]`)).toBe(array.splice(at, count).length);
  } else {
    document.set(`${path}[${at}]`, value);
    array[at] = value;
  }
}

function changeObject(random, document, object, path, value) {
  const choice = random.below(4);
  const name = (choice <= 1 && pick(random, Object.keys(object))) || nameFrom(random);
  if (choice === 0) {
    expect(document.delete(path + stepTo(name))).toBe(Number(name in object));
    removeMember(object, name);
  } else if (choice === 3) {
    const names = Array.from({ length: random.below(50) }, () => [nameFrom(random), random.below(3) || null]);
    const patch = { ...Object.fromEntries(names), [name]: value };
    document.merge(path, patch);
    merged(object, patch);
  } else {
    document.set(path + stepTo(name), value);
    object[name] = value;
  }
}

test.for(SEEDS)('changes give what they give on plain values (seed %i)', (seed) => {
  const random = new Random(seed);
  const model = { list: [valueFrom(random, 500)], a: { b: valueFrom(random, 500) } };
  const document = new JsonDocument(model);
  let mostBlocks = 0;
  for (let i = 0; i < 1500; i++) {
    const [container, path] = containerIn(random, model);
    const value = valueFrom(random, random.below(random.below(20) ? 8 : 400));
    (Array.isArray(container) ? changeArray : changeObject)(random, document, container, path, value);
    if (i % 50 !== 49) continue;
    document.check();
    expect(JSON.stringify(document)).toBe(JSON.stringify(model));
    mostBlocks = Math.max(mostBlocks, document.describe().blocks);
  }
  expect(mostBlocks).toBeGreaterThan(5);
  expect(JSON.parse(String(document))).toEqual(model);
  expect(String(JsonDocument.fromCbor(document.toCbor()))).toBe(String(document));
});

test('a B-tree grows by levels, and shrinks back to one block', () => {
  const random = new Random(1);
  const model = Array.from({ length: 40_000 }, (_, i) => i);
  const document = new JsonDocument([]);
  for (let from = 0; from < model.length; from += 1000) document.push('$', ...model.slice(from, from + 1000));
  expect(document.describe()).toMatchObject({ height: 3, packedAs: 'I32' });
  for (let i = 0; model.length > 20; i++) {
    const at = random.below(model.length);
    const count = model.splice(at, random.below(Math.min(model.length >> 2, 300))).length;
    document.delete(`$[${at}:${at + count}]`);
    if (i % 64 !== 0) continue;
    document.check();
    expect(String(document)).toBe(`[${model}]`);
  }
  expect(document.toJSON()).toEqual(model);
  expect(document.describe()).toMatchObject({ height: 0, blocks: 1 });
});

const descendantsOf = (value) => [value, ...childrenOf(value).flatMap(descendantsOf)];
const ofArray = (select) => (value) => (Array.isArray(value) ? select(value) : []);
const named = (name) => (value) => (isObject(value) && name in value ? [value[name]] : []);
const where = (holds) => (value) => childrenOf(value).filter(holds);

/** A segment of a path, and what it selects from one value. */
function segmentFrom(random) {
  const [m, n] = [random.below(200) - 100, random.below(9)];
  const [name, other] = [nameFrom(random), nameFrom(random)];
  const isBelow = (value) => typeof value === 'number' && value < n;
  return pick(random, [
    [stepTo(name), named(name)],
    [
      `[${JSON.stringify(name)},${JSON.stringify(other)}]`,
      (value) => [name, other].flatMap((each) => named(each)(value)),
    ],
    ['[*]', childrenOf],
    ['..*', (value) => descendantsOf(value).flatMap(childrenOf)],
    ['..a', (value) => descendantsOf(value).flatMap(named('a'))],
    [`[${n},${m}]`, ofArray((array) => [n, m].flatMap((at) => array.slice(at).slice(0, 1)))],
    [`[${m}::${n + 1}]`, ofArray((array) => array.slice(m).filter((_, i) => i % (n + 1) === 0))],
    [`[${n}:${m}]`, ofArray((array) => array.slice(n, m))],
    [`[?(@<${n} || @=="red")]`, where((value) => isBelow(value) || value === 'red')],
    [`[?(@.* < ${n} && @.b)]`, where((value) => childrenOf(value).some(isBelow) && named('b')(value).length)],
    [
      '[?(@ =~ "^(long ){2,9}$")]',
      where((value) => typeof value === 'string' && /^(long ){2,9}$/.test(value)),
    ],
  ]);
}

test.for(SEEDS)('paths select what plain functions do (seed %i)', (seed) => {
  const random = new Random(seed);
  let matching = 0;
  for (let round = 0; round < 12; round++) {
    const model = Array.from({ length: 3 }, () => valueFrom(random, 300));
    const document = new JsonDocument(model);
    for (let i = 0; i < 60; i++) {
      const segments = Array.from({ length: random.below(3) + 1 }, () => segmentFrom(random));
      const path = `$${segments.map(([text]) => text).join('')}`;
      const expected = segments.reduce((values, [, select]) => values.flatMap(select), [model]);
      expect(JSON.stringify(document.get(path)), path).toBe(JSON.stringify(expected));
      matching += Math.sign(expected.length);
    }
  }
  expect(matching).toBeGreaterThan(100);
});

test('numbers are exact, also where Redis would round them to their packed array', () => {
  const text = '{"2":18446744073709551615,"1":[1.0,-0.0,256.75],"n":-9223372036854775807}';
  const document = JsonDocument.parse(text);
  expect(String(document)).toBe(text);
  expect(document.increment('$.n', -1)).toEqual([-(2n ** 63n)]);
  expect(() => document.increment('$.n', -1)).toThrow('numeric overflow');
  expect(document.increment('$.1[0]', 0.1)).toEqual([1.1]);
});

test('a repeated name keeps its first place and its last value, in an object of any size', () => {
  for (const count of [2, 500]) {
    const members = Array.from({ length: count * 2 }, (_, i) => `"n${i % count}":["${'x'.repeat(i * 2)}"]`);
    const document = JsonDocument.parse(`{${members}}`);
    document.check();
    expect(String(document)).toBe(JSON.stringify(JSON.parse(`{${members}}`)));
  }
});

test('what JSON cannot hold is refused, and changes nothing', () => {
  const document = new JsonDocument({ a: 1 });
  const loop = [];
  loop.push(loop);
  for (const value of [Number.NaN, undefined, new Date(), 2n ** 64n, [Symbol()]])
    expect(() => document.set('$.a', value)).toThrow(TypeError);
  expect(() => document.set('$.a', loop)).toThrow(RangeError);
  expect(() => document.get('$.[')).toThrow(JsonError);
  expect(document.toJSON()).toEqual({ a: 1 });
});
