import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { json } from '@russet/json/extension';
import { createEngine } from '@russet/keyspace';
import { expect, onTestFinished, test } from 'vitest';
import { JSON_TREE } from '../src/explore/page/tours/json';
import { Workbench } from '../src/explore/page/workbench';
import { run } from '../src/inspect';
import { scratchFolder } from './program';
import { outputOf } from './rdb-files';

async function inspected(text, ...args) {
  const db = createEngine({ extensions: [json] });
  db.call('JSON.SET', 'k', '$', text);
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, db.snapshot());
  const output = String(await outputOf(() => run(['k', '--rdb', file, ...args])));
  return stripVTControlCharacters(output).replace(/ +/g, ' ');
}

function benchWith(text) {
  const bench = Workbench.forTour(JSON_TREE);
  onTestFinished(() => bench.close());
  const after = (line) => {
    if (line) bench.perform([line]);
    const { structure, finding } = bench.scene().anatomy;
    const paths = (isWanted) => structure.rows.filter(isWanted).map(({ path }) => path);
    return {
      ...structure,
      finding,
      changed: paths(({ isChanged }) => isChanged),
      found: paths(({ mark }) => mark === 'found'),
      taken: paths(({ mark }) => mark === 'taken'),
    };
  };
  after(`JSON.SET k $ '${text}'`);
  return { bench, after };
}

const RECORDS = JSON.stringify({ list: Array.from({ length: 3000 }, (_, id) => ({ id })) });

test('inspect shows the tree, with exact numbers and with control characters escaped', async () => {
  const text = await inspected('{"v":[256.75,1.0],"n":18446744073709551615,"s":"1","\\u001b[2J":"\\u0007"}');
  for (const line of ['├ v [2 elements] packed as F16', '│ ├ [0] 256.75', '│ └ [1] 1.0', '├ s "1"'])
    expect(text).toContain(line);
  expect(text).toContain('n 18446744073709551615');
  expect(text).toContain('└ "\\x1b[2J" "\\a"');
});

test('inspect turns to the first match of a path', async () => {
  const text = await inspected(RECORDS, '--find', '$.list[?(@.id >= 2000)].id');
  expect(text).toContain('#4003 │ └ id 2000 ← match');
  expect(text).toContain('matches 1,000 values');
});

test('a reading command marks its matches, and the way to them', () => {
  const { after } = benchWith('{"a":{"n":1},"b":[{"n":2},3]}');
  const marks = { found: ['$.a.n', '$.b[0].n'], taken: ['$', '$.a', '$.b', '$.b[0]'] };
  expect(after('JSON.GET k NOESCAPE INDENT x $..n')).toMatchObject(marks);
  expect(after('JSON.MGET k other $..n')).toMatchObject(marks);
  expect(after('JSON.DEL k $.b[0]')).toMatchObject({ found: [], changed: [] });
});

test('a path that is refused is told of', () => {
  const { bench, after } = benchWith('[1]');
  expect(after('JSON.MGET k $.[').finding).toContain('refused: at position 3');
  bench.jumpTo('$[1');
  expect(after().finding).toContain('refused: at position 2');
});

test('new values are ringed, and those that have moved are not', () => {
  const { after } = benchWith('{"a":1,"b":[5,6],"c":{"d":1}}');
  expect(after('JSON.ARRINSERT k $.b 0 [4]').changed).toEqual(['$.b[0]', '$.b[0][0]']);
  expect(after('JSON.DEL k $.a').changed).toEqual([]);
  expect(after('JSON.SET k $.c.d 1.0').changed).toEqual(['$.c.d']);
});

test('a change in a large array is shown on its page, under the runs that lead to it', () => {
  const { changed, tree } = benchWith(RECORDS).after('JSON.NUMINCRBY k $.list[2999].id 1');
  expect(changed).toEqual(['$.list[2999].id']);
  expect(tree).toMatchObject({ path: '$.list', member: '[2999]' });
  const { runs, taken } = tree.levels[1];
  expect([runs.reduce((sum, { members }) => sum + members, 0), taken]).toEqual([3000, runs.length - 1]);
});
