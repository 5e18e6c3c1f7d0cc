import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { createEngine } from 'russet';
import { expect, onTestFinished, test } from 'vitest';
import { flatten } from '../src/anatomy/flatten';
import { VECTOR_SET } from '../src/explore/page/tours/vector-set';
import { Workbench } from '../src/explore/page/workbench';
import { run } from '../src/inspect';
import { scratchFolder } from './program';
import { outputOf } from './rdb-files';

/** The anatomy after the tour's step with that title. */
function anatomyAt(title) {
  const bench = Workbench.forTour(VECTOR_SET);
  onTestFinished(() => bench.close());
  for (const step of VECTOR_SET.steps) {
    bench.perform(step.commands);
    if (step.title === title) break;
  }
  const { structure, finding } = bench.scene().anatomy;
  const nameOf = (slot) => structure.nodes.find((node) => node.slot === slot).name;
  return {
    finding,
    paths: structure.levels.map(({ path }) => path.map(nameOf).join(' ')),
    ringed: structure.nodes.filter(({ isChanged }) => isChanged).map(({ name }) => name),
    newLinks: structure.levels.flatMap(({ links }) => links.filter(({ isNew }) => isNew)).length,
  };
}

test('the tour shows what its words say', () => {
  expect(anatomyAt('A search descends').paths).toEqual([
    'Tirana',
    'Tirana Vienna Hamburg Bergen',
    'Bergen Glasgow',
  ]);
  expect(anatomyAt('It can miss').finding).toContain('best match is Cologne');
  expect(anatomyAt('EF widens the search').finding).toContain('best match is London');
  expect(anatomyAt('Adding is a search too').ringed).toEqual(['Munich']);
  const mended = anatomyAt('Deleting mends the graph');
  expect([mended.ringed, mended.newLinks > 0]).toEqual([[], true]);
  expect(anatomyAt('A filter walks on until it has enough').finding).toContain('best match is Madrid');
});

test('inspect shows the levels, the elements and the way to one', async () => {
  const db = createEngine();
  for (let i = 0; i < 60; i++)
    db.call('VADD', 'k', 'VALUES', 2, i, 30, `e${i}`, 'NOQUANT', 'M', 4, 'SETATTR', '\x1b[2J');
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, db.snapshot());
  db.close();
  const output = String(await outputOf(() => run(['k', '--rdb', file, '--find', 'e59'])));
  const text = stripVTControlCharacters(output).replace(/ +/g, ' ');
  expect(text).toMatch(/level 0 60 nodes \d+ links .*e59\n/);
  expect(text).toMatch(/#59 e59 \[59, 30\] links: \d/);
  expect(text).toContain('of 60 vectors. Its best match is e59.');
  expect(output).not.toContain('\x1b[2J');
});

test('many dimensions are seen along those in which the vectors spread', () => {
  const vectors = [0, 1, 2, 3, 4].map((i) => Float32Array.of(50, 50, 50, i % 2, 3 * i));
  const points = flatten(vectors, Float32Array.of(Number.NaN, 0, 0, 0, 0));
  const along = points
    .slice(0, 5)
    .map(({ x }) => Math.round((4 * (x - points[0].x)) / (points[4].x - points[0].x)) + 0);
  expect(along).toEqual([0, 1, 2, 3, 4]);
  expect(points.filter(({ x, y }) => x >= 0 && x <= 1 && y >= 0 && y <= 1)).toHaveLength(6);
});
