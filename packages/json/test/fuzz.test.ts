import { Random, Slice } from '@russet/bytes/internals';
import { JsonDocument, JsonError } from '@russet/json';
import { SlicedSave } from '@russet/keyspace/host';
import { expect, test } from 'vitest';
import { feedTo } from '../../../tests/support/follower';
import { parsePath } from '../src/path/parser';
import { simplePath } from '../src/path/simple';
import { digestOf, payloadOf, pick, SEEDS, start, valueFrom } from './support';

/** `k` stands for a key, `p` a path, `v` a value, `d` a larger one, `n` a small integer, `x` a number, `s` a string. */
const CALLS = `
  SET k $ d | SET k p v | SET k p v | SET k p d | SET k p v NX | SET k p v XX | SET k p [0.1,2,3e4] FPHA FP16
  SET k p [0.1,-7] FPHA BF16 | MSET k p v k p v | MERGE k p v | MERGE k p d | DEL k p | DEL k p | FORGET k p | CLEAR k p
  NUMINCRBY k p x | NUMMULTBY k p x | NUMPOWBY k p x | TOGGLE k p | STRAPPEND k p s | ARRAPPEND k p v v | ARRAPPEND k p x
  ARRINSERT k p n v | ARRPOP k p n | ARRTRIM k p n n | GET k p | GET k INDENT s p p | MGET k k p | RESP k p | TYPE k p
  STRLEN k p | ARRLEN k p | OBJLEN k p | OBJKEYS k p | ARRINDEX k p v n n | DEBUG MEMORY k p`
  .trim()
  .split(/\s*[|\n]\s*/)
  .map((call) => `JSON.${call}`.split(' '));

const SEGMENTS = String.raw`
  .a .b .list ["é\"\\"] .name7 .* .* [*] ..* ..a ..[0] [0] [-1] [1,1,0] ['c','a','c'] [1:] [::3] [-9:200]
  [?(@>2)] [?(@.a||@.*==null)] [?(@=~"(?i)^L.*g")] [?(@==$.a&&(@[0]!=1.5))]`
  .trim()
  .split(/\s+/);
const NUMBERS = [
  '1',
  '-3',
  '0',
  '0.1',
  '2.5',
  '1e308',
  '70000',
  '9223372036854775807',
  '18446744073709551615',
];
const ODD_WORDS = [
  '',
  '$',
  '.',
  '..',
  'NX',
  'FPHA',
  'FORMAT',
  'NEWLINE',
  '[',
  '"',
  'null',
  '{}',
  'text',
  ...NUMBERS,
];
const KEYS = ['k0', 'k1', 'k2'];

const pathFrom = (random) =>
  (random.below(5) ? '$' : '') +
  Array.from({ length: random.below(3) + 1 }, () => pick(random, SEGMENTS)).join('');

function callFrom(random) {
  const fill = {
    k: () => pick(random, KEYS),
    p: () => pathFrom(random),
    v: () => JSON.stringify(valueFrom(random, random.below(6))),
    d: () => JSON.stringify(valueFrom(random, random.below(2) ? 20 : 400)),
    n: () => random.below(12) - 4,
    x: () => pick(random, NUMBERS),
    s: () => `"${'é'.repeat(random.below(300))}"`,
  };
  const call = pick(random, CALLS).map((word) => fill[word]?.() ?? word);
  if (random.below(8) === 0)
    call.splice(2 + random.below(call.length), random.below(2), pick(random, ODD_WORDS));
  return call;
}

/** Says whether the command was taken. */
function attempt(db, ...command) {
  try {
    db.callBytes(...command);
    return true;
  } catch (error) {
    if (error.name !== 'ReplyError' || error.message.includes('internal error')) throw error;
    return false;
  }
}

/** Wildcards multiply what is written, so a document that has grown large starts again. */
function change(random, db) {
  const call = callFrom(random);
  const isTaken = attempt(db, ...call);
  for (const key of KEYS) {
    if ((db.call('MEMORY', 'USAGE', key) ?? Infinity) > 30_000)
      db.call(
        'JSON.SET',
        key,
        '$',
        JSON.stringify({ a: valueFrom(random, 9), list: valueFrom(random, 300) }),
      );
  }
  return isTaken && call[0];
}

function check(db) {
  for (const key of KEYS) db.call('CHECK', key);
  db.core.check();
}

function expectNothingLeft(db, usedBytes) {
  db.call('FLUSHALL');
  db.call('MEMORY', 'PURGE');
  expect(db.core.context.heap.usedBytes).toBe(usedBytes);
}

/** A replica that starts from a snapshot of `primary`, and is then given its feed. */
function follow(primary) {
  const replica = start({ rdb: primary.snapshot() });
  replica.core.demands.set(replica, { isReplica: true });
  feedTo(replica, primary);
  return replica;
}

test.for(SEEDS)('random commands leave the same documents on replicas (seed %i)', (seed) => {
  const random = new Random(seed);
  const db = start();
  const { usedBytes } = db.core.context.heap;
  const taken = new Set();
  let replica = null;
  for (let i = 0; i < 1500; i++) {
    if (i === 200) replica = follow(db);
    taken.add(change(random, db));
    if (i % 20 !== 0) continue;
    check(db);
    if (replica) expect(digestOf(replica)).toBe(digestOf(db));
    if (i % 100 === 0) db.call('COPY', pick(random, KEYS.slice(1)), KEYS[0], 'REPLACE');
    if (i % 300 === 0) db.call('MEMORY', 'PURGE');
  }
  expect(taken.size).toBeGreaterThan(24);
  expect(digestOf(start({ rdb: db.snapshot() }))).toBe(digestOf(db));
  expectNothingLeft(db, usedBytes);
});

test.for(SEEDS)('a sliced save has the documents as they were when it began (seed %i)', (seed) => {
  const random = new Random(seed);
  const db = start();
  const { usedBytes } = db.core.context.heap;
  for (const version of [14, 12, 14, 14]) {
    for (const key of KEYS) {
      const list = Array.from({ length: 8 }, () => valueFrom(random, 200));
      db.call(
        'JSON.SET',
        key,
        '$',
        JSON.stringify({ a: 'é\n'.repeat(20_000), b: valueFrom(random, 50), list }),
      );
    }
    const valuesOf = (engine) => KEYS.map((key) => engine.call('JSON.RESP', key));
    const before = JSON.stringify(valuesOf(db));
    const chunks = [];
    const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk), { sliceBytes: 64, version });
    let steps = 0;
    for (; !save.step(0); steps++) {
      for (let i = 0; i < 4; i++) {
        const call = callFrom(random);
        if (db.call('MEMORY', 'USAGE', call[1]) < 200_000) attempt(db, ...call);
      }
      if (steps % 8 === 0) db.call('MEMORY', 'PURGE');
    }
    expect(steps).toBeGreaterThan(10);
    expect(JSON.stringify(valuesOf(start({ rdb: Buffer.concat(chunks) })))).toBe(before);
    check(db);
  }
  expectNothingLeft(db, usedBytes);
});

function mangled(random, source, alphabet) {
  const bytes = [...Buffer.from(source)];
  for (let left = 1 + random.below(2); left > 0; left--) {
    const added = random.below(4)
      ? [pick(random, Buffer.from(alphabet))]
      : random.below(2)
        ? [random.below(256)]
        : [];
    bytes.splice(random.below(bytes.length + 1), random.below(3) ? 1 : random.below(3), ...added);
  }
  return Buffer.from(bytes);
}

/** Undefined if it throws an error of one of those kinds. */
function unlessRefused(read, ...kinds) {
  try {
    return read();
  } catch (error) {
    if (!kinds.some((kind) => error instanceof kind)) throw error;
  }
}

/** The items of version 0. */
function treeItems(value) {
  if (value === null) return [1];
  if (typeof value === 'string') return [2, value];
  if (typeof value === 'boolean') return [16, value ? '1' : '0'];
  if (typeof value === 'number') return Number.isInteger(value) ? [8, value] : [4, { double: value }];
  if (Array.isArray(value)) return [64, value.length, ...value.flatMap(treeItems)];
  const members = Object.entries(value);
  return [32, members.length, ...members.flatMap(([name, member]) => [128, name, ...treeItems(member)])];
}

test.for(SEEDS)('mangled payloads are refused, or make documents that work (seed %i)', (seed) => {
  const random = new Random(seed);
  const db = start();
  const { usedBytes } = db.core.context.heap;
  const heads = Buffer.from('00181b3b405f617b809b9fa1bbd8d9f5f7f9fafbff', 'hex');
  let taken = 0;
  for (let i = 0; i < 600; i++) {
    const value = valueFrom(random, i % 10 ? 12 : 300);
    const items = treeItems(value);
    items[random.below(items.length)] = pick(random, [
      1,
      32,
      64,
      -1,
      'x',
      Buffer.of(255),
      { double: Infinity },
    ]);
    const payload = pick(random, [
      () => payloadOf(4, mangled(random, new JsonDocument(value).toCbor(), heads)),
      () => payloadOf(3, mangled(random, JSON.stringify(value), '[]{}",:19')),
      () => payloadOf(0, ...items),
    ])();
    if (!attempt(db, 'RESTORE', 'k0', 0, payload, 'REPLACE')) continue;
    taken++;
    db.call('RESTORE', 'k1', 0, db.callBytes('DUMP', 'k0'), 'REPLACE');
    expect(db.call('JSON.GET', 'k1')).toBe(db.call('JSON.GET', 'k0'));
    expect(() => JSON.parse(db.call('JSON.GET', 'k0'))).not.toThrow();
    attempt(db, ...callFrom(random));
    check(db);
  }
  expect(taken).toBeGreaterThan(60);
  expect(taken).toBeLessThan(500);
  expectNothingLeft(db, usedBytes);
});

test.for(SEEDS)('mangled text is taken where JSON.parse takes it, as the same values (seed %i)', (seed) => {
  const random = new Random(seed);
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  // JavaScript is the more lenient: it has infinities and lone surrogates.
  const strict = (name, value) => {
    if (Math.abs(value) === Infinity || !`${name} ${typeof value === 'string' && value}`.isWellFormed())
      throw new SyntaxError();
    return value;
  };
  const asText = (value) =>
    JSON.stringify(value, (_, each) => (typeof each === 'bigint' ? Number(each) : each));
  let taken = 0;
  for (let i = 0; i < 3000; i++) {
    const source = JSON.stringify(valueFrom(random, 6), null, i % 2).replace('🦊', '\\ud83e\\udd8a');
    const text = mangled(random, source.replaceAll('long long ', ''), '[]{}",:\\u0123456789-+.eE \n');
    const ours = unlessRefused(() => JsonDocument.parse(text).toJSON(), JsonError);
    const theirs = unlessRefused(() => JSON.parse(decoder.decode(text), strict), SyntaxError, TypeError);
    expect(asText(ours), String(text)).toBe(asText(theirs));
    if (ours !== undefined) taken++;
  }
  expect(taken).toBeGreaterThan(300);
});

test.for(SEEDS)('a mangled path is followed, or refused with a place inside it (seed %i)', (seed) => {
  const random = new Random(seed);
  const document = new JsonDocument({ a: valueFrom(random, 20), list: [1, 'long', [{ a: null }]] });
  let refused = 0;
  for (let i = 0; i < 4000; i++) {
    const path = String(mangled(random, pathFrom(random), '$@.*[]()?,:\'"\\=~<&|{^ -01'));
    try {
      document.get(path);
    } catch (error) {
      expect(error, path).toBeInstanceOf(JsonError);
      expect(Number(/position (\d+)/.exec(error.message)[1])).toBeLessThanOrEqual(
        Buffer.byteLength(path) + 2,
      );
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(1000);
  expect(refused).toBeLessThan(3700);
});

test.for(SEEDS)('the reader of simple paths agrees with the parser (seed %i)', (seed) => {
  const random = new Random(seed);
  const steps = ['.a', '.B_-:9', '[0]', '[120]', '["x \'y"]', "['']"];
  const asText = (path) => JSON.stringify(path, (_, part) => (part instanceof Slice ? part.latin1() : part));
  let simple = 0;
  for (let i = 0; i < 5000; i++) {
    const source = pick(random, ['$', '', 'a']) + pick(random, steps) + pick(random, steps);
    const text = Slice.from(mangled(random, source, '$.[]"\'\\0a -'));
    const path = simplePath(text);
    if (path === undefined) continue;
    expect(asText(path), text.latin1()).toBe(asText(parsePath(text)));
    simple++;
  }
  expect(simple).toBeGreaterThan(300);
});
