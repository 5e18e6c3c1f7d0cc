import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createEngine } from 'russet';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { REDIS_CLI } from '../support';
import { closing, nodeRedis, serve } from './support';

const LIBRARY = "#!lua name=one\nredis.register_function('f', function() return 7 end)";

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'russet-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

describe.skipIf(!REDIS_CLI)('redis-cli', () => {
  test('--functions-rdb saves the functions and no key', async () => {
    const [{ port, engine }, file] = [await serve(), join(temporaryFolder(), 'functions.rdb')];
    engine.call('FUNCTION', 'LOAD', LIBRARY);
    engine.call('SET', 'k', 'v');
    await promisify(execFile)(REDIS_CLI, ['-p', `${port}`, '--functions-rdb', file]);
    const copy = closing(createEngine({ rdb: readFileSync(file) }));
    expect([copy.call('FCALL', 'f', 0), copy.call('DBSIZE')]).toEqual([7, 0]);
  });

  test('--stat shows the keys and the memory', async () => {
    const { port, engine } = await serve();
    engine.call('SETRANGE', 'k', 3 * 2 ** 20, 'v');
    const child = execFile(REDIS_CLI, ['-p', `${port}`, '--stat', '-i', '0.001']);
    onTestFinished(() => void child.kill());
    let output = '';
    child.stdout.on('data', (text) => {
      output += text;
    });
    await vi.waitUntil(() => output.split('\n').length > 3, 20_000);
    expect(output.split('\n')[2]).toMatch(/^1 +[3-9]\.\d\dM +\d+ +0 /);
  });
});

test('in INFO, no longer name comes before one that redis-cli looks for', async () => {
  const info = (await serve()).engine.call('INFO');
  const names = `used_memory connected_clients blocked_clients total_commands_processed total_connections_received
    rdb_bgsave_in_progress aof_rewrite_in_progress loading`;
  for (const name of names.split(/\s+/)) expect(new RegExp(`.*${name}.`).exec(info)[0]).toBe(`${name}:`);
});

test.for([2, 3])('MEMORY STATS has the fields that node-redis declares, in RESP%i', async (RESP) => {
  const client = await nodeRedis(await serve(), { RESP });
  await client.set('k', 'v');
  await client.functionLoad(LIBRARY);
  await client.eval('return 1');
  const stats = await client.memoryStats();
  const names = `peak.allocated total.allocated startup.allocated replication.backlog clients.slaves clients.normal
    cluster.links aof.buffer lua.caches functions.caches overhead.total keys.count keys.bytes-per-key dataset.bytes
    dataset.percentage peak.percentage allocator.allocated allocator.active allocator.resident
    allocator-fragmentation.ratio allocator-fragmentation.bytes allocator-rss.ratio allocator-rss.bytes
    rss-overhead.ratio rss-overhead.bytes fragmentation fragmentation.bytes`;
  expect(names.split(/\s+/).filter((name) => !Number.isFinite(stats[name]))).toEqual([]);
  expect(stats).toMatchObject({
    'keys.count': 1,
    'functions.caches': LIBRARY.length,
    'db.0': expect.anything(),
  });
  expect(stats['lua.caches']).toBeGreaterThan(0);
  expect(stats.fragmentation).toBeCloseTo(1 + stats['fragmentation.bytes'] / stats['total.allocated']);
});

test('MODULE LIST names the extensions, and nothing can be loaded', async () => {
  const client = await nodeRedis(await serve({ extensions: [{ name: 'notes' }] }));
  const names = ['ReJSON', 'bf', 'timeseries', 'vectorset'].map((name) => ({ name }));
  expect(await client.moduleList()).toMatchObject([...names, { name: 'notes', ver: 1 }]);
  await expect(client.moduleLoad('json.so')).rejects.toThrow('MODULE command not allowed');
});

describe.for([false, true])('with hide-user-data-from-log %s, the log', (isHidden) => {
  const SECRET = 'hunter2';
  const broken = {
    name: 'broken',
    arity: 2,
    summary: 'Fails as no command should.',
    run(_, args) {
      throw new TypeError(`${args[1]}\n    at ${args[1]}`);
    },
  };

  /** `expectLine` waits for a line, and checks that it has the secret only where that is allowed. */
  async function logging(options = {}, config = {}) {
    const lines = [];
    const server = await serve({
      ...options,
      config: { 'hide-user-data-from-log': isHidden, 'enable-debug-command': 'yes', ...config },
      log: (_, message) => lines.push(message),
    });
    const expectLine = async (pattern) => {
      const line = await vi.waitUntil(() => lines.find((each) => pattern.test(each)), 20_000);
      expect([line.includes(SECRET), line.includes('(redacted)')], line).toEqual([!isHidden, isHidden]);
    };
    return { server, call: (...command) => server.engine.call(...command), expectLine };
  }

  test('of scripts, DEBUG and internal errors', async () => {
    const { call, expectLine } = await logging({ extensions: [{ name: 'faulty', commands: [broken] }] });
    call('EVAL', 'redis.log(redis.LOG_WARNING, ARGV[1])', 0, SECRET);
    await expectLine(/^/);
    call('DEBUG', 'LOG', SECRET);
    await expectLine(/^DEBUG LOG/);
    call('RPUSH', 'list', SECRET);
    call('DEBUG', 'LISTPACK', 'list');
    await expectLine(/^listpack/i);
    expect(() => call('BROKEN', SECRET)).toThrow('internal error');
    await expectLine(/^Internal error in broken: TypeError: .*\n {4}at /s);
  });

  test('of a save that fails at a key', async () => {
    const { call, expectLine } = await logging({ dir: temporaryFolder() }, { appendonly: false, save: '' });
    call('CONFIG', 'SET', 'rdb-version', 9);
    call('HSETEX', `"${SECRET}`, 'EX', 1000, 'FIELDS', 1, 'f', 'v');
    call('BGSAVE');
    await expectLine(/^Background saving failed/);
  });

  test('of a command in the AOF that fails', async () => {
    const dir = temporaryFolder();
    const entry = (...words) =>
      `*${words.length}\r\n${words.map((w) => `$${w.length}\r\n${w}\r\n`).join('')}`;
    writeFileSync(join(dir, 'appendonly.aof'), entry('RENAME', SECRET, 'other'));
    await (await logging({ dir }, { appendonly: true })).expectLine(/^Passed over/);
  });

  test('of a command from the primary that fails', async () => {
    const primary = await serve();
    primary.engine.call('XGROUP', 'CREATE', SECRET, 'g', 0, 'MKSTREAM');
    const config = { replicaof: `127.0.0.1 ${primary.port}`, 'replica-read-only': false };
    const { call, expectLine } = await logging({}, config);
    await vi.waitUntil(() => call('INFO').includes('master_link_status:up'), 20_000);
    call('XGROUP', 'DESTROY', SECRET, 'g');
    primary.engine.call('XGROUP', 'CREATECONSUMER', SECRET, 'g', 'c');
    await expectLine(/cannot apply/);
  });
});
