import { appendFile } from 'node:fs/promises';
import type { Options } from 'tsup';
import { deferModules } from './scripts/defer-modules';
import { bundled, library, withLuaVm } from './scripts/tsup-presets';

// Each has a place in the `exports` of package.json.
const entries = {
  index: 'src/index.ts',
  lazy: 'src/lazy.ts',
  browser: 'src/browser.ts',
  workerd: 'src/workerd.ts',
  bytes: 'packages/bytes/src/index.ts',
  'bytes/internals': 'packages/bytes/src/internals.ts',
  containers: 'packages/containers/src/index.ts',
  'containers/internals': 'packages/containers/src/internals.ts',
  rdb: 'packages/rdb/src/index.ts',
  resp: 'packages/resp/src/index.ts',
  'resp/client': 'packages/resp/src/client/index.ts',
  lua: 'packages/lua/src/index.ts',
  keyspace: 'packages/keyspace/src/node/main.ts',
  'keyspace/portable': 'packages/keyspace/src/index.ts',
  'keyspace/workerd': 'packages/keyspace/src/workerd.ts',
  'keyspace/host': 'packages/keyspace/src/host.ts',
  storage: 'packages/storage/src/index.ts',
  'storage/node': 'packages/storage/src/node/index.ts',
  'storage/opfs': 'packages/storage/src/opfs/index.ts',
  json: 'packages/json/src/index.ts',
  probabilistic: 'packages/probabilistic/src/index.ts',
  'time-series': 'packages/time-series/src/index.ts',
  'vector-set': 'packages/vector-set/src/index.ts',
  modules: 'src/modules.ts',
  upstash: 'packages/upstash/src/index.ts',
  ioredis: 'src/ioredis/index.ts',
  'ioredis/register': 'src/ioredis/register.ts',
};

const options = withLuaVm(library(entries));

export default {
  ...options,
  ...bundled,
  esbuildPlugins: [...(options.esbuildPlugins ?? []), deferModules],
  // It takes a tenth off `import`. Lines stay short, since Node prints the one that threw.
  esbuildOptions(esbuild, { format }) {
    if (format === 'esm')
      Object.assign(esbuild, { minifyWhitespace: true, minifyIdentifiers: true, lineLimit: 500 });
  },
  // As with ioredis itself, `require` gives the class.
  onSuccess: () => appendFile('dist/ioredis.cjs', 'module.exports = exports.default;\n'),
} satisfies Options;
