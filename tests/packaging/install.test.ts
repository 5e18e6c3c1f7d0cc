import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { examplesOf, pages, withAssertions } from '../support/doc-examples';
import { freePort } from '../support/real-redis';
import { env, LUA_SIGN, Project, root, run } from './project';

const read = (path) => readFileSync(join(root, path), 'utf8');
const manifests = ['packages', 'apps'].flatMap((folder) =>
  readdirSync(join(root, folder)).map((name) => JSON.parse(read(`${folder}/${name}/package.json`))),
);
const rootManifest = JSON.parse(read('package.json'));
const entriesOf = ({ name, exports = {} }) => Object.keys(exports).map((path) => name + path.slice(1));

const isOfAPackage = (page) => /^(packages|apps)\//.test(page);

const NODE_VERSIONS = [20, 24];
const nodes = {};
const tarballs = new Project();
const git = Project.withRusset();

async function installTarballs() {
  const pnpm = (...args) => run('pnpm', args, { cwd: root, env: process.env });
  await pnpm('build');
  await pnpm(
    ...manifests.map(({ name }) => `--filter=${name}`),
    'pack',
    '--pack-destination',
    tarballs.folder,
  );
  await tarballs.install(
    ...readdirSync(tarballs.folder).filter((name) => name.endsWith('.tgz')),
    '@types/node@20',
    `vitest@${rootManifest.devDependencies.vitest}`,
  );
}

async function findNodes() {
  for (const version of NODE_VERSIONS) {
    nodes[version] = process.version.startsWith(`v${version}.`)
      ? process.execPath
      : await tarballs.run('npx', '--yes', '-p', `node@${version}`, 'node', '-p', 'process.execPath');
    expect(await run(nodes[version], ['--version'])).toMatch(`v${version}.`);
  }
}

beforeAll(() => installTarballs().then(findNodes));

const SERVE_A_CLIENT = `
async function main() {
  const server = await startServer({ rdb: createEngine().snapshot() });
  const redis = new Redis(server.url);
  await redis.eval("redis.call('SET', 'k', redis.sha1hex('') .. 10 / 2)", 0);
  console.log(await redis.get('k'));
  await server.engine.callAsync('LPOP', 'k').catch((error) => console.log(error instanceof ReplyError));
  redis.disconnect();
  await server.close();
}
main();`;

const LOADERS = {
  mjs: (names, from) => `import ${names} from '${from}';\n`,
  cjs: (names, from) => `const ${names} = require('${from}');\n`,
};

describe.for([
  {
    from: 'tarballs',
    project: tarballs,
    packages: manifests,
    engine: '@russet/keyspace',
    server: '@russet/server',
    lua: '@russet/lua',
    docs: pages.filter(isOfAPackage),
  },
  {
    from: 'a git URL',
    project: git,
    packages: [rootManifest],
    engine: 'russet',
    server: 'russet',
    lua: 'russet',
    docs: pages.filter((page) => !isOfAPackage(page)),
  },
])('installed from $from', ({ project, packages, engine, server, lua, docs }) => {
  const entries = packages.flatMap(entriesOf);
  const header = (load) =>
    load('{ createEngine, ReplyError }', engine) +
    load('{ startServer }', server) +
    load('{ Redis }', 'ioredis');

  test.for(packages)('$name passes publint, and has its licence', async ({ name }) => {
    const { messages } = await publint({
      pkgDir: project.path('node_modules', name),
      pack: false,
      level: 'warning',
    });
    expect(messages).toEqual([]);
    expect(project.read(`node_modules/${name}/LICENSE`)).toBe(read('LICENSE'));
  });

  test.for([
    { code: 'Lua', sign: LUA_SIGN, notices: ['Lua.org, PUC-Rio', 'Emscripten', 'Rich Felker'], home: lua },
    {
      code: '@noble/hashes',
      sign: 'hash was destroyed',
      notices: ['Paul Miller'],
      home: engine,
    },
  ])('the notices of $code go wherever it does', ({ sign, notices, home }) => {
    const textOf = (file) => project.read(`node_modules/${file}`);
    const holders = readdirSync(project.path('node_modules'), { recursive: true }).filter(
      (file) => /^@?russet\/.*\.c?js$/.test(file) && textOf(file).includes(sign),
    );
    expect(holders.filter((file) => file.startsWith(`${home}/dist/`)).length).toBeGreaterThanOrEqual(2);
    expect(holders.filter((file) => !notices.every((notice) => textOf(file).includes(notice)))).toEqual([]);
  });

  test('the examples in its docs run', async () => {
    const examples = docs.flatMap(examplesOf);
    for (const { place, code } of examples)
      project.write(`docs/${place.replace(/\W/g, '-')}.mts`, withAssertions(code));
    project.write(
      'docs/all.test.mjs',
      `import { test } from 'vitest';
      for (const [file, load] of Object.entries(import.meta.glob('./*.mts'))) test(file, () => load(), 60_000);`,
    );
    const report = await project.run('npx', 'vitest', 'run', 'docs/all', '--reporter=dot');
    expect(report).toContain(`${examples.length} passed`);
  });

  test('the types serve both module systems', async () => {
    const code = `${entries.map((entry) => `import '${entry}';\n`).join('')}${header(LOADERS.mjs)}${SERVE_A_CLIENT}
      // @ts-expect-error
      createEngine().call('SET', 'k', {});`;
    const files = ['typed.mts', 'typed.cts'].map((name) => project.write(name, code));
    await project.run(
      process.execPath,
      join(root, 'node_modules/typescript/bin/tsc'),
      '--noEmit',
      '--skipDefaultLibCheck',
      '--strict',
      '--module',
      'node16',
      '--types',
      'node',
      ...files,
    );
  });

  describe.for(NODE_VERSIONS)('on Node %i', (version) => {
    test.for(entries.filter((entry) => !entry.endsWith('/register')))(
      '%s has the same exports under import and require',
      async (entry) => {
        const namesOf = (module) =>
          project.run(
            nodes[version],
            '-e',
            `(async () => console.log(Object.keys(${module}).sort().join()))()`,
          );
        const imported = await namesOf(`await import('${entry}')`);
        const required = await namesOf(`require('${entry}')`);
        expect(imported).not.toBe('');
        // `require` gives a class, which has statics of its own.
        if (entry === 'russet/ioredis')
          expect(required.split(',')).toEqual(expect.arrayContaining(imported.split(',')));
        else expect(required).toBe(imported);
      },
    );

    test.for(Object.keys(LOADERS))('the library serves a client from a .%s file', async (extension) => {
      const file = project.write(`serve.${extension}`, header(LOADERS[extension]) + SERVE_A_CLIENT);
      expect(await project.run(nodes[version], file)).toBe('da39a3ee5e6b4b0d3255bfef95601890afd807095\ntrue');
    });

    test('russet-server serves russet, whose tools read the file that it saves', async () => {
      const port = String(await freePort());
      const child = spawn(nodes[version], ['node_modules/.bin/russet-server', '--port', port], {
        cwd: project.folder,
        env,
      });
      const exited = once(child, 'exit');
      onTestFinished(() => void child.kill('SIGKILL'));
      const russet = (...args) => project.run(nodes[version], 'node_modules/.bin/russet', ...args);
      await expect
        .poll(() => russet('-p', port, 'SET', 'node', String(version)), { timeout: 30_000 })
        .toBe('OK');
      expect(await russet('-p', port, 'EVAL', "return redis.call('INCR', 'node')", '0')).toBe(
        String(version + 1),
      );
      child.kill('SIGTERM');
      expect(await exited).toEqual([0, null]);
      expect(await russet('rdb', 'json', 'dump.rdb')).toContain(`"${version + 1}"`);
    });
  });
});

test('the root package depends on what its programs and russet/ioredis leave outside their bundles', () => {
  const programs = manifests.filter(({ bin }) => bin !== undefined);
  const outside = programs
    .flatMap(({ dependencies }) => Object.entries(dependencies))
    .filter(([name]) => !name.startsWith('@russet/'));
  expect(rootManifest.dependencies).toMatchObject(Object.fromEntries(outside));
  const ownNames = Object.keys(rootManifest.dependencies).filter((name) => !new Map(outside).has(name));
  expect(ownNames).toEqual(['redis-errors']);
});

test.for([
  { file: 'vitest.test.mjs', command: ['npx', 'vitest', 'run'] },
  { file: 'jest.test.js', command: ['npx', 'jest'] },
  { file: 'node.test.mjs', command: ['node', '--test'] },
])('the set-up $file of the testing guide passes', async ({ file, command }) => {
  const [, code] = new RegExp(`^// ${file}\n(.*?)^\`\`\``, 'ms').exec(read('docs/testing.md'));
  await git.run(...command, git.write(file, code));
});
