import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { createEngine, startServer } from 'russet';
import { expect, onTestFinished, test } from 'vitest';

test.for([
  [{ dir: 'data' }, "createEngine has no option 'dir'; to keep data in a folder, use openEngine({ dir })"],
  [{ dir: undefined }, 'openEngine({ dir })'],
  [{ port: 7000 }, 'startServer({ port })'],
  [{ maxmemory: '1mb' }, 'use config: { maxmemory }'],
  [{ maxmemoryPolicy: 'allkeys-lru' }, "use config: { 'maxmemory-policy' }"],
  [{ cofnig: {} }, "did you mean 'config'?"],
  [{ extension: [] }, "did you mean 'extensions'?"],
  [{ constructor: 1 }, 'its options are config, rdb, seed'],
  [{ config: 'maxmemory 1mb' }, 'config as an object of settings, not string'],
  [{ config: { requirepass: undefined } }, "Bad setting 'requirepass': its value is undefined"],
  ['data', 'not string; to keep data in a folder, use openEngine({ dir })'],
  [Buffer.from('REDIS'), 'use createEngine({ rdb })'],
  [null, 'not null; its options are'],
])('createEngine refuses %j', ([options, message]) => {
  expect(() => createEngine(options)).toThrow(message);
});

test.for([
  [7000, 'startServer takes an object of options, not number; use startServer({ port })'],
  [{ password: 'secret' }, "startServer has no option 'password'; use config: { requirepass }"],
  [{ pasword: 'secret' }, 'use config: { requirepass }'],
  [{ appendonly: true }, 'use config: { appendonly }'],
  [{ prot: 7000 }, "did you mean 'port'?"],
  [[], 'not array'],
])('startServer refuses %j', async ([options, message]) => {
  await expect(startServer(options)).rejects.toThrow(message);
});

test('options may come from another realm', () => {
  using db = createEngine(runInNewContext('({ config: { databases: 2 } })'));
  expect(db.call('CONFIG', 'GET', 'databases')).toEqual(['databases', '2']);
});

test("closing a server's engine frees the port, and keeps the data", async () => {
  const dir = mkdtempSync(join(tmpdir(), 'russet-options-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const first = await startServer({ dir, config: { appendonly: false } });
  first.engine.call('SET', 'k', 'v');
  first.engine.close();
  await expect(once(connect(first.port, '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
  await first.close();
  await using second = await startServer({ dir, port: first.port, config: { appendonly: false } });
  expect(second.engine.call('GET', 'k')).toBe('v');
});
