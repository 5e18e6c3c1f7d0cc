import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';

const root = fileURLToPath(new URL('..', import.meta.url));
const list = (folder) => (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : []);

const pages = [
  'README.md',
  ...['packages', 'apps'].flatMap((folder) => list(folder).map((name) => `${folder}/${name}/README.md`)),
  ...list('docs').map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

/** Blocks fenced as `ts`, but not those fenced as `ts no-run`. */
function examplesOf(page) {
  const text = readFileSync(join(root, page), 'utf8');
  return [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map((match) => ({
    place: `${page}:${text.slice(0, match.index).split('\n').length}`,
    code: match[1],
  }));
}

const CHECKED_LINE = /^(\s*)((?:const|let) (\w+)\b.*?|.+?);?\s*\/\/ => (.+)$/gm;

/** Turns `value; // => literal` and `const name = value; // => literal` into assertions. */
function withAssertions(code) {
  const checked = code.replace(CHECKED_LINE, (_, indent, statement, name, literal) =>
    name
      ? `${indent}${statement}; expect(${name}).toEqual(${literal});`
      : `${indent}expect(${statement}).toEqual(${literal});`,
  );
  return `import { expect } from 'vitest'; ${checked}`;
}

// Under tests/, an example can import the client libraries that are installed there.
const scratch = mkdtempSync(join(root, 'tests/.examples-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function run(name, code) {
  const file = join(scratch, `${name.replace(/\W/g, '-')}.ts`);
  writeFileSync(file, withAssertions(code));
  await import(file);
}

test.for(pages.flatMap(examplesOf))('the example at $place runs', ({ place, code }) => run(place, code));

test('a wrong value in an example fails', async () => {
  await expect(run('expression', '1 + 1; // => 3')).rejects.toThrow('expected 2');
  await expect(run('declaration', 'const two = 1 + 1; // => 3')).rejects.toThrow('expected 2');
});
