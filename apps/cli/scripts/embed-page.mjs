// Writes src/explore/bundle.js: the explorer's script and style as text, so that the program has no file to find.

import { renameSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { keepNotices } from '../../../scripts/notices.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

async function bundled(file, define) {
  const { outputFiles } = await build({
    entryPoints: [here(`../src/explore/${file}`)],
    tsconfig: here('../../../tsconfig.json'),
    plugins: [keepNotices],
    define,
    bundle: true,
    minify: true,
    write: false,
  });
  return JSON.stringify(outputFiles[0].text);
}

const WORKER_SCRIPT = await bundled('dump/worker.ts');
const source = `export const SCRIPT = ${await bundled('page/main.ts', { WORKER_SCRIPT })};
export const STYLE = ${await bundled('page/styles/index.css')};
`;

// Renamed into place, as another build may be reading it.
const target = here('../src/explore/bundle.js');
writeFileSync(`${target}.${process.pid}`, source);
renameSync(`${target}.${process.pid}`, target);
