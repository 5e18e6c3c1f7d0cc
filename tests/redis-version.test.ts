import { once } from 'node:events';
import { Slice } from '@russet/bytes';
import { Client, createEngine, dispatch, FeedTarget, Session } from '@russet/keyspace/host';
import { startCluster } from '@russet/server';
import Redis, { engineOf } from 'russet/ioredis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERIES, versionNumber } from '../packages/keyspace/src/version';
import { planRound } from './differential/harness/round';
import { LACKING, LOOK_ALIKES, NEWER_CALLS, wordsOf } from './differential/newer-calls';
import { contentsOf, newFolder, serve } from './persistence/support';
import { caughtUp, follow, russet, shows } from './replication/nodes';

const FIELD_DEADLINE = 'HSETEX h EX 1000 FIELDS 1 f v';
const UNWRITABLE = /RDB version 10 cannot hold a hash field with a TTL/;
const LIBRARY = "#!lua name=lib\nredis.register_function('one', function() return 1 end)";

function start(version, config = {}) {
  const engine = createEngine({ config: { 'redis-version': version, ...config } });
  onTestFinished(() => engine.close());
  const call = (line) =>
    wordsOf(line)
      .map((words) => engine.call(...words))
      .at(-1);
  return { engine, call };
}

/** Gives what has reached the feed, which a client of an engine of that version must be able to run. */
function replayedAs(version, { core }) {
  const session = new Session(new Client(start(version).engine.core));
  const heard = { commands: '', replies: '' };
  const onUnit = (unit) => {
    heard.commands += unit.latin1();
    session.receive(unit.view().slice(), 0, unit.length);
    for (let hasMore = true; hasMore; heard.replies += new Slice(session.client.reply.take()).latin1())
      hasMore = session.run();
  };
  core.feed.subscribe(FeedTarget.Replicas, onUnit, expect.fail);
  return heard;
}

const rdbVersionOf = (file) => Number(Buffer.from(file).toString('latin1', 5, 9));

describe('the setting', () => {
  test.for([
    ['7.0', '7.0.0', 10],
    [7.0, '7.0.0', 10],
    ['6.2.14', '6.2.14', 9],
    ['7.2', '7.2.0', 11],
    ['8.4', '8.4.0', 12],
    ['8.6', '8.6.0', 13],
    ['8.8', '8.8.0', 14],
    ['8.10', '8.10.0', 14],
  ])('%s shows as %s, and writes RDB %i', ([given, shown, rdbVersion]) => {
    const { engine, call } = start(given);
    expect(call('INFO server')).toContain(`redis_version:${shown}\r\n`);
    expect(call('HELLO')).toContain(shown);
    expect(call('CONFIG GET rdb-version')).toEqual(['rdb-version', `${rdbVersion}`]);
    expect(rdbVersionOf(engine.snapshot())).toBe(rdbVersion);
    call('SET k v');
    expect(engine.callBytes('DUMP', 'k').at(-10)).toBe(rdbVersion);
  });

  test.for(['6.0', '7.1', '9.0', '7.0.x', 'latest', ''])('"%s" is refused', (version) => {
    expect(() => start(version)).toThrow(/'redis-version': argument must be one of 6.2, 7.0, /);
  });

  test('it is fixed at the start, and rdb-version can overrule it', () => {
    const { engine, call } = start('7.0', { 'rdb-version': 12 });
    expect(() => call('CONFIG SET redis-version 8.8')).toThrow('immutable');
    expect(rdbVersionOf(engine.snapshot())).toBe(12);
  });

  test('a patch number counts', () => {
    expect(start('8.6').call('COMMAND INFO xidmprecord')).toEqual([null]);
    expect(start('8.6.2').call('COMMAND INFO xidmprecord')[0][0]).toBe('xidmprecord');
  });

  test('COMMAND, ACL CAT and HELP leave out what is newer', () => {
    const { call } = start('7.0');
    expect(call('COMMAND COUNT')).toBe(call('COMMAND').length);
    expect(call('COMMAND COUNT')).toBeLessThan(start('7.4').call('COMMAND COUNT'));
    expect(call('COMMAND LIST FILTERBY PATTERN hexp*')).toEqual([]);
    expect(call('COMMAND DOCS hexpire client|setinfo')).toEqual([]);
    expect(call('ACL CAT hash')).not.toContain('hexpire');
    expect(call('CLIENT HELP').join()).not.toContain('SETINFO');
    expect(JSON.stringify(call('COMMAND DOCS set'))).not.toContain('IFEQ');
  });

  test('scripts see the version, which 6.2 did not tell', () => {
    const script = 'EVAL return{rawget(redis,"REDIS_VERSION"),rawget(redis,"REDIS_VERSION_NUM")} 0';
    expect(start('7.2.4').call(script)).toEqual(['7.2.4', 0x070204]);
    expect(start('6.2').call(script)).toEqual([]);
  });
});

describe('clients', () => {
  test.for(SERIES)('of %s are refused what came later, and nothing else', (series) => {
    const { call } = start(series);
    const isRefused = (line) => {
      try {
        call(`FLUSHALL; ${line}`);
        return false;
      } catch {
        return true;
      }
    };
    // Only a server has WAIT.
    for (const [since, line] of NEWER_CALLS.filter(([, line]) => !line.includes('WAIT')))
      expect.soft(isRefused(line), line).toBe(versionNumber(`${series}.0`) < versionNumber(since));
    expect(LOOK_ALIKES.filter(isRefused)).toEqual([]);
  });

  test('a missing command or arity dooms a transaction, and a missing option fails alone', async () => {
    const { call } = await russet({ 'redis-version': '7.0' });
    const replies = (line) => Promise.all(wordsOf(line).map((words) => call(...words)));
    expect(await replies('MULTI; HGETDEL h; ZRANK z a WITHSCORE; EXEC')).toEqual([
      'OK',
      "-ERR unknown command 'HGETDEL', with args beginning with: 'h' ",
      "-ERR wrong number of arguments for 'zrank' command",
      expect.stringMatching(/^-EXECABORT/),
    ]);
    const [first, second] = (await replies('MULTI; SET k v; SET k w IFEQ v; EXEC')).at(-1);
    expect([first, second.message, await call('GET', 'k')]).toEqual(['OK', 'ERR syntax error', 'v']);
  });

  test.for([
    ["'HGETDEL','h','FIELDS',1,'f'", 'Unknown Redis command'],
    ["'ZRANK','z','a','WITHSCORE'", 'Wrong number of args'],
    ["'SET','k','v','IFNE','w'", 'syntax error'],
  ])('a script cannot call %s', ([args, error]) => {
    expect(() => start('7.0').call(`EVAL return(redis.call(${args})) 0`)).toThrow(error);
  });

  test('a newer payload is refused, and its own are not', () => {
    const [{ engine: newer }, { engine }] = [start('7.2'), start('7.0')];
    for (const each of [newer, engine]) each.call('SET', 'k', 'v');
    expect(() => engine.call('RESTORE', 'a', 0, newer.callBytes('DUMP', 'k'))).toThrow('payload version');
    expect(engine.call('RESTORE', 'a', 0, engine.callBytes('DUMP', 'k'))).toBe('OK');
    expect(() => engine.call('FUNCTION', 'RESTORE', newer.callBytes('FUNCTION', 'DUMP'))).toThrow(
      'payload version',
    );
    expect(engine.call('FUNCTION', 'RESTORE', engine.callBytes('FUNCTION', 'DUMP'))).toBe('OK');
  });

  test('every node of a cluster takes the version, and slots still move', async () => {
    const cluster = await startCluster({ shards: 2, replicas: 1, config: { 'redis-version': '6.2' } });
    onTestFinished(() => cluster.close());
    cluster.primaryOf('k').engine.call('SET', 'k', 'v');
    await cluster.moveSlot('k');
    const { engine } = await cluster.failover('k');
    expect(engine.call('GET', 'k')).toBe('v');
    expect(() => engine.call('CLUSTER', 'SHARDS')).toThrow('Unknown subcommand');
  });

  test('the drop-in takes the version, also for a client that is there already', async () => {
    const redis = new Redis(7001, { retryStrategy: () => 1 });
    onTestFinished(() => redis.disconnect());
    expect(await redis.expire('k', 10, 'NX')).toBe(0);
    const config = { 'redis-version': '6.2' };
    const engine = engineOf(redis, { config });
    await once(redis, 'ready');
    await expect(redis.expire('k', 10, 'NX')).rejects.toThrow('wrong number of arguments');
    expect(() => engineOf(7001, { config: { 'redis-version': '5.0' } })).toThrow('redis-version');
    expect(engineOf(7001, { config })).toBe(engine);
    engine.close();
    expect(engineOf(7001).call('INFO')).toContain('redis_version:6.2.0');
  });
});

describe('the feed', () => {
  const GROUPS = ['generic', 'hash-expiry', 'list', 'sorted-set', 'stream', 'stream-groups', 'string'];

  test.for(SERIES)('of %s holds only what that version runs', async (series) => {
    const { engine } = start(series);
    const heard = replayedAs(series, engine);
    const client = new Client(engine.core);
    for (const group of GROUPS) {
      const generator = (await import(`./differential/generators/${group}.ts`)).default;
      for (const { command } of [0, 2, 4].flatMap((seed) => planRound(generator, seed)))
        dispatch(client, command.map(Slice.fromLatin1));
    }
    expect(heard.commands).toContain('SETID');
    expect(heard.replies.split('\r\n').filter((line) => LACKING.test(line))).toEqual([]);
  });

  test('of 7.4 keeps the deadline of an incremented field without HSETEX', () => {
    const { engine, call } = start('7.4');
    call('HSET h f 1; HPEXPIREAT h 9999999999999 FIELDS 1 f');
    const heard = replayedAs('7.4', engine);
    call('HINCRBYFLOAT h f 0.5');
    expect(heard.commands.match(/^\w.*/gm).join(' ')).toBe(
      'MULTI SELECT 0 HSET h f 1.5 HPEXPIREAT h 9999999999999 FIELDS 1 f EXEC',
    );
  });

  test('of 6.2 repeats restore() without FUNCTION', () => {
    const { engine, call } = start('6.2');
    call('SET k v');
    const heard = replayedAs('6.2', engine);
    engine.restore(engine.snapshot());
    expect(heard.commands).toContain('RESTORE');
    expect(heard.replies).not.toContain('-');
  });
});

describe('newer data', () => {
  test('loads from a file, and cannot be saved until rdb-version allows it', async () => {
    const dir = newFolder();
    const first = await serve(dir);
    first.call(FIELD_DEADLINE);
    first.call('SAVE');
    await first.server.close();
    const before = contentsOf(dir);

    const { call, log, server } = await serve(dir, { 'redis-version': '7.0' });
    expect(call('HGET h f')).toBe('v');
    expect(() => call('DUMP h')).toThrow(UNWRITABLE);
    expect(() => call('SAVE')).toThrow();
    expect(log.join()).toMatch(UNWRITABLE);
    expect(contentsOf(dir)).toEqual(before);
    call('CONFIG SET rdb-version 12');
    call('SAVE');
    await server.close();
    expect((await serve(dir)).call('HTTL h FIELDS 1 f')[0]).toBeGreaterThan(900);
  });

  test('is replayed from an AOF, which a rewrite that cannot hold it leaves whole', async () => {
    const dir = newFolder();
    const first = await serve(dir, { appendonly: true });
    for (const line of [FIELD_DEADLINE, 'SET k v IFNE w', 'EXPIRE k 1000 NX']) first.call(line);
    first.server.engine.call('FUNCTION', 'LOAD', LIBRARY);
    await first.server.close();

    const older = await serve(dir, { appendonly: true, save: '', 'redis-version': '6.2' });
    expect(older.call('TTL k')).toBeGreaterThan(900);
    older.call('BGREWRITEAOF');
    await older.until('aof_last_bgrewrite_status', 'err');
    older.call('SET later 1');
    await older.server.close();

    const { call } = await serve(dir, { appendonly: true });
    expect([call('MGET k later'), call('FCALL one 0')]).toEqual([['v', '1'], 1]);
    expect(call('HTTL h FIELDS 1 f')[0]).toBeGreaterThan(900);
  });

  test("comes in by a primary's stream", async () => {
    const [primary, replica] = await Promise.all([russet(), russet({ 'redis-version': '6.2' })]);
    await follow(replica, primary);
    for (const words of wordsOf(
      `MULTI; ${FIELD_DEADLINE}; XADD x KEEPREF 1-* f v; EXEC; XSETID x 5-5 ENTRIESADDED 9`,
    ))
      await primary.call(...words);
    await caughtUp(primary, replica);
    expect(await replica.call('DEBUG', 'DIGEST')).toBe(await primary.call('DEBUG', 'DIGEST'));
    await shows(replica, { total_error_replies: '0' });
  });

  test('is refused by restore() where the feed could not carry it', () => {
    const newer = start('8.8');
    newer.call(FIELD_DEADLINE);
    const { engine, call } = start('7.0');
    call('SET k v');
    const heard = replayedAs('7.0', engine);
    expect(() => engine.restore(newer.engine.snapshot())).toThrow(UNWRITABLE);
    expect([call('KEYS *'), heard.commands]).toEqual([['k'], '']);
  });
});
