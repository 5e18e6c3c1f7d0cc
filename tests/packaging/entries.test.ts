import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { LUA_SIGN, Project, root } from './project';

const project = Project.withRusset();
const node = (file, code) => project.run(process.execPath, project.write(file, code));

test.for([
  { system: 'import', load: (name) => `(await import('${name}'))` },
  { system: 'require', load: (name) => `require('${name}')` },
])('under $system, all entries share one copy of the code', async ({ system, load }) => {
  const code = `(async () => {
    const [main, keyspace, bytes, internals] =
      [${['', '/keyspace', '/bytes', '/bytes/internals'].map((path) => load(`russet${path}`))}];
    const server = await main.startServer();
    const stored = await main.openEngine({ dir: 'data-${system}' });
    const refusals = [server.engine, stored, keyspace.createEngine()].map((db) => db.callAsync('GET').catch((e) => e));
    console.log([
      ...(await Promise.all(refusals)).map((error) => error instanceof keyspace.ReplyError),
      await main.startServer({ port: server.port }).catch((error) => error instanceof main.StartupError),
      main.ReplyError === keyspace.ReplyError,
      bytes.Slice === internals.Slice,
      new (${load('russet/containers')}.Context)().heap instanceof internals.Heap,
    ].join());
    await Promise.all([server.close(), stored.close()]);
  })();`;
  expect(await node(`shared-${system}.cjs`, code)).toBe(Array(7).fill(true).join());
});

test.for(['bytes', 'containers', 'rdb', 'resp', 'json', 'probabilistic', 'time-series', 'vector-set'])(
  'russet/%s loads neither the engine nor Lua',
  async (name) => {
    const loaded = await node(
      `loads-${name}.cjs`,
      `require('russet/${name}'); console.log(Object.keys(require.cache).slice(1).join('\\n'));`,
    );
    const required = loaded.split('\n').map((file) => readFileSync(file, 'utf8'));
    // Nothing is shaken out, so this is all that `import` loads.
    const page = project.write(`${name}.js`, `export * from 'russet/${name}';`);
    await project.run('npx', 'esbuild', page, '--bundle', '--tree-shaking=false', `--outfile=out/${page}`);
    for (const text of [...required, project.read(`out/${page}`)])
      expect([LUA_SIGN, 'WRONGTYPE', 'lua_pcall'].filter((sign) => text.includes(sign))).toEqual([]);
  },
);

describe('a page', () => {
  const page = project.write(
    'page.js',
    `import { createEngine, openEngine, startServer } from 'russet';
    import { ReplyError } from 'russet/keyspace';
    import useNewerTypes from './newer-types.cjs';
    useNewerTypes(createEngine);
    console.log(createEngine().call('EVAL', 'return 1 + 1', 0), typeof openEngine, typeof ReplyError);
    startServer().catch((error) => console.log(error.message));`,
  );
  const webpack = `require('webpack')({ entry: './${page}', optimization: { minimize: false } }, (error, stats) => {
    if (error || stats.hasErrors()) throw error ?? new Error(String(stats));
  });`;
  project.write('index.html', `<script type="module" src="./${page}"></script>`);

  test.for([
    { bundler: 'esbuild', command: ['npx', 'esbuild', page, '--bundle', '--outdir=esbuild'], out: 'esbuild' },
    { bundler: 'Vite', command: ['npx', 'vite', 'build', '--outDir', 'vite'], out: 'vite/assets' },
    { bundler: 'webpack', command: ['node', '-e', webpack], out: 'dist' },
  ])('is bundled by $bundler with no configuration', async ({ bundler, command, out }) => {
    await project.run(...command);
    const scripts = readdirSync(project.path(out)).filter((file) => file.endsWith('.js'));
    expect(scripts).toHaveLength(1);
    // As much of a document as Vite's preloader asks for.
    const document =
      'globalThis.document = { createElement: () => ({ relList: { supports: () => true } }) };';
    const output = await node(`${bundler}.mjs`, document + project.read(join(out, scripts[0])));
    expect(output).toMatch(/^2 function function\nstartServer\(\) .* needs Node/);
  });
});

test.for([
  ['--module', 'preserve', '--moduleResolution', 'bundler'],
  ['--module', 'commonjs', '--moduleResolution', 'node10', '--ignoreDeprecations', '6.0'],
])('the subpaths have types with %s %s %s %s', async (flags) => {
  const file = project.write(
    'typed.ts',
    `import { createEngine, type Engine } from 'russet';
    import { Listpack } from 'russet/bytes';
    import type { Slice } from 'russet/bytes/internals';
    import * as keyspace from 'russet/keyspace';
    export const engines: Engine[] = [createEngine(), keyspace.createEngine()];
    export const elements: Slice[] = [...new Listpack(['a'])];
    // @ts-expect-error
    engines[0].core;`,
  );
  await project.run('npx', 'tsc', '--noEmit', '--strict', '--skipLibCheck', ...flags, file);
});

test('no type that the main entry exports leads to Core', async () => {
  const { default: ts } = await import(join(root, 'node_modules/typescript/lib/typescript.js'));
  const reaches = (entry) => {
    const file = project.path('node_modules/russet/dist', entry);
    const program = ts.createProgram([file], { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
    const checker = program.getTypeChecker();
    const seen = new Set();
    const follow = (found) => {
      const symbol = found?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(found) : found;
      if (symbol === undefined || seen.has(symbol)) return;
      seen.add(symbol);
      for (const declaration of symbol.declarations ?? []) visit(declaration);
    };
    const visit = (part) =>
      void (ts.isIdentifier(part) ? follow(checker.getSymbolAtLocation(part)) : ts.forEachChild(part, visit));
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file))).forEach(follow);
    return [...seen].map(({ name }) => name);
  };
  expect(reaches('keyspace/host.d.ts')).toContain('Core');
  expect(reaches('index.d.ts')).toContain('Clock');
  expect(reaches('index.d.ts')).not.toContain('Core');
});

test("`import` compiles the modules' code on first use, and declares all that `require` does", async () => {
  const code = `(async () => {
    let compiled = 0;
    globalThis.Function = new Proxy(Function, { construct: (real, args) => ++compiled && new real(...args) });
    const [lazy, eager] = [await import('russet'), require('russet')].map((russet) => russet.createEngine());
    lazy.call('SET', 'k', 'v');
    const counts = [compiled];
    const declared = (db) => JSON.stringify([['COMMAND'], ['COMMAND', 'DOCS'], ['CONFIG', 'GET', '*']].map((each) => db.call(...each)));
    const isSame = declared(lazy) === declared(eager);
    require('./newer-types.cjs')((await import('russet')).createEngine);
    console.log([...counts, compiled, isSame].join());
  })();`;
  expect(await node('deferred.cjs', code)).toBe('0,1,true');
});

// One other character, even in a comment, makes V8 hold the whole source at two bytes a character.
test("the server's program is all Latin-1", () => {
  const source = readFileSync(project.path('node_modules/russet/apps/server/dist/main.js'), 'utf8');
  expect(source.match(/[\u0100-\uffff].*/g)).toBeNull();
});
