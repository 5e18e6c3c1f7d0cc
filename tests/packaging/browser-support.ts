import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { env } from './project';

export const { CHROMIUM } = process.env;

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map(
  (name) => `--disable-${name}`,
);

/** With a profile, so that OPFS is on the disk, as for a user. */
export function launch(project, profile = mkdtempSync(project.folder.concat('-profile-'))) {
  return chromium.launchPersistentContext(profile, { executablePath: CHROMIUM, args: QUIET });
}

/** Runs one of Vite's servers on a free port. */
export function serve(project, command) {
  const args = ['node_modules/vite/bin/vite.js', command, '--host', '127.0.0.1', '--port', '0'];
  const child = spawn('node', args, { cwd: project.folder, env: { ...env, NO_COLOR: '1' } });
  let output = '';
  return new Promise((resolve, reject) => {
    child.on('close', () => reject(new Error(output)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(output)?.[0];
        if (url !== undefined) resolve({ url, stop: () => child.kill() });
      });
    }
  });
}

/** Adds lab.html, where `run.page(code)` and `run.worker(code)` evaluate code beside `openEngine`. */
export function addLab(project) {
  project.write('lab.html', '<link rel="icon" href="data:,"><script type="module" src="lab.js"></script>');
  project.write(
    'evaluate.js',
    `import { openEngine } from 'russet';
    globalThis.openEngine = openEngine;
    export async function evaluate(code) {
      try {
        return await (async () => {}).constructor(code)();
      } catch (error) {
        return 'threw ' + error.message;
      }
    }`,
  );
  project.write(
    'lab-worker.js',
    `import { evaluate } from './evaluate.js';
    onmessage = async ({ data }) => postMessage(await evaluate(data));`,
  );
  project.write(
    'lab.js',
    `import { evaluate } from './evaluate.js';
    let worker;
    globalThis.run = {
      page: evaluate,
      worker: (code) => new Promise((resolve) => {
        worker ??= new Worker(new URL('./lab-worker.js', import.meta.url), { type: 'module' });
        worker.onmessage = ({ data }) => resolve(data);
        worker.postMessage(code);
      }),
      kill() {
        worker.terminate();
        worker = undefined;
      },
    };`,
  );
}
