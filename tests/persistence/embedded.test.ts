import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createEngine } from '@russet/keyspace';
import { openEngine } from '@russet/storage/node';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { contentsOf, crashCopy, diskError, FIRST_INCREMENT, intercept, newFolder, serve } from './support';

async function open(dir, options = {}) {
  const db = await openEngine({ dir, ...options });
  onTestFinished(() => db.close().catch(() => {}));
  return db;
}

const afterKill = (dir, options = {}) => open(crashCopy(dir), options);

function snapshotOf(...command) {
  const engine = createEngine();
  engine.call(...command);
  return engine.snapshot();
}

test("an engine and a server open each other's folder", async () => {
  const dir = join(newFolder(), 'new', 'dätä');
  {
    await using db = await openEngine({ dir });
    db.call('SET', 'a', '1');
    expect(db.call('BGSAVE')).toBe('Background saving started');
    await expect(serve(dir)).rejects.toThrow('Another server is using');
  }
  const { server, call } = await serve(dir);
  call('INCR a');
  await expect(openEngine({ dir })).rejects.toMatchObject({ code: 'LOCKED' });
  await server.close();
  expect((await open(dir)).call('GET', 'a')).toBe('2');
});

test('a second opener is refused until the first has closed', async () => {
  const dir = newFolder();
  const db = await open(dir);
  await expect(openEngine({ dir: `${dir}/.` })).rejects.toThrow(`The database in ${dir} is already open`);
  db.call('SET', 'a', '1');
  await Promise.all([db.flush(), db.close(), db.close()]);
  await expect(db.flush()).rejects.toThrow('closed');
  expect((await open(dir)).call('GET', 'a')).toBe('1');
});

test('a process that ends, exits or is killed loses nothing', async () => {
  const dir = newFolder();
  const library = join(newFolder(), 'library.mjs');
  const here = (path) => fileURLToPath(new URL(path, import.meta.url));
  buildSync({
    entryPoints: [here('../../packages/storage/src/node/index.ts')],
    tsconfig: here('../../tsconfig.json'),
    outfile: library,
    bundle: true,
    platform: 'node',
    format: 'esm',
  });
  const endings = ['', 'process.exit()', "db.call('BGREWRITEAOF'); process.kill(process.pid, 'SIGKILL')"];
  const outcomes = endings.map((ending) => {
    const program = `const db = await (await import(process.argv[1])).openEngine({ dir: process.argv[2] });
      db.call('SET', 'expiring', 'x', 'EX', 1000); db.call('INCR', 'runs'); ${ending}`;
    const args = ['--input-type=module', '-e', program, library, dir];
    const { status, signal } = spawnSync(process.execPath, args, { timeout: 60_000 });
    return signal ?? status;
  });
  expect(outcomes).toEqual([0, 0, 'SIGKILL']);
  expect((await open(dir)).call('GET', 'runs')).toBe('3');
});

test('flush waits for a sync, which many callers share', async () => {
  const db = await open(newFolder(), { config: { appendfsync: 'no' } });
  await db.flush();
  let syncs = 0;
  intercept('fdatasync', (sync, fd, done) => sync(fd, (error) => done(error, syncs++)));
  await Promise.all(Array.from({ length: 50 }, () => db.call('INCR', 'n') && db.flush()));
  expect(syncs).toBe(2);
  await db.flush();
  expect(syncs).toBe(2);
});

test('with the AOF off, flush saves the RDB file; an empty save does not turn the AOF off', async () => {
  const config = { appendonly: 'no' };
  const [dumped, logged] = [newFolder(), newFolder()];
  const db = await open(dumped, { config });
  db.call('SET', 'a', '1');
  await db.flush();
  expect((await afterKill(dumped, { config })).call('GET', 'a')).toBe('1');
  (await open(logged, { config: { save: '' } })).call('SET', 'a', '2');
  expect((await afterKill(logged)).call('GET', 'a')).toBe('2');
});

test.for([{}, { appendonly: 'no' }])('rdb starts a new database, and no other, with %o', async (config) => {
  const dir = newFolder();
  await expect(openEngine({ dir, config, rdb: new Uint8Array(20) })).rejects.toThrow();
  const options = { config, rdb: snapshotOf('SET', 'seed', '1') };
  const db = await open(dir, options);
  expect((await afterKill(dir, { config })).call('GET', 'seed')).toBe('1');
  db.call('DEL', 'seed');
  await db.close();
  expect((await open(dir, options)).call('DBSIZE')).toBe(0);
});

test('restore is in the file when it returns', async () => {
  const dir = newFolder();
  (await open(dir)).restore(snapshotOf('SET', 'a', '1'));
  expect((await afterKill(dir)).call('GET', 'a')).toBe('1');
});

test('a full disk refuses writes, fails flush, and recovers', async () => {
  const dir = newFolder();
  const db = await open(dir);
  const makeRoom = intercept('writeSync', () => {
    throw diskError('ENOSPC');
  });
  expect(() => db.call('SET', 'a', '1')).toThrow(/^MISCONF .*not on disk yet/);
  expect(() => db.call('SET', 'b', '1')).toThrow(/^MISCONF .*injected$/);
  await expect(db.flush()).rejects.toThrow('ENOSPC');
  makeRoom();
  await db.flush();
  db.call('SET', 'c', '1');
  expect((await afterKill(dir)).call('MGET', 'a', 'b', 'c')).toEqual(['1', null, '1']);
});

test('short runs do not grow the AOF for ever', async () => {
  const options = { config: { 'auto-aof-rewrite-min-size': 5000 } };
  let dir = newFolder();
  for (let run = 0; run < 20; run++) {
    (await open(dir, options)).call('SET', 'k', `${run}`.repeat(500));
    dir = crashCopy(dir);
  }
  expect(Object.values(contentsOf(dir)).join('').length).toBeLessThan(7000);
  expect(existsSync(join(dir, FIRST_INCREMENT))).toBe(false);
});

test('bad options are refused before a folder is made', async () => {
  const dir = join(newFolder(), 'data');
  for (const [options, message] of [
    [undefined, 'needs a folder'],
    [{ dir: '' }, 'needs a folder'],
    [dir, 'use openEngine({ dir })'],
    [{ dir, appendfsync: 'always' }, 'use config: { appendfsync }'],
    [{ dir, config: { dir } }, 'not in config'],
    [{ dir, config: { appendfsync: 'often' } }, "Bad setting 'appendfsync'"],
  ])
    await expect(openEngine(options)).rejects.toThrow(message);
  expect(statSync(dir, { throwIfNoEntry: false })).toBeUndefined();
});
