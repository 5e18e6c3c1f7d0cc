import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { closing } from './support';

const { CHROMIUM } = process.env;
const root = fileURLToPath(new URL('../..', import.meta.url));

function bundle(contents, options) {
  const sources = { stdin: { contents, resolveDir: root }, tsconfig: join(root, 'tsconfig.json') };
  return build({ ...sources, bundle: true, ...options });
}

test.skipIf(!CHROMIUM)('the engine runs in a browser, Lua included', async () => {
  const { outputFiles } = await bundle("export * from '@russet/keyspace'", {
    platform: 'browser',
    globalName: 'russet',
    write: false,
  });
  const browser = closing(await chromium.launch({ executablePath: CHROMIUM }));
  const page = await browser.newPage();
  await page.addScriptTag({ content: outputFiles[0].text });
  const results = await page.evaluate(async () => {
    const db = russet.createEngine();
    const message = new Promise((resolve) => db.subscribe('news', resolve));
    const job = db.callAsync('BLPOP', 'jobs', 0);
    db.call('ZADD', 'board', 10, 'ann', 4, 'bö');
    db.call('SET', 'session', 1, 'EX', 60);
    db.call(
      'EVAL',
      "redis.call('RPUSH', 'jobs', 10 / 2); redis.call('PUBLISH', 'news', cjson.encode({ _VERSION }))",
      0,
    );
    db.clock.advance(61_000);
    const copy = russet.createEngine({ rdb: db.snapshot() });
    return [
      await message,
      await job,
      await db.callAsync('BLPOP', 'jobs', 0.01),
      copy.call('KEYS', '*'),
      copy.call('ZRANGE', 'board', 0, -1),
    ];
  });
  expect(results).toEqual(['["Lua 5.1"]', ['jobs', '5'], null, ['board'], ['bö', 'ann']]);
});

const BUSY_PROGRAM = `
import { once } from 'node:events';
import { connect } from 'node:net';
import { createEngine, startServer } from 'russet';

createEngine().call('SET', 'never closed', 1, 'EX', 1000);
for (const dir of [undefined, '.']) {
  await using server = await startServer({ dir, config: { timeout: 1000 } });
  server.faults.delay('GET', 1_000_000);
  for (const command of ['BLPOP jobs 1000', 'GET k', 'SUBSCRIBE news', 'SET k v EX 1000']) {
    const socket = connect(server.port, '127.0.0.1').on('error', () => {});
    socket.write('PING\\r\\n' + command + '\\r\\n');
    await once(socket, 'data');
  }
  server.engine.call('EVAL', 'return 1', 0);
  server.engine.call('CLIENT', 'PAUSE', 1_000_000, 'WRITE');
  server.engine.callAsync('DEL', 'k').catch((error) => console.log(error.message));
}`;

test('a process ends by itself once its servers are disposed of', async () => {
  const cwd = mkdtempSync(join(tmpdir(), 'russet-exit-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const outfile = join(cwd, 'program.mjs');
  await bundle(BUSY_PROGRAM, {
    platform: 'node',
    format: 'esm',
    target: 'node20',
    outfile,
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile], { cwd, timeout: 60_000 });
  expect(stdout).toBe('The connection is closed\n'.repeat(2));
});
