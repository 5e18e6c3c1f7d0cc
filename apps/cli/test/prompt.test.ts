import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { RawConnection, REDIS_SERVER, startRedis } from '../../../tests/support';
import { History, holdsSecret } from '../src/shell/history';
import { Manual } from '../src/shell/manual';
import { inTerminal, scratchFolder } from './program';

test.each([
  ['auth secret', true],
  ['HELLO 3 AUTH ann secret', true],
  ['CONFIG SET maxmemory 1 RequirePass secret', true],
  ['config set masterauth secret', true],
  ['ACL SETUSER ann >secret', true],
  ['MIGRATE h 1 k 0 5 AUTH2 ann secret', true],
  ['SET auth 1', false],
  ['HELLO 3', false],
  ['CONFIG GET maxmemory', false],
])('%s holds a secret: %s', (line, expected) => expect(holdsSecret(line.split(' '))).toBe(expected));

test('history is private, bounded and newest first', () => {
  const path = join(scratchFolder(), 'history');
  const history = new History(path);
  for (let i = 0; i <= 2000; i++) history.add(`GET ${i}`);
  const lines = history.load();
  expect([lines.length, lines[0]]).toEqual([1000, 'GET 2000']);
  expect(readFileSync(path, 'utf8')).toMatch(/^GET 1001\n/);
  expect(statSync(path).mode & 0o777).toBe(0o600);
});

describe.skipIf(!REDIS_SERVER)("with Redis's COMMAND DOCS", () => {
  const manual = new Manual();
  let redis = { port: 0 };
  beforeAll(async () => {
    redis = await startRedis();
    const connection = await RawConnection.open(redis.port);
    connection.send([['COMMAND', 'DOCS']]);
    manual.learn((await connection.next()).frame);
    connection.close();
  });
  afterAll(() => redis.close());

  test.each([
    ['get', 'key'],
    ['GET k', ''],
    ['GET k extra', ''],
    ['mset a', 'value [key value ...]'],
    ['zrange k 0 1', '[BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]'],
    ['zrange k 0 1 limit 5', 'count [BYSCORE|BYLEX] [REV] [WITHSCORES]'],
    ['zadd k nx 1', 'member [score member ...]'],
    ['getex k px', 'milliseconds'],
    ['client setname', 'connection-name'],
    ['nothing', ''],
  ])('the hint after "%s" is "%s"', (line, hint) => expect(manual.hint(line.split(' '))).toBe(hint));

  test.each([
    [[], 'hgeta', ['hgetall']],
    [[], 'ZUNION', ['ZUNION', 'ZUNIONSTORE']],
    [['client'], 'setn', ['setname']],
    [['set', 'k', 'v'], 'P', ['PX', 'PXAT']],
    [['set'], '', []],
    [['help'], '@hy', ['@hyperloglog']],
  ])('after %j, "%s" completes to %j', (before, partial, choices) => {
    expect(manual.completions(before, partial)).toEqual(choices);
  });

  test('help covers a command or a group', () => {
    expect(manual.help('strlen')).toMatch(/^STRLEN key\n {2}\w.*\n$/);
    expect(manual.help('@transactions').match(/^\w+/gm)).toEqual([
      'DISCARD',
      'EXEC',
      'MULTI',
      'UNWATCH',
      'WATCH',
    ]);
  });

  test.skipIf(process.platform !== 'linux')('in a terminal', async () => {
    const env = { RUSSET_HISTFILE: join(scratchFolder(), 'history'), TERM: 'xterm' };
    const { child, output, finished } = inTerminal(`-p ${redis.port}`, env);
    const type = async (keys, shown) => {
      output.stdout = '';
      child.stdin.write(keys);
      await expect.poll(() => output.stdout, { timeout: 20_000 }).toMatch(shown);
    };
    await type('', `127.0.0.1:${redis.port}> `);
    await type('sele', 'sele');
    await type('\t', 'ct ');
    await type('2\r', /OK.*\[2\]> /s);
    await type('strlen', ' key');
    await type('\x03auth default secret\r', /OK.*> /s);
    await type('subscribe news\r', '(integer) 1');
    await type('\x03', '[2]> ');
    await type('multi\r', '[2](TX)> ');
    await type('client info\r', 'QUEUED');
    await type('exec\r', / db=2 .*\[2\]> /s);
    child.stdin.write('\x04');
    expect((await finished).code).toBe(0);
    expect(readFileSync(env.RUSSET_HISTFILE, 'utf8')).toBe(
      'select 2\nsubscribe news\nmulti\nclient info\nexec\n',
    );
  });
});
