import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { configure } from './configure';
import { dial, folderWith, serve } from './wire';

const configured = (text, ...flags) => configure(folderWith({ 'redis.conf': text }), ...flags);

test('clients, transactions and scripts know a command only by its new name', async () => {
  const { say } = await dial(await serve({ 'rename-command': 'GET Fetch CONFIG tune FLUSHALL ""' }));
  for (const [line, reply] of [
    ['SET k v', /^\+OK/],
    ['GET k', /^-ERR unknown command 'GET'/],
    ['FLUSHALL', /^-ERR unknown command 'FLUSHALL'/],
    ['"" k', /^-ERR unknown command ''/],
    ['FETCH k', /^\$1\r\nv/],
    ['fetch', /^-ERR wrong number of arguments for 'get' command/],
    ['CONFIG GET hz', /^-ERR unknown command 'CONFIG'/],
    ['tune GET hz', /^\*2/],
    [`EVAL "return redis.call('fetch', 'k')" 0`, /^\$1\r\nv/],
    [`EVAL "return redis.call('get', 'k')" 0`, /^-ERR Unknown Redis command/],
    [`EVAL "return redis.call('flushall')" 0`, /^-ERR Unknown Redis command/],
    ['MULTI', /^\+OK/],
    ['FLUSHALL', /^-ERR unknown command/],
    ['EXEC', /^-EXECABORT/],
  ])
    expect(await say(line), line).toMatch(reply);
});

test('COMMAND follows the renames, and neither it nor CONFIG GET tells a new name', () => {
  const { call } = configured('rename-command GET hunter2\nrename-command KEYS ""');
  expect(call('COMMAND COUNT')).toBe(configured('').call('COMMAND COUNT') - 1);
  expect(call('COMMAND INFO get keys hunter2').map((info) => info?.[0])).toEqual([
    undefined,
    undefined,
    'get',
  ]);
  expect(call('COMMAND GETKEYS hunter2 k')).toEqual(['k']);
  expect(call('COMMAND LIST')).not.toContain('keys');
  const told = ['COMMAND', 'COMMAND DOCS', 'COMMAND LIST', 'CONFIG GET * rename-command', 'INFO all'].map(
    call,
  );
  expect(String(told)).not.toContain('hunter2');
});

test('ACL rules go by the real name', () => {
  const { call } = configured('rename-command GET fetch\nuser ann on nopass ~* +@all -get');
  expect(call('ACL DRYRUN ann fetch k')).toContain("no permissions to run the 'get' command");
});

test('renames follow one another, and may name a command that only Redis has', () => {
  const lines = ['DEL ""', 'UNLINK del', 'PING a', 'a b', 'HOTKEYS ""'];
  const { call } = configured(lines.map((line) => `rename-command ${line}`).join('\n'));
  expect(['DEL k', 'b'].map(call)).toEqual([0, 'PONG']);
  expect(call('INFO commandstats')).toContain('cmdstat_unlink:calls=1');
  for (const line of ['UNLINK k', 'a']) expect(() => call(line)).toThrow('unknown command');
});

test.each(['', '""', "''"])('--rename-command KEYS %j leaves it no name', (name) => {
  const { engine } = configured('', '--rename-command', 'KEYS', name);
  for (const each of ['KEYS', name]) expect(() => engine.call(each, '*')).toThrow('unknown command');
});

test('the AOF and replicas get every change, whatever their own renames', async () => {
  const dir = folderWith();
  const renames = 'SET put LPOP "" BLPOP take XTRIM cut FUNCTION lib DEL "" SELECT "" PEXPIREAT "" GET set';
  const common = { 'enable-debug-command': 'yes', save: '' };
  const primary = await serve({ ...common, 'rename-command': renames, appendonly: true }, { dir });
  const following = { ...common, replicaof: `127.0.0.1 ${primary.port}` };
  const replicas = [await serve(following), await serve({ ...following, 'rename-command': renames })];
  const areUp = () => replicas.every(({ engine }) => /link_status:up/.test(engine.call('INFO')));
  await vi.waitUntil(areUp, 20_000);
  const [{ say }, waiter] = [await dial(primary), await dial(primary)];
  const taken = waiter.say('take list 0');
  await vi.waitUntil(() => /blocked_clients:1/.test(primary.engine.call('INFO')), 20_000);
  const lines = `put a 1; put b 2 EX 1000; put c 3; EXPIRE c 1000; put d 4; EXPIRE d -1; RPUSH list x y
    EVAL "redis.call('put', 'e', 5)" 0; MULTI; put f 6; EXEC; XADD s 1 a 1; XADD s 2 a 1; cut s MAXLEN ~ 0
    lib LOAD "#!lua name=one\\nredis.register_function('f', function() end)"`;
  for (const line of lines.split(/[;\n] */)) expect(await say(line), line).not.toMatch(/^-/);
  expect(await taken).toContain('\r\nx\r\n');
  const digest = primary.engine.call('DEBUG', 'DIGEST');
  expect([await say('WAIT 2 20000'), await say('DBSIZE')]).toEqual([':2\r\n', ':7\r\n']);
  for (const { engine } of replicas) expect(engine.call('DEBUG', 'DIGEST')).toBe(digest);
  expect(replicas[0].engine.call('FUNCTION', 'LIST')).toHaveLength(1);
  await primary.close();
  const folder = join(dir, 'appendonlydir');
  expect(
    readdirSync(folder)
      .map((name) => readFileSync(join(folder, name)))
      .join(),
  ).not.toMatch(/\nput\r/);
  for (const config of [{}, { 'rename-command': renames }]) {
    const reopened = await serve({ ...common, ...config, appendonly: true }, { dir });
    expect(reopened.engine.call('DEBUG', 'DIGEST')).toBe(digest);
    await reopened.close();
  }
});

test('an AOF may hold the new names, as Redis writes them', async () => {
  const dir = folderWith({ 'appendonly.aof': '*3\r\n$3\r\nput\r\n$1\r\nk\r\n$1\r\nv\r\n' });
  const { engine } = await serve({ 'rename-command': 'SET put', appendonly: true }, { dir });
  expect(engine.call('GET', 'k')).toBe('v');
});
