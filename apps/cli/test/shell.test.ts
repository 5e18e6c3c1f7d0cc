import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@russet/resp/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { freePort, REDIS_7_SERVER, REDIS_CLI, REDIS_SERVER, startRedis } from '../../../tests/support';
import { execute, RUSSET, russet, scratchFolder, start } from './program';

const SCRIPT = String.raw`FLUSHALL
SET "a key" "line\nbreak \"quoted\" \\ \xff\x00\a\b\t caf\xc3\xa9"
GET 'a key'
get   missing

SET 'it\'s' ""
GET "it's"
INCRBY n 9223372036854775807
3 DECR n
LPOP n
NOSUCH a b
RPUSH list 1 2 3 4 5 6 7 8 9 10 11
LRANGE list 0 -1
LRANGE list 5 1
HSET hash f v g w
HGETALL hash
HGETALL missing
SADD set 1 2
SMEMBERS set
SMEMBERS missing
ZADD z 1.5 a inf b
ZRANGE z 0 -1 WITHSCORES
XADD s 1-1 a b c d
XRANGE s - +
EVAL "return {1, {2, {}, {3, false}}, {ok='fine'}, {err='BAD thing'}, 5, 6, 7, 8, 9, {10, 11}}" 0
EVAL "redis.setresp(3) return {true, false, {double=0.25}}" 0
MULTI
GET missing
LPOP n
EXEC
SELECT 3
GET n
INFO cluster
`;

describe.skipIf(!REDIS_SERVER)('the shell', () => {
  let redis = { port: 0 };
  beforeAll(async () => {
    redis = await startRedis(['--unixsocket', 'redis.sock', '--user', 'ann', 'on', '>p@ss', '~*', '+@all']);
  });
  afterAll(() => redis.close());
  const shell = (args, options) => russet(['-p', redis.port, ...args], options);

  describe.skipIf(!REDIS_CLI)('prints what redis-cli prints', () => {
    async function expectSame(args, input) {
      const theirs = await execute([REDIS_CLI, '-p', redis.port, ...args], { input });
      expect(theirs.stdout).not.toBe('');
      expect((await shell(args, { input })).stdout).toBe(theirs.stdout);
    }

    const formats = [
      '',
      '--no-raw',
      '--csv',
      '--json -2',
      '-3',
      '-3 --no-raw',
      '-3 --csv',
      '--json',
      '-d , -D ;',
    ];
    test.each(formats)('for every kind of reply, with flags "%s"', (flags) =>
      expectSame(flags.split(' ').filter(Boolean), SCRIPT),
    );

    test.each([
      [['ECHO', '--raw']],
      [['--no-raw', 'ECHO', 'a "b" \\n é']],
      [['--no-raw', '--quoted-input', 'ECHO', '"\\xff\\n"']],
      [['-r', 3, '-i', 0.01, 'PING']],
      [['-x', 'ECHO'], 'from\r\n\0\xffstdin\n'],
      [['-X', 'tag', 'EVAL', 'return ARGV', 0, 'a', 'tag', 'tag'], '\xff\n'],
      [['--quoted-json', 'EVAL', 'return {map = {[ARGV[1]] = {ARGV[1], 1}}}', 0, 'é\n\\\x1b']],
      [['--verbose', 'PING']],
      [['--pipe'], 'SET piped 1\r\n*2\r\n$4\r\nLPOP\r\n$5\r\npiped\r\nPING'],
    ])('for %j', (args, input) => expectSame(args, input));

    test('for --scan', async () => {
      await shell(['-n', 5, 'DEBUG', 'POPULATE', 3000]);
      await expectSame(['-n', 5, '--scan', '--pattern', 'key:1?3*']);
      await expectSame(['-n', 5, '--scan', '--no-raw', '--pattern', 'key:29*']);
    });

    test('for --eval', async () => {
      const file = join(scratchFolder(), 'script.lua');
      writeFileSync(file, 'return {KEYS, ARGV}');
      await expectSame(['--no-raw', '--eval', file, 'k1', 'k2', ',', 'a1', ',']);
    });
  });

  test('logs in by flag, URL or environment, and over a Unix socket', async () => {
    const env = { REDISCLI_AUTH: 'p@ss' };
    const runs = await Promise.all([
      shell(['--user', 'ann', '-a', 'p@ss', '-n', 2, 'CLIENT', 'INFO']),
      russet(['-u', `redis://ann:p%40ss@127.0.0.1:${redis.port}/2`, 'CLIENT', 'INFO']),
      russet(['-s', join(redis.dir, 'redis.sock'), '--user', 'ann', '-n', 2, 'CLIENT', 'INFO'], { env }),
    ]);
    for (const { stdout } of runs) expect(stdout).toMatch(/ db=2 .* user=ann /);
    expect(runs.map(({ stderr }) => stderr.includes('Warning'))).toEqual([true, true, false]);
  });

  test('runs nothing if the login or the database is refused', async () => {
    const refused = (stderr) => ({ stdout: '', stderr: expect.stringMatching(stderr), code: 1 });
    expect(await shell(['--user', 'ann', '-a', 'wrong', 'PING'])).toEqual(refused('AUTH failed: WRONGPASS'));
    expect(await shell(['-n', 99, 'PING'])).toEqual(refused('SELECT failed: ERR DB index'));
  });

  test('fails on an error reply, and with -e stops there', async () => {
    const input = 'GET\nPING\n';
    expect(await shell([], { input })).toMatchObject({ stdout: expect.stringMatching(/PONG\n$/), code: 1 });
    expect(await shell(['-e'], { input })).toEqual({
      stdout: '',
      stderr: expect.stringMatching(/^ERR wrong/),
      code: 1,
    });
    expect((await shell(['--pipe'], { input })).code).toBe(1);
  });

  test('reads a script saved with a byte order mark and CRLF, and names a bad line', async () => {
    expect(await shell([], { input: '\xef\xbb\xbfECHO a\r\n\r\nECHO "b\r\nECHO \xff' })).toEqual({
      stdout: 'a\n\xff\n',
      stderr: 'Invalid argument(s) on line 3: unbalanced quotes\n',
      code: 1,
    });
  });

  test('stays in step after a command with several replies', async () => {
    const { stdout } = await shell(['--csv'], { input: 'UNSUBSCRIBE a b\nPING' });
    expect(stdout).toBe('"unsubscribe","a",0\n"unsubscribe","b",0\n"PONG"\n');
  });

  test('gives up on piped input that is cut short', async () => {
    const { stderr, code } = await shell(['--pipe', '--pipe-timeout', 0.1], { input: '*1\r\n$999\r\nab' });
    expect([stderr, code]).toEqual([expect.stringContaining('No replies for 0.1 seconds'), 1]);
  });

  test("keeps a server's escape sequences from the terminal", async () => {
    const { stdout } = await shell([
      '--no-raw',
      'EVAL',
      'return {{ok = ARGV[1]}, {err = ARGV[1]}}',
      0,
      '\x1b[2J',
    ]);
    expect(stdout).toBe('1) \\x1b[2J\n2) (error) \\x1b[2J\n');
  });

  test.each([
    [['SUBSCRIBE', 'news'], 'news\n1\n', 'message\nnews\nhello\n'],
    [['-3', '--csv', 'PSUBSCRIBE', 'n*'], '"n*",1\n', '"pmessage","n*","news","hello"\n'],
    [['MONITOR'], 'OK\n', '"PUBLISH" "news" "hello"\n'],
  ])('keeps printing after %j', async (args, ready, message) => {
    const { output } = start([...RUSSET, '-p', redis.port, ...args]);
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain(ready);
    const publisher = await connect(redis.url);
    await publisher.call('PUBLISH', 'news', 'hello');
    publisher.close();
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toContain(message);
  });
});

test.skipIf(!REDIS_7_SERVER)('TLS verifies the server unless told not to', async () => {
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(scratchFolder(), name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=cache.test';
  execFileSync('openssl', [...request.split(' '), '-out', cert, '-keyout', key], { stdio: 'ignore' });
  const port = await freePort();
  const files = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-ca-cert-file', cert];
  onTestFinished((await startRedis(['--tls-port', `${port}`, ...files], REDIS_7_SERVER)).close);
  const ping = (...flags) => russet(['-p', port, '--tls', '--cert', cert, '--key', key, ...flags, 'PING']);
  expect((await ping()).stderr).toContain('self-signed certificate');
  expect((await ping('--cacert', cert)).stderr).toContain('does not match');
  expect((await ping('--cacert', cert, '--sni', 'cache.test')).stdout).toBe('PONG\n');
  expect((await ping('--insecure')).stdout).toBe('PONG\n');
});

describe('--embedded', () => {
  test('runs a command, a script or a pipe with no server', async () => {
    expect(await russet(['--embedded', 'ECHO', '-1'])).toEqual({ stdout: '-1\n', stderr: '', code: 0 });
    const script = await russet(['--embedded', '-3', '--no-raw'], {
      input: 'ZADD z 1.5 a\nZSCORE z a\nBZPOPMIN none 0.05',
    });
    expect(script.stdout).toBe('(integer) 1\n(double) 1.5\n(nil)\n');
    const piped = await russet(['--embedded', '--pipe'], { input: 'SET k v\r\n'.repeat(50_000) });
    expect(piped.stdout).toContain('errors: 0, replies: 50000');
  });

  test('--quoted-json is JSON even for a string that holds a quote', async () => {
    const { stdout } = await russet(['--embedded', '--quoted-json', 'ECHO', 'a"é']);
    expect(JSON.parse(stdout)).toBe(String.raw`a\"\xc3\xa9`);
  });

  test('skips a byte order mark in a pipe or a script', async () => {
    const piped = await russet(['--embedded', '--pipe'], { input: '\xef\xbb\xbfSELECT 3\r\nSET k v' });
    expect(piped).toMatchObject({ stdout: expect.stringContaining('errors: 0, replies: 2'), code: 0 });
    const script = join(scratchFolder(), 'script.lua');
    writeFileSync(script, '\ufeff#!lua\r\nreturn "é"\r\n');
    expect((await russet(['--embedded', '--eval', script])).stdout).toBe('\xc3\xa9\n');
  });

  test('starts from a file, and refuses a damaged one', async () => {
    const file = join(scratchFolder(), 'dump.rdb');
    const contents = Buffer.from('REDIS0004\xfe\x02\x00\x01k\x05value\xff', 'latin1');
    writeFileSync(file, contents);
    expect((await russet(['--embedded', file, '--no-raw', '-n', 2, 'GET', 'k'])).stdout).toBe('"value"\n');
    writeFileSync(file, contents.subarray(0, -3));
    expect(await russet(['--embedded', file, 'PING'])).toMatchObject({
      stderr: expect.stringContaining('cut short'),
      code: 1,
    });
  });
});

test('a refused connection is one line', async () => {
  const port = await freePort();
  expect(await russet(['-p', port, 'PING'])).toEqual({
    stdout: '',
    stderr: `Could not connect to 127.0.0.1:${port}: connection refused\n`,
    code: 1,
  });
});

test.each([
  [['-p', '70000'], 'from 1 to 65535'],
  [['--embedded', '-i', 'soon'], 'number of seconds'],
  [['-u', 'http://127.0.0.1'], 'redis://'],
  [['--embedded', '-X', 'tag', 'ECHO', 'other'], '-X needs tag'],
  [['--embedded', '--stat', '--memkeys-samples', 1], 'cannot be used with'],
  [['--embedded', '--bigkeys', 'PING'], 'takes no command'],
  [['--embedded', '--eval', 'missing.lua'], 'missing.lua: no such file or directory'],
  [['--embedded', 'missing.rdb'], 'Could not load missing.rdb: no such file or directory'],
])('%j is refused', async (args, cause) => {
  expect(await russet(args)).toEqual({ stdout: '', stderr: expect.stringContaining(cause), code: 1 });
});

test('help needs no server', async () => {
  expect(await russet(['-p', await freePort(), 'help'])).toEqual(await russet(['--help']));
});
