import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createEngine } from '@russet/keyspace';
import { connect } from '@russet/resp/client';
import { startServer } from '@russet/server';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { closing } from '../../../tests/integration/support';
import { REDIS_7_SERVER, REDIS_CLI, startRedis } from '../../../tests/support';
import { execute, inTerminal, RUSSET, russet, scratchFolder, scriptedServer, start } from './program';

const DATA = [
  ['MSET', 'short', 'a', 'long\x1b[2J"é', 'x'.repeat(500)],
  ['RPUSH', 'list', 1, 2, 3],
  ['HSET', 'hash', 'f', 'v'],
  ['ZADD', 'zset', 1, 'a', 2, 'b'],
  ['XADD', 'stream', '1-1', 'f', 'v'],
  ['FUNCTION', 'LOAD', "#!lua name=lib\nredis.register_function('f', function() return 1 end)"],
];

describe.each([
  ['Russet', () => startServer()],
  ...(REDIS_7_SERVER
    ? [['Redis', () => startRedis(['--repl-diskless-sync-delay', '0'], REDIS_7_SERVER)]]
    : []),
])('with %s', (_, startOne) => {
  let server = { port: 0 };
  beforeAll(async () => {
    server = await startOne();
    const client = await connect(server.url);
    for (const command of DATA) await client.send(command);
    client.close();
  });
  afterAll(() => server.close());
  const shell = (...args) => russet(['-p', server.port, ...args]);

  test('--bigkeys finds the biggest of each type, and its name stays text', async () => {
    const { stdout } = await shell('--bigkeys', '--count', 1, '-i', 0.01);
    expect(stdout).toContain(String.raw`Biggest string found '"long\x1b[2J\"\xc3\xa9"' has 500 bytes`);
    expect(stdout).toContain('\n2 strings with 501 bytes (33.33% of keys, avg size 250.50)\n');
    expect(stdout).toMatch(/^[\n -~]+$/);
  });

  test.skipIf(!REDIS_CLI).each(['--bigkeys', '--memkeys --pattern *s*', '--memkeys-samples 0'])(
    '%s prints the lines that redis-cli prints',
    async (flags) => {
      // Its types come in the order of a hash table.
      const lines = ({ stdout }) => stdout.split('\n').sort();
      const theirs = await execute([REDIS_CLI, '-p', server.port, ...flags.split(' ')]);
      expect(theirs.stdout).toContain('Biggest   list found');
      expect(lines(await shell(...flags.split(' ')))).toEqual(lines(theirs));
    },
  );

  test('--stat prints columns', async () => {
    const { output } = start([...RUSSET, '-p', server.port, '--stat', '-i', 0.01]);
    await expect.poll(() => output.stdout).toMatch(/child -\n.*child -\n/s);
    const [, heading, , line] = output.stdout.split('\n');
    const starts = (text) => [...text.matchAll(/(?<!\S)[^\s(]/g)].map(({ index }) => index);
    expect(line).toMatch(/^6 +[\d.]+[KM] +1 +0 +\d+ \(\+1\) +\d+ +$/);
    expect(starts(line)).toEqual(starts(heading));
  });

  test('--latency prints one line for a pipe', async () => {
    expect((await shell('--latency', '-i', 0.05)).stdout).toMatch(/^\d+ \d+ \d+\.\d\d [1-6]\n$/);
  });

  test('--rdb saves the data to a file or a pipe, and --functions-rdb only the libraries', async () => {
    const file = join(scratchFolder(), 'dump.rdb');
    const contents = (rdb) => {
      const engine = closing(createEngine({ rdb }));
      return [engine.call('DBSIZE'), engine.call('FCALL', 'f', 0)];
    };
    writeFileSync(file, 'old');
    const { stderr } = await shell('--rdb', file);
    expect(stderr).toBe(`Transfer finished with success after ${readFileSync(file).length} bytes\n`);
    expect(contents(readFileSync(file))).toEqual([6, 1]);
    expect(contents(Buffer.from((await shell('--functions-rdb', '-')).stdout, 'latin1'))).toEqual([0, 1]);
  });
});

test('--stat goes on after a restart', async () => {
  const server = closing(await startServer());
  const { output } = start([...RUSSET, '-p', server.port, '--stat', '-i', 0.01]);
  await expect.poll(() => output.stdout).toMatch(/^0 /m);
  await server.faults.restart({ downtime: 300 });
  server.engine.call('SET', 'k', 'v');
  await expect.poll(() => output.stdout).toMatch(/^1 /m);
});

test('--latency has the other forms of redis-cli', async () => {
  const latency = async (flag) => (await russet(['--embedded', '--latency', '-i', 0.02, flag])).stdout;
  expect(await latency('--csv')).toMatch(/^\d+,\d+,\d+\.\d\d,\d+\n$/);
  expect(Object.keys(JSON.parse(await latency('--json')))).toEqual(['min', 'max', 'avg', 'count']);
  const { output } = start([...RUSSET, '--embedded', '--latency', '--no-raw', '-i', 0.01]);
  await expect.poll(() => output.stdout).toMatch(/\[2Kmin: \d+, max: \d+, avg: [\d.]+ \(5 samples\)/);
});

describe('--rdb', () => {
  const MARK = 'm'.repeat(39).concat('!');
  /** A primary from before REPLCONF, whose answer to SYNC comes in these pieces. */
  const primary = (...pieces) =>
    scriptedServer(([name]) => (name === 'SYNC' ? [...pieces, null] : ['-ERR unknown\r\n']));

  test.each([
    ['a length', ['\n', '\n$1', '0\r\nREDIS', 'mmmmm*1\r\n']],
    ['a mark', [`\n$EOF:${MARK}\r\nREDISmmmmm${MARK.slice(0, 30)}`, MARK.slice(30)]],
  ])('writes exactly what %s encloses', async (_, pieces) => {
    expect(await russet(['-p', await primary(...pieces), '--rdb', '-'])).toMatchObject({
      stdout: 'REDISmmmmm',
      code: 0,
    });
  });

  test.each([
    ['$100\r\nREDIS0014', 'cut short'],
    [`$EOF:${MARK}\r\n${'x'.repeat(100)}`, 'cut short'],
    ['-NOPERM not for you\r\n', 'SYNC failed: NOPERM'],
  ])('keeps the old file, and leaves no other, after %j', async (reply, cause) => {
    const folder = scratchFolder();
    const file = join(folder, 'dump.rdb');
    writeFileSync(file, 'old');
    expect(await russet(['-p', await primary(reply), '--rdb', file])).toMatchObject({
      stderr: expect.stringContaining(cause),
      code: 1,
    });
    expect([readdirSync(folder), readFileSync(file, 'utf8')]).toEqual([['dump.rdb'], 'old']);
  });

  test.skipIf(process.platform !== 'linux')('writes no file to a terminal', async () => {
    expect(await inTerminal('--embedded --rdb -').finished).toMatchObject({
      stdout: expect.stringContaining('not text'),
      code: 1,
    });
  });
});
