import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { connect } from '@russet/resp/client';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';
import { freePort } from '../support';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const PROGRAM = here(`../../apps/server/node_modules/.cache/program/main-${process.env.VITEST_POOL_ID}.mjs`);

buildSync({
  entryPoints: [here('../../apps/server/src/main.ts')],
  tsconfig: here('../../tsconfig.json'),
  outfile: PROGRAM,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});

/** Starts the server from its sources. `runner` is the command line up to the program's name. */
export async function launch(dir, flags = [], runner = [process.execPath]) {
  const port = await freePort();
  const own = ['--port', `${port}`, '--dir', dir, '--enable-debug-command', 'yes'];
  const file = flags[0]?.endsWith('.conf') ? flags.slice(0, 1) : [];
  const child = spawn(runner[0], [...runner.slice(1), PROGRAM, ...file, ...own, ...flags.slice(file.length)]);
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  const exited = once(child, 'close').then(([code]) => ({ code, output }));
  const ready = new Promise((resolve) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        if (output.includes('Ready to accept')) resolve(true);
      });
    }
  });
  if ((await Promise.race([ready, exited])) !== true) throw new Error(output);
  const kill = () => child.kill('SIGKILL') && exited;
  return { child, exited, kill, port, open: () => connect({ port }) };
}
