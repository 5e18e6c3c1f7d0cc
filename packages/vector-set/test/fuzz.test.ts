import { Random } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { attempt, blobOf, follow, pick, randomVector, SEEDS, sealed, start, stateOf } from './support';

const SHAPES = {
  a: { dimensions: 3, options: [] },
  b: { dimensions: 40, options: ['NOQUANT'] },
  c: { dimensions: 9, options: ['BIN'] },
  d: { dimensions: 12, options: [], reduce: ['REDUCE', 5] },
};
const ODD_WORDS = [
  '',
  'x',
  '0',
  '-1',
  '1e39',
  'nan',
  'inf',
  '4294967297',
  'ELE',
  'FP32',
  'COUNT',
  'REDUCE',
  '(',
  'a',
  'b',
];
const FILTERS = ['.n > 2', '.n in [1, 3] or .s == "x"', '"x" in .s', '!.n', '.n +'];

function callFrom(random, key = pick(random, Object.keys(SHAPES))) {
  const { dimensions, options, reduce = [] } = SHAPES[key];
  const name = `e${random.below(120)}`;
  const values = randomVector(random, dimensions).map((value) =>
    random.below(300) ? value : pick(random, [0 / 0, 1 / 0]),
  );
  const vector = random.below(2)
    ? ['FP32', blobOf(values)]
    : ['VALUES', dimensions, ...Array.from(values, String)];
  const attributes = pick(random, ['', '{"n":1,"s":"x"}', `{"n":${random.below(5)}}`, 'no']);
  const add = ['VADD', key, ...reduce, ...vector, name, ...options, 'M', 4, 'EF', 1 + random.below(20)];
  const call = pick(random, [
    add,
    add,
    add,
    [...add, 'CAS', 'SETATTR', attributes],
    ['VREM', key, name],
    ['VREM', key, name],
    ['VSETATTR', key, name, attributes],
    ['VSIM', key, ...vector, 'EF', 5, 'COUNT', 3, 'WITHSCORES', 'EPSILON', 0.4],
    [
      'VSIM',
      key,
      'ELE',
      name,
      'EF',
      10,
      'FILTER',
      pick(random, FILTERS),
      'WITHATTRIBS',
      pick(random, ['TRUTH', 'NOTHREAD']),
    ],
    [pick(random, ['VEMB', 'VLINKS', 'VGETATTR', 'VISMEMBER']), key, name],
    [pick(random, ['VCARD', 'VDIM', 'VINFO', 'VRANDMEMBER']), key],
    ['VRANGE', key, `(${name}`, '+', 5],
  ]);
  if (random.below(8) === 0)
    call.splice(2 + random.below(call.length), random.below(2), pick(random, ODD_WORDS));
  return call;
}

function expectNothingLeft(db, usedBytes) {
  db.core.check();
  db.call('FLUSHALL');
  db.call('MEMORY', 'PURGE');
  expect(db.core.context.heap.usedBytes).toBe(usedBytes);
}

test.for(SEEDS)('random calls leave the same graph on replicas, whenever they began (seed %i)', (seed) => {
  const random = new Random(seed);
  const db = start();
  const { usedBytes } = db.core.context.heap;
  const replicas = [follow(db)];
  const succeeded = new Set();
  for (let i = 0; i < 3000; i++) {
    // A mangled VADD may make a set of another shape.
    const call = callFrom(random);
    const reply = attempt(db, ...call);
    if (!(reply instanceof Error)) succeeded.add(call[0]);
    else if (/mismatch/.test(reply.message) && db.call('VCARD', call[1]) < 2) db.call('DEL', call[1]);
    if (i % 200 === 0) db.core.check();
    if (i % 300 === 0) db.call('MEMORY', 'PURGE');
    if (i % 1000 === 700) replicas.push(follow(db));
  }
  expect(succeeded.size).toBe(13);
  for (const replica of replicas) expect(stateOf(replica)).toBe(stateOf(db));
  expectNothingLeft(db, usedBytes);
});

test.for(SEEDS)('mangled payloads are refused, or make sets that work (seed %i)', (seed) => {
  const random = new Random(seed);
  const source = start({ config: { rdbcompression: seed % 2 ? 'no' : 'yes' } });
  for (let i = 0; i < 150; i++) attempt(source, ...callFrom(random));
  const db = start();
  const { usedBytes } = db.core.context.heap;
  const outcomes = { taken: 0, refused: 0 };
  for (let i = 0; i < 400; i++) {
    const key = pick(random, source.call('KEYS', '*').sort());
    const payload = Buffer.from(source.callBytes('DUMP', key));
    for (let left = 1 + random.below(2); left > 0; left--) {
      const at = 10 + random.below(random.below(4) ? payload.length - 20 : 12);
      payload[at] = pick(random, [0, 1, 2, 0x7f, 0x80, 0xff, random.below(256)]);
    }
    const isTaken = !(attempt(db, 'RESTORE', key, 0, sealed(payload)) instanceof Error);
    outcomes[isTaken ? 'taken' : 'refused']++;
    if (!isTaken) continue;
    for (let calls = 0; calls < 12; calls++) attempt(db, ...callFrom(random, key));
    db.core.check();
    const saved = db.callBytes('DUMP', key);
    if (saved !== null) expect(db.call('RESTORE', 'again', 0, saved)).toBe('OK');
    db.call('FLUSHALL');
  }
  expect(Math.min(outcomes.taken, outcomes.refused)).toBeGreaterThan(30);
  expectNothingLeft(db, usedBytes);
});
