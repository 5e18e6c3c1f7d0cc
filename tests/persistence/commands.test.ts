import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StartupError, startServer } from '@russet/server';
import { describe, expect, test } from 'vitest';
import {
  connectTo,
  contentsOf,
  crashCopy,
  FIRST_INCREMENT,
  MANIFEST,
  namesIn,
  newFolder,
  resp,
  serve,
} from './support';

const NO_AOF = { appendonly: 'no' };
const SLOW = 'CONFIG SET rdb-key-save-delay 100000000';
const FAST = 'CONFIG SET rdb-key-save-delay 0';

const aofFiles = (base, increment) =>
  [`${base}.base.rdb`, `${increment}.incr.aof`, 'dump.rdb.seen', 'manifest', 'synced'].map(
    (end) => `appendonly.aof.${end}`,
  );

describe('defaults', () => {
  test.for([
    [{}, 'yes', ['appendonlydir', 'dump.rdb'], 'v'],
    [{ save: '' }, 'no', [], null],
    [{ save: '', appendonly: 'yes' }, 'yes', ['appendonlydir'], 'v'],
    [NO_AOF, 'no', ['dump.rdb'], 'v'],
  ])('%j', async ([config, appendonly, files, value]) => {
    const { server, call, dir } = await serve(newFolder(), config);
    call('SET k v');
    expect(call('CONFIG GET appendonly')).toEqual(['appendonly', appendonly]);
    await server.close();
    expect(readdirSync(dir)).toEqual(files);
    expect((await serve(dir, config)).call('GET k')).toBe(value);
  });

  test('without a dir, file commands are refused and DEBUG RELOAD works', async () => {
    const { call } = await serve(undefined);
    for (const line of ['SAVE', 'BGSAVE', 'BGREWRITEAOF', 'DEBUG LOADAOF', 'CONFIG SET appendonly yes'])
      expect(() => call(line)).toThrow(/memory only/);
    call('SET k v');
    expect([call('DEBUG RELOAD'), call('GET k'), call('CONFIG GET appendonly')[1]]).toEqual([
      'OK',
      'v',
      'no',
    ]);
    await expect(startServer({ config: { appendonly: true } })).rejects.toThrow(StartupError);
  });

  test('a second server on the same files is refused, and one on other files is not', async () => {
    const { server, dir } = await serve(newFolder());
    await expect(serve(dir)).rejects.toThrow(/Another server is using .*dump.rdb/);
    await expect(serve(dir, { dbfilename: 'b.rdb' })).rejects.toThrow(/Another server is using .*appendonly/);
    await serve(dir, { dbfilename: 'b.rdb', appendfilename: 'b.aof' });
    const inMemory = await serve(dir, { save: '' });
    expect(() => inMemory.call('SAVE')).toThrow(/Another server/);
    await server.close();
    expect(inMemory.call('SAVE')).toBe('OK');
  });

  test.for(['dbfilename ../x', 'save 1', 'save x', 'dir /no/such/folder', 'shutdown-on-sigint later'])(
    '%s is refused',
    async (change) => {
      const { call } = await serve(newFolder(), { ...NO_AOF, 'enable-protected-configs': 'yes' });
      const before = call('CONFIG GET *');
      expect(() => call(`CONFIG SET ${change}`)).toThrow(/CONFIG SET failed/);
      expect(call('CONFIG GET *')).toEqual(before);
    },
  );
});

describe('the RDB file', () => {
  test('BGSAVE holds the instant of the command', async () => {
    const { call, idle, info, dir } = await serve(newFolder(), NO_AOF);
    call('DEBUG POPULATE 3000');
    const digest = call('DEBUG DIGEST');
    expect(call('BGSAVE')).toBe('Background saving started');
    for (const line of ['SET key:1 x', 'RENAME key:2 y', 'SWAPDB 0 1', 'FLUSHALL', 'SET z 1']) call(line);
    expect(() => call('BGSAVE')).toThrow('already in progress');
    expect(call('BGREWRITEAOF')).toMatch('scheduled');
    await idle();
    expect(Number(info('rdb_changes_since_last_save'))).toBeGreaterThan(0);
    expect((await serve(crashCopy(dir), NO_AOF)).call('DEBUG DIGEST')).toBe(digest);
    expect((await serve(crashCopy(dir))).call('KEYS *')).toEqual(['z']);
  });

  test('a save point needs both its time and its changes, and the file keeps its permissions', async () => {
    const { server, call, until, dir } = await serve(newFolder(), { ...NO_AOF, save: '100 2 50 1000' });
    call('SAVE');
    chmodSync(join(dir, 'dump.rdb'), 0o600);
    const savedAt = call('LASTSAVE');
    call('MSET a 1 b 2');
    server.engine.clock.advance(100_000);
    await until('rdb_changes_since_last_save', '0');
    expect(call('LASTSAVE')).toBeGreaterThanOrEqual(savedAt + 100);
    expect(statSync(join(dir, 'dump.rdb')).mode & 0o777).toBe(0o600);
  });

  test('DEBUG RELOAD takes its options, and the AOF follows', async () => {
    const { call, idle, dir } = await serve(newFolder());
    for (const line of ['SET a old', 'SAVE', 'MSET a new b new']) call(line);
    expect(() => call('DEBUG RELOAD NOSAVE NOFLUSH')).toThrow(/twice/);
    expect(call('MGET a b')).toEqual(['new', 'new']);
    call('DEBUG RELOAD NOSAVE NOFLUSH MERGE');
    expect(call('MGET a b')).toEqual(['old', 'new']);
    call('DEBUG RELOAD NOSAVE');
    await idle();
    expect((await serve(crashCopy(dir))).call('MGET a b')).toEqual(['old', null]);
  });
});

describe('the AOF', () => {
  test.for(['always', 'everysec', 'no'])(
    'a write is in the file before its reply, with appendfsync %s',
    async (appendfsync) => {
      const { server, call, dir } = await serve(newFolder(), { appendfsync });
      const written = () => readFileSync(join(dir, FIRST_INCREMENT), 'latin1');
      call('SET a 1');
      expect(written()).toBe(resp('SELECT 0', 'SET a 1'));
      await (await connectTo(server)).call('SET', 'b', '2');
      expect(written()).toBe(resp('SELECT 0', 'SET a 1', 'SET b 2'));
    },
  );

  test('it is rewritten once it has grown, and the old files go', async () => {
    const { call, until, idle, dir } = await serve(newFolder(), {
      'auto-aof-rewrite-min-size': '1kb',
      'aof-timestamp-enabled': true,
    });
    for (let i = 0; i < 100; i++) call('INCR n');
    expect(readFileSync(join(dir, FIRST_INCREMENT), 'latin1')).toMatch(/^#TS:\d+\r\n\*/);
    expect((await serve(crashCopy(dir))).call('GET n')).toBe('100');
    await until('aof_rewrites', '1');
    await idle();
    expect(readFileSync(join(dir, MANIFEST), 'utf8')).toBe(
      'file appendonly.aof.2.base.rdb seq 2 type b\nfile appendonly.aof.2.incr.aof seq 2 type i\n',
    );
    expect(Object.keys(contentsOf(dir)).sort()).toEqual(aofFiles(2, 2));
    expect((await serve(crashCopy(dir))).call('GET n')).toBe('100');
  });

  test('it can be turned on inside a transaction, and off during its first rewrite', async () => {
    const { call, idle, dir } = await serve(newFolder(), { save: '' });
    for (const line of [
      'INCR n',
      SLOW,
      'CONFIG SET appendonly yes',
      'INCR n',
      'CONFIG SET appendonly no',
      FAST,
    ])
      call(line);
    for (const line of ['MULTI', 'INCR n', 'CONFIG SET appendonly yes', 'INCR n', 'EXEC', 'INCR n'])
      call(line);
    await idle();
    call('INCR n');
    expect((await serve(crashCopy(dir))).call('GET n')).toBe('6');
  });

  test('DEBUG LOADAOF adds nothing to it', async () => {
    const { call, dir } = await serve(newFolder());
    call('INCR n');
    const before = contentsOf(dir);
    call('DEBUG LOADAOF');
    expect([call('GET n'), contentsOf(dir)]).toEqual(['1', before]);
  });
});

describe('SHUTDOWN', () => {
  test.for([
    ['SHUTDOWN', NO_AOF, true],
    ['SHUTDOWN NOSAVE', NO_AOF, false],
    ['SHUTDOWN SAVE', { save: '' }, true],
  ])('%s with %j', async ([line, config, isSaved]) => {
    const { server, dir } = await serve(newFolder(), config);
    const client = await connectTo(server);
    client.send([['SET', 'a', '1'], line.split(' '), ['SET', 'b', '1']]);
    expect((await client.next()).raw).toBe('+OK\r\n');
    await expect(client.next()).rejects.toThrow(/closed|ECONNRESET/);
    expect((await serve(dir, config)).call('KEYS *')).toEqual(isSaved ? ['a'] : []);
  });

  test('it is refused while data would be lost, unless forced', async () => {
    const { call, dir } = await serve(newFolder(), NO_AOF);
    mkdirSync(join(dir, 'dump.rdb'));
    expect(() => call('SHUTDOWN')).toThrow('Errors trying to SHUTDOWN');
    expect(() => call('SHUTDOWN ABORT')).toThrow('No shutdown in progress');
    expect(namesIn(dir)).toEqual(['dump.rdb']);
    call('SHUTDOWN FORCE');
    expect(() => call('PING')).toThrow('closed');
  });

  test('it completes an AOF that has just been turned on', async () => {
    const { server, call, dir } = await serve(newFolder(), { save: '' });
    for (const line of ['INCR n', SLOW, 'CONFIG SET appendonly yes', 'INCR n']) call(line);
    await server.close();
    expect(Object.keys(contentsOf(dir)).sort()).toEqual(aofFiles(1, 2));
    expect((await serve(dir)).call('GET n')).toBe('2');
  });

  test('half of a script reaches no file', async () => {
    const { server, log, dir } = await serve(newFolder(), { 'busy-reply-threshold': 1 });
    const [runner, other] = [await connectTo(server), await connectTo(server)];
    runner.send([
      ['SET', 'a', '1'],
      ['EVAL', "redis.call('SET','half',1) while true do end", '0'],
    ]);
    await expect.poll(() => log.join()).toMatch('Slow script');
    expect(await other.call('SHUTDOWN')).toMatch(/^-BUSY/);
    await server.close();
    expect(existsSync(join(dir, 'dump.rdb'))).toBe(false);
    expect((await serve(dir)).call('KEYS *')).toEqual(['a']);
  });
});
