import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const read = (path) => readFileSync(join(root, path), 'utf8');
const list = (folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`);
const { options } = ts.parseJsonConfigFileContent(JSON.parse(read('tsconfig.json')), ts.sys, root);

const pages = [
  'README.md',
  ...list('docs'),
  ...['packages', 'apps'].flatMap(list).map((folder) => `${folder}/README.md`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

const examples = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map((match) => [
    `${page}:${text.slice(0, match.index).split('\n').length}`,
    `${match[1]}export {};`,
  ]);
});

const probe = (line) => `import { createEngine } from 'russet'; const db = createEngine(); ${line}`;
const MISTAKES = [
  ["db.call('GTE', 'k')", `Argument of type '"GTE"' is not assignable to parameter of type 'CommandName'.`],
  ["db.call('CONFIG', 'GTE')", `Argument of type '"GTE"' is not assignable to parameter of type`],
  ['createEngine({ config: { maxmemroy: 1 } })', "Did you mean to write 'maxmemory'?"],
];
const COMPLETIONS = [
  ["db.call('‸')", 'HGETALL'],
  ["db.callAsync('bl‸', 'k')", 'blpop'],
  ["db.call('XINFO', '‸')", 'GROUPS'],
  ['createEngine({ config: { ‸ } })', 'maxmemory'],
  ["createEngine({ config: { 'maxmemory-policy': '‸' } })", 'allkeys-lru'],
];

// Under tests/, an example can import the client libraries that are installed there.
const pathOf = (name) => join(root, `tests/types/${Buffer.from(name).toString('hex')}.ts`);
const sources = new Map(
  [
    ...['calls.ts', 'write-gate.ts'].map((name) => [name, read(`tests/types/${name}`)]),
    ...examples,
    ...[...MISTAKES, ...COMPLETIONS].map(([line]) => [line, probe(line.replace('‸', ''))]),
  ].map(([name, code]) => [pathOf(name), code]),
);

const service = ts.createLanguageService({
  ...ts.sys,
  useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
  getCompilationSettings: () => options,
  getCurrentDirectory: () => root,
  getDefaultLibFileName: ts.getDefaultLibFilePath,
  getScriptFileNames: () => [...sources.keys()],
  getScriptVersion: () => '0',
  getScriptSnapshot: (path) => ts.ScriptSnapshot.fromString(sources.get(path) ?? ts.sys.readFile(path)),
});

function errorsIn(name) {
  const path = pathOf(name);
  return [...service.getSyntacticDiagnostics(path), ...service.getSemanticDiagnostics(path)].map(
    ({ file, start, messageText }) =>
      `line ${file.getLineAndCharacterOfPosition(start).line + 1}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
  );
}

test.for(['calls.ts', 'write-gate.ts'])('%s compiles, but for its expected errors', (name) => {
  expect(errorsIn(name)).toEqual([]);
});

test.for(examples)('the example at %s compiles', ([place]) => {
  expect(errorsIn(place)).toEqual([]);
});

test.for(MISTAKES)('%s has a readable error', ([line, message]) => {
  expect(errorsIn(line)).toEqual([expect.stringContaining(message)]);
});

test.for(COMPLETIONS)('an editor completes %s to %s', ([line, word]) => {
  const found = service.getCompletionsAtPosition(pathOf(line), probe(line).indexOf('‸'), {});
  expect(found?.entries.map(({ name }) => name)).toContain(word);
});
