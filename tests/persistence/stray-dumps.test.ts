import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { contentsOf, crashCopy, newFolder, serve } from './support';

const dumpOf = (dir) => readFileSync(join(dir, 'dump.rdb'));
const place = (dir, dump) => writeFileSync(join(dir, 'dump.rdb'), dump);
const keptIn = (dir) =>
  readdirSync(dir)
    .filter((name) => name.startsWith('dump.rdb.kept-'))
    .map((name) => readFileSync(join(dir, name)));
/** Never to be made again: these stand for the folders that users have. In each, n is 3. */
const fixture = (name) => crashCopy(fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)));

async function run(dir, lines, config = {}) {
  const { server, call } = await serve(dir, config);
  const replies = lines.map(call);
  await server.close();
  return replies.at(-1);
}

/** A stopped server's folder where n is 2, with another dump.rdb put in place. */
async function folderWith(stranger) {
  const dir = newFolder();
  await run(dir, ['INCR n']);
  const copy = crashCopy(dir);
  if (stranger !== 'its own earlier backup') await run(copy, ['INCRBY n 9']);
  await run(dir, ['INCR n']);
  place(dir, dumpOf(copy));
  return dir;
}

describe.for([
  ['its own earlier backup', '1'],
  ['a newer dump from a copy', '10'],
])('beside an AOF, %s', ([stranger, value]) => {
  test.for([{}, { appendonly: true }])('is refused with %j, and either can be chosen', async (config) => {
    const dir = await folderWith(stranger);
    const before = contentsOf(dir);
    const { message } = await serve(dir, config).catch((error) => error);
    const [, aof, dump] = /^.*to load it, move (.*) away; to load the AOF, move (.*) away$/.exec(message);
    expect(contentsOf(dir)).toEqual(before);
    renameSync(dump, `${dump}.away`);
    expect(await run(crashCopy(dir), ['GET n'], config)).toBe('2');
    renameSync(`${dump}.away`, dump);
    renameSync(aof, `${aof}.away`);
    expect(await run(dir, ['GET n'], config)).toBe(value);
  });

  test('stays chosen after a crash, once it is loaded with the AOF off', async () => {
    const { dir } = await serve(await folderWith(stranger), { appendonly: false });
    const crashed = crashCopy(dir);
    expect(await run(crashed, ['GET n'])).toBe(value);
    expect(readdirSync(crashed).join()).toMatch('appendonlydir.superseded-');
  });
});

test('a dump that is put in place while the server runs is not overwritten', async () => {
  const backup = dumpOf(fixture('first-release-stopped'));
  const { server, dir } = await serve(newFolder());
  place(dir, backup);
  await server.close();
  expect(keptIn(dir)).toEqual([backup]);
});

test("a server's own dumps raise no alarm under any name, and none is kept", async () => {
  const dir = newFolder();
  const config = { 'enable-protected-configs': 'yes' };
  for (const n of [1, 2])
    expect(await run(dir, ['SAVE', 'CONFIG SET dbfilename b.rdb', 'INCR n'], config)).toBe(n);
  expect(await run(dir, ['GET n'], { dbfilename: 'b.rdb' })).toBe('2');
  expect(readdirSync(dir)).toEqual(['appendonlydir', 'b.rdb', 'dump.rdb']);
});

describe.for(['first-release-stopped', 'first-release-killed', 'first-release-aof-off', 'with-notes'])(
  'the folder %s',
  (name) => {
    test('opens whole, again after a crash, and again after a stop', async () => {
      const { server, call, dir } = await serve(fixture(name));
      expect(call('INCR n')).toBe(4);
      expect(await run(crashCopy(dir), ['GET n'])).toBe('4');
      await server.close();
      expect(await run(dir, ['GET n'])).toBe('4');
    });
  },
);

test('with no notes to go by, the dump that is passed over is kept, and is a stranger from then on', async () => {
  const dir = fixture('first-release-killed');
  const dump = dumpOf(dir);
  await run(dir, ['INCR n']);
  await run(dir, ['INCR n']);
  expect(keptIn(dir)).toEqual([dump]);
  place(dir, dump);
  await expect(serve(dir)).rejects.toThrow('may hold different data');
});

test('with no notes to go by, appendonly yes loads the AOF beside a dump of another origin, and keeps that', async () => {
  const [dir, dump] = [fixture('first-release-killed'), dumpOf(fixture('first-release-stopped'))];
  place(dir, dump);
  await expect(serve(dir)).rejects.toThrow('may hold different data');
  expect(await run(dir, ['GET n'], { appendonly: true })).toBe('3');
  expect(keptIn(dir)).toEqual([dump]);
});
