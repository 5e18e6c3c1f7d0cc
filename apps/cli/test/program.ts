import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { FrameDecoder } from '@russet/resp';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import '../scripts/embed-page.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const outdir = here(`../node_modules/.cache/program-${process.env.VITEST_POOL_ID}`);

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: [here('../src/main.ts')],
  tsconfig: here('../../../tsconfig.json'),
  outdir,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});

/** The command line that starts `russet`, built from the sources. */
export const RUSSET = [process.execPath, join(outdir, 'main.mjs')];

/** Starts a program. Its input and output are strings of one byte per character. */
export function start(command, env = {}) {
  const child = spawn(command[0], command.slice(1).map(String), { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill());
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('latin1').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.setDefaultEncoding('latin1').on('error', () => {});
  const finished = once(child, 'close').then(([code]) => ({ ...output, code }));
  return { child, output, finished };
}

export function execute(command, { input = '', env } = {}) {
  const { child, finished } = start(command, env);
  child.stdin.end(input);
  return finished;
}

export const russet = (args, options) => execute([...RUSSET, ...args], options);

/** util-linux's `script` gives the program a pseudo-terminal. */
export function inTerminal(args, env = {}) {
  return start(['script', '-qec', `stty cols 100; exec '${RUSSET.join("' '")}' ${args}`, '/dev/null'], env);
}

/** Gives the port of a server that sends the pieces that `answer` makes of each command. Null ends the connection. */
export async function scriptedServer(answer) {
  const serve = async (socket) => {
    const decoder = new FrameDecoder();
    for await (const [chunk] of on(socket.setNoDelay(), 'data')) {
      decoder.write(chunk);
      for (let frame = decoder.read(); frame; frame = decoder.read()) {
        for (const piece of answer(frame.items.map(({ bytes }) => Buffer.from(bytes).toString('latin1')))) {
          if (piece === null) socket.end();
          else socket.write(piece);
          await sleep(2);
        }
      }
    }
  };
  const server = createServer((socket) => serve(socket).catch(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'russet-cli-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}
