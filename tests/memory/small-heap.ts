import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, onTestFinished, vi } from 'vitest';
import { freePort, RawConnection } from '../support';

const HEAP_MB = 52;
export const SHORTAGE = /Node's heap of \d+ MB is too small; raise it with NODE_OPTIONS=--max-old-space-size/;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outdir = here(`../../apps/server/node_modules/.cache/small-heap-${process.pid}`);
let built: Promise<unknown> | undefined;

async function bundle(name) {
  built ??= build({
    entryPoints: { server: here('../../apps/server/src/main.ts'), russet: here('../../src/index.ts') },
    tsconfig: here('../../tsconfig.json'),
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  await built;
  return join(outdir, `${name}.mjs`);
}

export function removeBundles() {
  built = undefined;
  rmSync(outdir, { recursive: true, force: true });
}

export function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'russet-heap-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function runNode(args, heapMb, cwd?) {
  const child = spawn(process.execPath, [`--max-old-space-size=${heapMb}`, ...args], { cwd });
  let output = '';
  const gather = (text) => {
    output += text;
  };
  child.stdout.on('data', gather);
  child.stderr.on('data', gather);
  const finished = once(child, 'close').then(([code]) => ({ code, output }));
  const kill = () => child.kill('SIGKILL') && finished;
  onTestFinished(async () => void (await kill()));
  return { finished, kill, output: () => output };
}

/** Runs a function in a process with a small heap, on the package `russet`, and returns its result. */
export async function embedded(work, argument?, heapMb = HEAP_MB) {
  const source = `import * as russet from ${JSON.stringify(await bundle('russet'))};
    console.log(JSON.stringify(await (${work})(russet, ${JSON.stringify(argument)})));`;
  const { code, output } = await runNode(['--input-type=module', '-e', source], heapMb).finished;
  expect(code, output).toBe(0);
  return JSON.parse(output);
}

/** `russet-server` with a small heap. */
export async function launch({ folder = newFolder(), flags = [], heapMb = HEAP_MB } = {}) {
  const port = await freePort();
  return {
    folder,
    port,
    ...runNode([await bundle('server'), '--port', `${port}`, ...flags], heapMb, folder),
  };
}

export async function serve(options?) {
  const server = await launch(options);
  await vi.waitUntil(() => /Ready to accept|FATAL|russet-server:/.test(server.output()), { timeout: 60_000 });
  expect(server.output()).toContain('Ready to accept');
  const connection = await RawConnection.open(server.port);
  onTestFinished(() => connection.close());
  const call = (...command) => connection.call(...command);
  const info = async (name) => new RegExp(`^${name}:(.*)\r$`, 'm').exec(await call('INFO'))[1];
  /** Runs some Lua for each `i` of a range, in one script. `c` is `redis.call`. */
  const repeat = (from, to, body) =>
    call('EVAL', `local c = redis.call for i = ${from}, ${to - 1} do ${body} end`, 0);
  const saved = () =>
    expect
      .poll(async () => /(bgsave|rewrite)_(in_progress|scheduled):1/.test(await call('INFO', 'persistence')))
      .toBe(false);
  return { ...server, connection, call, info, repeat, saved };
}
