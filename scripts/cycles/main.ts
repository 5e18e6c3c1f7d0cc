// Part of `npm run lint`. Biome sees cycles between files, but not between folders.
import { readdirSync } from 'node:fs';
import { findCycles } from './find';

const roots = ['packages', 'apps'].flatMap((folder) =>
  readdirSync(folder).map((name) => `${folder}/${name}/src`),
);

for (const root of ['src', ...roots]) {
  for (const cycle of findCycles(root)) {
    console.error([`An import cycle in ${root}:`, ...cycle].join('\n  '));
    process.exitCode = 1;
  }
}
