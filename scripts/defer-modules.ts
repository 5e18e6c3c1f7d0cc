// Parsing Redis 8's modules would be a fifth of the time that `import 'russet'` takes. So that entry has their declarations,
// and their code as text, which the first use compiles. A file of its own would not do: a command cannot wait for `import()`,
// and bundlers and test runners each mistake `require` in an ES module.

import { build, type Plugin } from 'esbuild';

const ENTRY = `import { json, probabilistic, timeSeries, vectorSet } from './modules';
  export default [json, probabilistic, timeSeries, vectorSet];`;
/** What the modules share with the engine. */
const SHARED = /^@russet\/(bytes|containers|rdb|resp|keyspace)/;
const IMPORT = /import\s*\{([^}]*)\}\s*from\s*"[^"]*";/g;

const leaveShared: Plugin = {
  name: 'leave-shared',
  setup: ({ onResolve }) => onResolve({ filter: SHARED }, () => ({ external: true })),
};

async function bundle(...plugins: Plugin[]): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: ENTRY, resolveDir: 'src' },
    bundle: true,
    format: 'esm',
    target: 'node20',
    minify: true,
    tsconfig: 'tsconfig.json',
    write: false,
    plugins,
  });
  return outputFiles[0].text;
}

function gapsIn(value: unknown, path: string[] = []): string[][] {
  if (typeof value === 'function') return [path];
  return Object.entries(value instanceof Object ? value : {}).flatMap(([key, part]) =>
    gapsIn(part, [...path, key]),
  );
}

/** The module that src/deferred-modules.d.ts declares. */
async function makeModule(): Promise<string> {
  const whole = await import(`data:text/javascript,${encodeURIComponent(await bundle())}`);
  const code = await bundle(leaveShared);
  const imports = [...code.matchAll(IMPORT)];
  const names = imports.flatMap(([, list]) => list.match(/[\w$]+(?=\s*(,|$))/g) ?? []);
  const body = code.replace(IMPORT, '').replace(/export\{([\w$]+) as default\};\s*$/, 'return $1;');
  const source = `'use strict';${body}\n//# sourceURL=russet/modules`;
  const parsed = (value: unknown) => `JSON.parse(${JSON.stringify(JSON.stringify(value))})`;
  return `${imports.map(([statement]) => statement).join('')}
    export const outlines = ${parsed(whole.default)};
    export const gaps = ${parsed(gapsIn(whole.default))};
    export const load = () => new Function('${names}', ${JSON.stringify(source)})(${names});`;
}

export const deferModules: Plugin = {
  name: 'defer-modules',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^#deferred-modules$/ }, ({ path }) => ({ path, namespace: 'deferred' }));
    onLoad({ filter: /./, namespace: 'deferred' }, async () => ({
      contents: await makeModule(),
      resolveDir: 'src',
    }));
  },
};
