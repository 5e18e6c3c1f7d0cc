import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const importing = (name) => `export { x } from '${name}';`;

const SAMPLES = [
  ['packages/bytes/src', importing('@russet/containers'), 'noRestrictedImports'],
  ['packages/containers/src', importing('@russet/rdb'), 'noRestrictedImports'],
  ['packages/containers/src', importing('../../keyspace/src/host'), 'noRestrictedImports'],
  ['packages/rdb/src', "export type { Core } from '@russet/keyspace/host';", 'noRestrictedImports'],
  ['packages/resp/src/client', importing('@russet/lua'), 'noRestrictedImports'],
  ['packages/lua/src', "await import('@russet/resp');", 'noRestrictedImports'],
  ['packages/keyspace/src', importing('@russet/server'), 'noRestrictedImports'],
  ['packages/keyspace/src', importing('@russet/resp/client'), 'noRestrictedImports'],
  ['packages/keyspace/src', importing('@russet/storage'), 'noRestrictedImports'],
  ['packages/storage/src', importing('@russet/server'), 'noRestrictedImports'],
  ['packages/storage/src', importing('./node/disk'), 'noRestrictedImports'],
  ['packages/storage/src', "import 'node:fs';", 'noNodejsModules'],
  ['packages/storage/src', 'setImmediate(() => {});', 'noRestrictedGlobals'],
  ['packages/storage/src', importing('@russet/keyspace/host'), undefined],
  ['packages/storage/src/node', "import 'node:fs';", undefined],
  ['packages/storage/src/node', importing('@russet/keyspace/node'), undefined],
  ['packages/storage/src', importing('@russet/keyspace/node'), 'noRestrictedImports'],
  ['packages/keyspace/src', importing('./node/heap'), 'noRestrictedImports'],
  ['packages/upstash/src', importing('@russet/storage/node'), 'noRestrictedImports'],
  ['packages/json/src', importing('@russet/keyspace/host'), 'noRestrictedImports'],
  ['packages/vector-set/src', importing('@russet/json'), 'noRestrictedImports'],
  ['packages/keyspace/src', importing('@russet/json/extension'), 'noRestrictedImports'],
  ['apps/cli/src', importing('@russet/server'), 'noRestrictedImports'],
  ['packages/keyspace/src', "import 'node:fs';", 'noNodejsModules'],
  ['packages/resp/src', 'Buffer.alloc(1);', 'noRestrictedGlobals'],
  ['packages/bytes/src', 'process.exit();', 'noRestrictedGlobals'],
  ['packages/rdb/src', importing('@russet/containers'), undefined],
  ['packages/resp/src/client', "import 'node:net';", undefined],
  ['apps/server/src', importing('@russet/keyspace/host'), undefined],
];

test('the linter refuses imports against the layering, and Node in the browser packages', () => {
  const folder = mkdtempSync(join(tmpdir(), 'russet-layering-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync(join(root, 'biome.json'), join(folder, 'biome.json'));
  for (const [i, [place, code]] of SAMPLES.entries()) {
    const file = join(folder, place, `sample-${i}.ts`);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, code);
  }
  const { status, stdout } = spawnSync(
    join(root, 'node_modules/.bin/biome'),
    ['lint', '--vcs-enabled=false', '--reporter=github'],
    { cwd: folder, encoding: 'utf8' },
  );
  const ruleBrokenBy = (i) =>
    new RegExp(`::error title=lint/\\w+/(\\w+),.*sample-${i}\\.ts`).exec(stdout)?.[1];
  expect(SAMPLES.map(([place, code], i) => [place, code, ruleBrokenBy(i)])).toEqual(SAMPLES);
  expect(status).toBe(1);
});
