// The RDB tools on the types that Redis 8 has as modules.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Slice } from '@russet/bytes';
import { createEngine } from '@russet/keyspace';
import { RdbWriter, readRdb } from '@russet/rdb';
import { startServer } from '@russet/server';
import { describe, expect, test } from 'vitest';
import { closing } from '../../../tests/integration/support';
import { fill, TYPES } from '../../../tests/modules/types';
import { RDB_FIXTURES } from '../../../tests/support';
import { withModules } from '../src/common/modules';
import { run } from '../src/rdb';
import { russet, scratchFolder } from './program';
import { outputOf } from './rdb-files';

const SAME = /^0 removed, 0 added, 0 changed/;

const start = (config) => closing(createEngine(withModules({ config })));

async function rdb(...args) {
  const output = String(await outputOf(() => run(args.map(String))));
  process.exitCode = undefined;
  return output;
}

function fileOf(bytes) {
  const file = join(scratchFolder(), 'dump.rdb');
  writeFileSync(file, bytes);
  return file;
}

function saved(script, config) {
  const db = start(config);
  for (const line of script.split('; ')) db.call(...line.split(' '));
  return fileOf(db.snapshot());
}

/** One key `k`, whose module's ID and items are given in hex. */
const fileWith = (body) =>
  fileOf(Buffer.from(`524544495330303134 07016b ${body} 00 ff${'00'.repeat(8)}`.replaceAll(' ', ''), 'hex'));
const JSON_ID = '8145e25238df912c';
const FOREIGN_ID = '819e8b5eb3e4544803';

const recordsIn = (file, wanted) =>
  Array.from(readRdb(readFileSync(file)), ({ kind, module, value, body }) =>
    kind === wanted ? [{ ...(module ?? value.module), body: (body ?? value.body).latin1() }] : [],
  ).flat();

test.each(TYPES)('every tool takes a $type', async (kind) => {
  const { type, read } = kind;
  const db = start();
  db.call('SET', 'other', 1);
  fill(db, kind, 'k', 30);
  const file = fileOf(db.snapshot());
  const wanted = db.call(...read('k'));

  expect(await rdb('check', file)).not.toContain('framing');
  const { key, value } = JSON.parse(await rdb('json', file, '--type', type.toUpperCase()));
  expect([key, Object.keys(value).at(-1)]).toEqual(['k', type === 'array' ? 'elements' : 'contents']);

  db.call('CONFIG', 'SET', 'rdbcompression', 'no');
  expect(await rdb('diff', file, fileOf(db.snapshot()))).toMatch(SAME);
  fill(db, kind, 'k', 31, 30);
  expect(await rdb('diff', file, fileOf(db.snapshot()))).toMatch(/^~ db0 k \(value\)\n/);

  const { url, engine } = closing(await startServer());
  expect(await rdb('push', file, '-u', url)).toBe('Pushed 2 keys\n');
  expect(engine.call(...read('k'))).toEqual(wanted);
});

test('json shows what values hold', async () => {
  const document = '{"2":1.0,"1":9007199254740993,"text":"\u009b雪"}';
  const file = saved(
    `JSON.SET doc $ ${document}; TS.ADD series 1 nan LABELS a b; TS.ADD series 2 0.5; BF.RESERVE bits 0.5 1`,
  );
  expect(await rdb('json', file, '--pattern', 'doc')).toContain(
    `"value":{"name":"ReJSON-RL","version":4,"contents":${document.replace('\u009b', '\\u009b')}}}\n`,
  );
  const contentsOf = async (key) => JSON.parse(await rdb('json', file, '--pattern', key)).value.contents;
  expect(await contentsOf('series')).toMatchObject({
    labels: [['a', 'b']],
    samples: [
      [1, 'nan'],
      [2, 0.5],
    ],
  });
  expect((await contentsOf('bits')).layers[0].bits).toEqual({ base64: 'AAAAAAAAAAA=' });
});

test('diff tells apart the types of modules, and numbers that a double would not', async () => {
  const [first, second] = [
    'BF.ADD type a; JSON.SET whole $ 1; JSON.SET long $ 9007199254740993',
    'CF.ADD type a; JSON.SET whole $ 1.0; JSON.SET long $ "9007199254740993"',
  ].map((script) => saved(script));
  expect((await rdb('diff', first, second)).split('\n').sort().slice(2)).toEqual([
    '~ db0 long (value)',
    '~ db0 type (type, value)',
    '~ db0 whole (value)',
  ]);
});

test('damage inside a value is found, and named', async () => {
  const file = fileWith(`${JSON_ID}03 05017b`);
  for (const tool of ['check', 'json'])
    await expect(rdb(tool, file)).rejects.toThrow(
      /a ReJSON-RL value does not load: .*\(key "k", offset 9\)$/,
    );
});

test.each([
  ['another module', FOREIGN_ID],
  ['a later version', `${JSON_ID}63`],
])('a value of %s stays bytes', async (_, id) => {
  const file = fileWith(`${id} 05 06 616161616161`);
  expect(await rdb('check', file)).toContain('checked only for its framing');
  expect(Object.keys(JSON.parse(await rdb('json', file)).value)).toEqual(['name', 'version', 'body']);
  expect(await rdb('diff', file, fileWith(`${id} 05 c30406 00616000`))).toMatch(SAME);
  expect(await rdb('diff', file, fileWith(`${id} 05 06 616161616162`))).toMatch(/^~ db0 k/);
});

test('convert and push give an older Redis the form of JSON that it reads', async () => {
  const file = saved('JSON.SET doc $ {"a":[1,2.5]}; EXPIRE doc 1000');
  const copy = `${file}.old`;
  await rdb('convert', file, copy, '--rdb-version', 12);
  expect([file, copy].map((each) => recordsIn(each, 'key')[0].version)).toEqual([4, 3]);
  expect(await rdb('diff', file, copy)).toMatch(SAME);

  const { url, engine } = closing(await startServer({ config: { 'slowlog-log-slower-than': 0 } }));
  await rdb('push', file, '-u', url, '--rdb-version', 12);
  expect(JSON.stringify(engine.call('SLOWLOG', 'GET'))).toContain('[1,2.5]');
});

test('push sends nothing to a server that lacks a module', async () => {
  const file = saved('SET plain 1; JSON.SET doc $ 1; BF.ADD filter a');
  const { url, engine } = closing(await startServer({ config: { 'redis-version': '7.4' } }));
  await expect(rdb('push', file, '-u', url, '--type', 'string,ReJSON-RL')).rejects.toThrow(
    'The server has no module for ReJSON-RL; choose other types with --type',
  );
  expect(engine.call('DBSIZE')).toBe(0);
});

test("the search module's data is kept unless it is dropped, and named where it cannot go", async () => {
  const chunks = [];
  const writer = new RdbWriter((chunk) => chunks.push(chunk));
  for (const body of [
    '817edfe29dd7b1d01a0201050369647800',
    '81b1c76dca97b4d0010202020000',
    `${FOREIGN_ID}020100`,
  ])
    writer.copy({ kind: 'module-aux', body: new Slice(Buffer.from(body, 'hex')) });
  writer.end();
  const file = fileOf(Buffer.concat(chunks));
  const copy = `${file}.new`;
  const records = recordsIn(file, 'module-aux');

  expect(await rdb('convert', file, copy)).toContain("Kept the search module's data");
  expect(recordsIn(copy, 'module-aux')).toEqual(records);
  expect(await rdb('convert', file, copy, '--drop-search')).toContain("Left out the search module's data");
  expect(recordsIn(copy, 'module-aux')).toEqual(records.slice(2));

  const { url } = closing(await startServer());
  const note = 'data that is in no key: ft_index0 (search), scdtype00 (search)';
  expect(await rdb('push', file, '-u', url)).toContain(note);
  expect(await russet(['rdb', 'resp', file])).toMatchObject({
    stderr: expect.stringContaining(note),
    code: 0,
  });
});

describe.skipIf(!RDB_FIXTURES)("Redis's own files", () => {
  const folder = `${RDB_FIXTURES}/../modules`;
  const others = RDB_FIXTURES ? readdirSync(`${folder}/public`).map((name) => `public/${name}`) : [];

  test.each(['modules.rdb', ...others])('%s is the same after resp, push and convert', async (name) => {
    const file = join(folder, name);
    const keys = recordsIn(file, 'key').length;
    expect(await rdb('check', file)).toContain(`db 0: ${keys} keys`);
    expect((await rdb('json', file)).trim().split('\n').map(JSON.parse)).toHaveLength(keys);

    const { url, engine } = closing(await startServer());
    const { stdout } = await russet(['rdb', 'resp', file]);
    await russet(['-u', url, '--pipe'], { input: Buffer.from(stdout, 'latin1') });
    expect(await rdb('diff', file, fileOf(engine.snapshot()))).toMatch(SAME);
    engine.call('FLUSHALL');
    await rdb('push', file, '-u', url);
    expect(await rdb('diff', file, fileOf(engine.snapshot()))).toMatch(SAME);

    const copy = fileOf('');
    await rdb('convert', file, copy, '--drop-search');
    expect(await rdb('diff', file, copy)).toMatch(SAME);
    expect(recordsIn(copy, 'module-aux')).toEqual([]);
  });
});
