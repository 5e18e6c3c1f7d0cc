import { appendFileSync, copyFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { StartupError } from '@russet/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  contentsOf,
  crashCopy,
  FIRST_INCREMENT,
  intercept,
  MANIFEST,
  newFolder,
  resp,
  serve,
} from './support';

const WHOLE = resp('SELECT 0', 'SET a 1');

async function folderWith(increment) {
  const { server, dir } = await serve(newFolder(), { save: '', appendonly: true });
  await server.close();
  writeFileSync(join(dir, FIRST_INCREMENT), increment, 'latin1');
  // Like Redis's folders, this one then says nothing of what was synced.
  rmSync(join(dir, 'appendonlydir/appendonly.aof.synced'));
  return dir;
}

async function expectRefusal(dir, message, config = {}) {
  const before = contentsOf(dir);
  const error = await serve(dir, config).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(StartupError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toMatch('\n');
  expect(contentsOf(dir)).toEqual(before);
}

function writeDump(dir, ...lines) {
  const engine = createEngine();
  for (const line of lines) engine.call(...line.split(' '));
  writeFileSync(join(dir, 'dump.rdb'), engine.snapshot());
  engine.close();
}

describe('a damaged AOF', () => {
  test('a tail torn at any byte is cut back to the last whole transaction', async () => {
    const tail = `#TS:1\r\n${resp('MULTI', 'INCR a', 'INCR b', 'EXEC')}`;
    const dir = await folderWith('');
    for (let length = 1; length < tail.length; length++) {
      writeFileSync(join(dir, FIRST_INCREMENT), WHOLE + tail.slice(0, length));
      const { call, log } = await serve(dir);
      expect(call('MGET a b')).toEqual(['1', null]);
      expect(/torn tail/.test(log.join())).toBe(length !== 7);
      call('INCR c');
      call('DEBUG LOADAOF');
      expect(call('MGET a b c')).toEqual(['1', null, '1']);
      call('SHUTDOWN NOSAVE');
    }
  });

  test.for([
    [resp('FT.CREATE x 1'), '"FT.CREATE" "x" is unknown'],
    [resp('GET'), 'wrong number of arguments'],
    [resp('SELECT 99'), 'out of range'],
    [resp('SHUTDOWN'), 'does not belong'],
    [resp('EXEC'), 'does not belong'],
    ['SET b 1\r\n', 'does not start with'],
    ['\0\0\0\0', 'does not start with'],
    [resp('SET b 12345').replace('$5', '$4'), 'stated length'],
    [resp('SET b 1').replace('$1\r\n1', '$9999\r\n1'), 'past the end of the file'],
  ])('%j stops start-up', async ([damage, cause]) => {
    const dir = await folderWith(WHOLE + damage + resp('SET z 1'));
    await expectRefusal(dir, new RegExp(`1.incr.aof: .*${cause}.*offset ${WHOLE.length}\\)`));
  });

  test('settings decide what may be cut off', async () => {
    await expectRefusal(await folderWith(`${WHOLE}*2`), 'aof-load-truncated', {
      'aof-load-truncated': false,
    });
    const dir = await folderWith(`${WHOLE}\0\0\0\0`);
    await expectRefusal(dir, 'damaged', { 'aof-load-corrupt-tail-max-size': 3 });
    expect((await serve(dir, { 'aof-load-corrupt-tail-max-size': 4 })).call('GET a')).toBe('1');
  });

  test('only the last file may be torn', async () => {
    const dir = await folderWith(`${WHOLE}*2`);
    appendFileSync(join(dir, MANIFEST), '\r\n# A note\r\nfile "b c" seq 2 type i startoffset 5\r\n');
    await expectRefusal(dir, /b c: ENOENT/);
    writeFileSync(join(dir, 'appendonlydir', 'b c'), WHOLE);
    await expectRefusal(dir, 'not the last file');
  });

  test('a bad or missing manifest stops start-up', async () => {
    const dir = await folderWith(WHOLE);
    appendFileSync(join(dir, MANIFEST), 'file ../x seq 2 type i\n');
    await expectRefusal(dir, /manifest: line 3 is invalid: the name is a path/);
    rmSync(join(dir, MANIFEST));
    await expectRefusal(dir, /manifest is missing/);
  });

  test.for([
    ['has lost its base', ([, increment]) => increment, /incomplete: .*base.rdb/],
    ['has lost its increment', ([base]) => base, /incomplete: .*incr.aof/],
    ['has its lines joined', (lines) => lines.join(' '), /line 1 is invalid/],
  ])('a manifest that %s stops start-up', async ([, damage, cause]) => {
    const dir = await folderWith(WHOLE);
    writeFileSync(join(dir, MANIFEST), damage(readFileSync(join(dir, MANIFEST), 'utf8').split('\n')));
    await expectRefusal(dir, cause);
  });

  test.for(['\r\n', '\r', ' \n\n'])(
    'a manifest may have a byte order mark, and %j between lines',
    async (end) => {
      const dir = await folderWith(WHOLE);
      const lines = readFileSync(join(dir, MANIFEST), 'utf8').trim().split('\n');
      writeFileSync(join(dir, MANIFEST), `\ufeff${lines.join(end)}`);
      expect((await serve(dir)).call('GET a')).toBe('1');
    },
  );

  test('a server whose port is taken touches no file', async () => {
    const { server } = await serve(undefined);
    await expectRefusal(await folderWith(`${WHOLE}*2`), /already in use/, { port: server.port });
  });
});

describe('an RDB file and an AOF', () => {
  test('the file becomes the base, and its expired keys stay gone', async () => {
    const dir = newFolder();
    writeDump(dir, 'SET kept 1', 'SET n 41 EX 100', 'HSETEX h EX 100 FIELDS 1 f 41', 'HSET h g 1');
    const later = { now: () => Date.now() + 200_000 };
    const { call } = await serve(dir, {}, later);
    expect([call('DBSIZE'), call('INCR n'), call('HINCRBY h f 1')]).toEqual([2, 1, 1]);
    const copy = crashCopy(dir);
    utimesSync(join(copy, 'dump.rdb'), new Date(), new Date(Date.now() + 5000));
    const restarted = await serve(copy, {}, later);
    expect([restarted.call('MGET kept n'), restarted.call('HGET h f')]).toEqual([['1', '1'], '1']);
  });

  test('a file saved while the AOF was off replaces it, once', async () => {
    const first = await serve(newFolder());
    for (const line of ['INCR n', 'CONFIG SET appendonly no', 'INCR n', 'SHUTDOWN']) first.call(line);
    const { call, log, dir } = await serve(first.dir);
    expect(call('INCR n')).toBe(3);
    const aside = /kept in .*\/(appendonlydir[^,]*)/.exec(log.join())[1];
    expect((await serve(crashCopy(dir))).call('GET n')).toBe('3');
    expect((await serve(crashCopy(dir), { appenddirname: aside, dbfilename: 'none' })).call('GET n')).toBe(
      '1',
    );
  });

  test.for(['Redis', 'Russet'])(
    'an older file from another %s is neither ignored nor overwritten',
    async (source) => {
      const dir = await folderWith(WHOLE);
      const other = await serve(newFolder());
      for (const line of ['SET copied 1', 'SAVE']) other.call(line);
      if (source === 'Redis') writeDump(dir, 'SET copied 1');
      else copyFileSync(join(other.dir, 'dump.rdb'), join(dir, 'dump.rdb'));
      utimesSync(join(dir, 'dump.rdb'), 0, 0);
      await expectRefusal(dir, /may hold different data/);
      expect((await serve(crashCopy(dir), { appendonly: false })).log.join()).toMatch('is not loaded');
      await expectRefusal(dir, /may hold different data/, { appendonly: true });
    },
  );

  test("Redis 6's single file is taken over", async () => {
    const dir = newFolder();
    writeDump(dir, 'SET stale 1');
    writeFileSync(join(dir, 'appendonly.aof'), WHOLE);
    await expectRefusal(dir, /may hold different data/);
    (await serve(dir, { appendonly: true })).call('INCR a');
    const { call } = await serve(crashCopy(dir), { appendonly: true });
    expect(call('MGET a stale')).toEqual(['2', null]);
    expect(readFileSync(join(dir, 'appendonly.aof'), 'latin1')).toBe(WHOLE);
  });
});

test('a long load logs its progress', async () => {
  const dir = await folderWith(resp(`SET a ${'x'.repeat(600_000)}`));
  let time = performance.now();
  const clock = vi.spyOn(Performance.prototype, 'now').mockImplementation(() => time);
  onTestFinished(() => clock.mockRestore());
  intercept('readSync', (read, ...args) => {
    time += 1500;
    return read(...args);
  });
  const { log } = await serve(dir);
  expect(log.flatMap((line) => /^Loading .*incr.aof: (\d+%)$/.exec(line)?.[1] ?? [])).toEqual(['87%']);
});

test('a crash before or after any rename loses nothing', async () => {
  const dir = newFolder();
  writeDump(dir, 'SET n 1');
  const crashes = [];
  let kept = 1;
  const stop = intercept('renameSync', (rename, from, to) => {
    crashes.push([crashCopy(dir), kept]);
    rename(from, to);
    crashes.push([crashCopy(dir), kept]);
  });
  const { call, idle } = await serve(dir);
  for (const line of ['BGREWRITEAOF', 'BGSAVE', 'BGREWRITEAOF']) {
    kept = call('INCR n');
    call(line);
    kept = call('INCR n');
    await idle();
  }
  call('CONFIG SET appendonly no');
  call('INCR n');
  call('SAVE');
  // The RDB file's rename is followed by that of its note.
  for (const crash of crashes.slice(-3)) kept = ++crash[1];
  call('CONFIG SET appendonly yes');
  await idle();
  stop();
  expect(crashes.length).toBeGreaterThan(20);
  for (const [copy, expected] of crashes) {
    const restarted = await serve(copy);
    expect(restarted.call('INCR n')).toBe(expected + 1);
    restarted.call('SHUTDOWN NOSAVE');
    expect((await serve(copy)).call('GET n')).toBe(String(expected + 1));
  }
});
