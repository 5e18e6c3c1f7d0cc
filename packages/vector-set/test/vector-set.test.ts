import { Heap, Random, Slice } from '@russet/bytes/internals';
import { VectorSet } from '@russet/vector-set';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { VectorIndex } from '../src/vector-index';
import { encode, newRow, rangeOf } from '../src/vectors/format';
import { Meter } from '../src/vectors/meter';
import { distanceFrom, productOf } from '../src/vectors/products';
import { Rows } from '../src/vectors/rows';
import { pick, randomVector, SEEDS } from './support';

const QUANTIZATIONS = ['int8', 'f32', 'bin'];
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const plainScore = (a, b) => (1 + dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b))) / 2;
const namesOf = (matches) => matches.map(({ name }) => name);

function expectConnected({ nodes, entry, topLevel }) {
  for (let level = 0; level <= topLevel && nodes.count > 0; level++) {
    const reached = new Set([entry]);
    for (const slot of reached) for (const other of nodes.neighbours(slot, level)) reached.add(other);
    const members = Array.from({ length: nodes.count }).filter((_, slot) => nodes.level(slot) >= level);
    expect(reached.size).toBe(members.length);
  }
}

describe.for(QUANTIZATIONS)('%s', (quantization) => {
  test.for(SEEDS)('agrees with a map, and every level stays connected (seed %i)', (seed) => {
    const random = new Random(seed);
    const dimensions = [2, 20, 70][seed % 3];
    const set = new VectorSet({ dimensions, quantization, m: 4 });
    const model = new Map();
    // Equal vectors make ties, which are what cuts a graph apart.
    const repeated = [1, 2].map(() => randomVector(random, dimensions));
    for (let step = 0; step < 1500; step++) {
      const name = `n${random.below(250)}`;
      if (random.below(10) < (step % 750 < 400 ? 2 : 9)) expect(set.delete(name)).toBe(model.delete(name));
      else {
        const vector = random.below(3) ? randomVector(random, dimensions) : pick(random, repeated);
        const attributes = random.below(2) ? { step } : undefined;
        expect(set.add(name, vector, { attributes, ef: 1 + random.below(30) })).toBe(!model.has(name));
        model.set(name, { vector, attributes: attributes ?? model.get(name)?.attributes });
      }
      expect(set.attributes(name)).toEqual(model.get(name)?.attributes);
      if (step % 75 > 0) continue;
      set.check();
      expectConnected(set.index);
      expect(set.names()).toEqual([...model.keys()].sort());
      const query = randomVector(random, dimensions);
      const shape = (vector) => (quantization === 'bin' ? vector.map(Math.sign) : vector);
      const scores = [...model.values()].map(({ vector }) => plainScore(shape(query), shape(vector)));
      const best = scores.sort((a, b) => b - a).slice(0, 10);
      const found = set.search(query, { exact: true }).map(({ score }) => score);
      expect(found).toEqual(best.map((score) => expect.closeTo(score, quantization === 'int8' ? 1.7 : 5)));
    }
  });

  test.for([1, 3, 13, 16, 47, 64, 100, 769, 65_536])(
    'SIMD and plain distances are the same in %i dimensions',
    (dimensions) => {
      const random = new Random(dimensions);
      const rows = new Rows(new Heap(), quantization, dimensions);
      const meter = new Meter();
      const query = newRow(rows);
      encode(rows, randomVector(random, dimensions), query);
      const count = dimensions > 1000 ? 6 : 70;
      for (let slot = 0; slot < count; slot++) {
        rows.makeRoom();
        rows.push();
        encode(
          rows,
          slot === 1 ? new Float32Array(dimensions).fill(-1) : randomVector(random, dimensions),
          rows.open(slot),
        );
      }
      for (const from of [query, rows.at(1)]) {
        meter.aim(rows, from);
        for (let slot = 0; slot < count; slot++) {
          const row = rows.at(slot);
          const plain = distanceFrom(
            rows,
            productOf(rows, from, row),
            rangeOf(rows, from),
            rangeOf(rows, row),
          );
          expect(meter.distanceTo(slot)).toBe(plain);
        }
      }
    },
  );
});

test('rows go from the heap to one memory, to several, and back', () => {
  const rows = new Rows(new Heap(), 'f32', 65_536);
  const distancesOf = (slots) => {
    const meter = new Meter();
    const query = newRow(rows);
    query.view.setFloat32(0, 1, true);
    meter.aim(rows, query);
    meter.slots.set(slots);
    meter.measure(slots.length);
    return slots.map((_, i) => meter.distances[i]);
  };
  for (let slot = 0; slot < 1030; slot++) {
    rows.makeRoom();
    rows.push();
    const { bytes, view, at } = rows.open(slot);
    if (rows.stations === undefined) bytes.fill(0, at, at + rows.stride);
    view.setFloat32(at, slot, true);
  }
  expect(rows.stations.map(({ kernels }) => kernels !== undefined)).toEqual([true, true]);
  rows.remove(2);
  expect(distancesOf([0, 1025, 1023, 1024, 2, 1028])).toEqual([1, -1024, -1022, -1023, -1028, -1027]);
  while (rows.count > 1) {
    rows.remove(rows.count - 1);
    rows.trim();
  }
  expect([rows.stations, rows.stationBytes, distancesOf([0])]).toEqual([undefined, 0, [1]]);
});

test('where WebAssembly cannot be compiled, the graph is the same', async () => {
  const linksFrom = (Index) => {
    const random = new Random(1);
    const index = new Index(new Heap(), 'f32', 1100, 4);
    for (let i = 0; i < 260; i++) index.put(Slice.from(`${i}`), randomVector(random, 1100), 4);
    const links = Array.from({ length: index.size }, (_, slot) => index.nodes.neighbours(slot, 0));
    return [index.rows.stations[0].kernels !== undefined, links];
  };
  const [hasKernels, links] = linksFrom(VectorIndex);
  vi.resetModules();
  const refusing = vi.spyOn(WebAssembly, 'Module').mockImplementation(function refuse() {
    throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
  });
  onTestFinished(() => refusing.mockRestore());
  expect(linksFrom((await import('../src/vector-index')).VectorIndex)).toEqual([false, links]);
  expect([hasKernels, refusing.mock.calls.length]).toEqual([true, 1]);
});

test('the graph finds the nearest, also after most elements have come and gone', () => {
  const random = new Random(1);
  const centres = Array.from({ length: 20 }, () => randomVector(random, 24));
  const near = () => pick(random, centres).map((value) => value + (random.fraction() - 0.5) / 2);
  const set = new VectorSet({ dimensions: 24, m: 8 });
  const recall = (options) => {
    let hits = 0;
    for (const query of Array.from({ length: 50 }, near)) {
      const truth = namesOf(set.search(query, { ...options, exact: true }));
      hits += namesOf(set.search(query, { ...options, ef: 30 })).filter((name) =>
        truth.includes(name),
      ).length;
    }
    return hits / 500;
  };
  const add = (i) => set.add(`${i}`, near(), { ef: 50, attributes: { i } });
  for (let i = 0; i < 2000; i++) add(i);
  expect(recall()).toBeGreaterThan(0.97);
  expect(recall({ filter: '.i % 20 == 0' })).toBeGreaterThan(0.97);
  expect(set.search(near(), { filter: '.i % 500 == 0', filterEf: 2000 })).toHaveLength(4);
  expect(set.search(near(), { filter: '.i % 20 == 0', filterEf: 2 }).length).toBeLessThan(10);
  for (let i = 0; i < 3600; i++) {
    set.delete(`${i}`);
    if (i < 2000) add(2000 + i);
  }
  expect(recall()).toBeGreaterThan(0.97);
  expect(set.describe().levels[0].links / set.size).toBeLessThanOrEqual(8);
});

test('a projected set takes and searches whole vectors', () => {
  const set = new VectorSet({ dimensions: 4, reduceTo: 2, quantization: 'f32' });
  set.add('a', [1, 2, 3, 4]);
  set.add('b', [1, -1, 1, -1]);
  expect(set.vector('a')).toEqual(Float32Array.of(5, -1));
  expect(namesOf(set.search([2, -1, 2, -1]))).toEqual(['b', 'a']);
  expect(set.describe()).toMatchObject({ dimensions: 2, inputDimensions: 4, size: 2 });
});

test('attributes can be set and removed, and an emptied set filled again', () => {
  const set = new VectorSet({ dimensions: 2 });
  expect([set.search([1, 0]), set.setAttributes('a', 1), set.vector('a')]).toEqual([[], false, undefined]);
  set.add('a', [1, 0]);
  expect([set.setAttributes('a', { é: [1] }), set.attributes('a')]).toEqual([true, { é: [1] }]);
  set.setAttributes('a', undefined);
  expect([set.attributes('a'), set.delete('a'), set.has('a')]).toEqual([undefined, true, false]);
  set.add('b', [0, 1]);
  expect(set.search([0, 2])).toEqual([{ name: 'b', score: 1 }]);
  set.check();
});

test.for([
  [() => new VectorSet({ dimensions: 0 }), 'dimensions must be a whole number from 1 to 65536, not 0'],
  [() => new VectorSet({ dimensions: 2, m: 3 }), 'm must be'],
  [() => new VectorSet({ dimensions: 2, reduceTo: 3 }), 'reduceTo must be a whole number from 1 to 2'],
  [() => new VectorSet({ dimensions: 2, quantization: 'Q8' }), 'quantization must be int8, f32 or bin'],
  [() => new VectorSet({ dimensions: 2 }).add('a', [1]), 'The vector has 1 dimensions, and the set 2'],
  [() => new VectorSet({ dimensions: 2 }).add('a', [1, 1e40]), 'A vector cannot hold 1e+40'],
  [() => new VectorSet({ dimensions: 1 }).search([1], { count: 0.5 }), 'count must be'],
  [() => new VectorSet({ dimensions: 1 }).search([1], { filter: '.a = 1' }), 'syntax error in FILTER'],
])('bad input is refused (%#)', ([run, message]) => expect(run).toThrow(message));

test.for([
  ['a link goes one way', ({ nodes }) => nodes.drop(0, 0, nodes.neighbours(0, 0)[0])],
  [
    'a link knows its length',
    ({ nodes }) => nodes.setLink(nodes.list(0, 0), 0, nodes.neighbours(0, 0)[0], 3),
  ],
  ['names are in order', ({ nodes }) => Slice.from('z').copyTo(nodes.name(0).bytes, nodes.name(0).start)],
  ['the entry is the oldest', (index) => index.chooseEntry(index.entry)],
])('the check notices damage: %s', ([message, damage]) => {
  const set = new VectorSet({ dimensions: 2 });
  for (const name of [0, 1, 2]) set.add(`${name}`, [name, 1]);
  damage(set.index);
  expect(() => set.check()).toThrow(message);
});
