import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { freePort } from '../../../tests/support';
import { dial, folderWith, serve } from './wire';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outfile = here('../node_modules/.cache/program/main.mjs');

beforeAll(() =>
  build({
    entryPoints: [here('../src/main.ts')],
    tsconfig: here('../../../tsconfig.json'),
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  }),
);

function start(flags, cwd = folderWith()) {
  const child = spawn(process.execPath, [outfile, ...flags.split(' ')], { cwd });
  onTestFinished(() => child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      output[name] += text;
    });
  }
  const ready = () => vi.waitUntil(() => output.stdout.includes('Ready to accept'), { timeout: 60_000 });
  return { child, ready, finished: once(child, 'close').then(([code]) => ({ ...output, code })) };
}

test('--help lists the settings', async () => {
  expect(await start('--help').finished).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/--maxmemory \(0\).*--appendonly\n/s),
  });
});

test('a taken port, a bad setting and a missing file each give one line', async () => {
  const { port } = await serve();
  for (const [flags, cause] of [
    [`--port ${port}`, `Cannot listen on 127.0.0.1:${port}: it is already in use`],
    ['--port x', "The command line: bad setting 'port': argument couldn't be parsed into an integer"],
    ['none.conf', 'Cannot read the config file: ENOENT.*'],
  ]) {
    expect(await start(flags).finished).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(`^russet-server: ${cause}\n$`),
    });
  }
});

test('an AOF that is on by default stays on through CONFIG REWRITE', async () => {
  const port = await freePort();
  const folder = folderWith({ 'redis.conf': `port ${port}` });
  await start('redis.conf', folder).ready();
  const { say } = await dial({ port });
  for (const line of ['CONFIG SET save ""', 'CONFIG REWRITE']) expect(await say(line)).toBe('+OK\r\n');
  expect(readFileSync(join(folder, 'redis.conf'), 'utf8')).toMatch(/^appendonly yes$/m);
});

test.each(['SIGINT', 'SIGTERM'])(
  '%s ends it cleanly, and its log is JSON lines without secrets',
  async (signal) => {
    const port = await freePort();
    const conf = `port ${port}\nrequirepass hunter2\nloglevel debug\npidfile pid\nunixsocket sock\nsupervised no\nio-threads 4`;
    const folder = folderWith({ 'redis.conf': conf });
    const { child, ready, finished } = start('redis.conf', folder);
    await ready();
    const { say } = await dial({ port });
    expect([await say('AUTH hunter2x'), await say('AUTH hunter2')]).toEqual([
      expect.stringMatching(/^-WRONGPASS/),
      '+OK\r\n',
    ]);
    expect(readFileSync(join(folder, 'pid'), 'utf8')).toBe(`${child.pid}\n`);
    child.kill(signal);
    const { code, stdout, stderr } = await finished;
    expect([code, stderr, existsSync(join(folder, 'pid')), existsSync(join(folder, 'sock'))]).toEqual([
      0,
      '',
      false,
      false,
    ]);
    const messages = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).msg);
    expect(messages).toContain('These settings do not apply to Russet: supervised, io-threads');
    expect(stdout).not.toContain('hunter2');
  },
);
