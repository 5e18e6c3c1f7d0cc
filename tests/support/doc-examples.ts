import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const list = (folder) => (existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : []);

export const pages = [
  'README.md',
  ...['packages', 'apps'].flatMap((folder) => list(folder).map((name) => `${folder}/${name}/README.md`)),
  ...list('docs').map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md') && existsSync(join(root, page)));

/** Blocks fenced as `ts`, but not those fenced as `ts no-run`. */
export function examplesOf(page) {
  const text = readFileSync(join(root, page), 'utf8');
  return [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map((match) => ({
    place: `${page}:${text.slice(0, match.index).split('\n').length}`,
    code: match[1],
  }));
}

const CHECKED_LINE = /^(\s*)((?:const|let) (\w+)\b.*?|.+?);?\s*\/\/ => (.+)$/gm;

/** Turns `value; // => literal` and `const name = value; // => literal` into assertions. */
export function withAssertions(code) {
  const checked = code.replace(CHECKED_LINE, (_, indent, statement, name, literal) =>
    name
      ? `${indent}${statement}; expect(${name}).toEqual(${literal});`
      : `${indent}expect(${statement}).toEqual(${literal});`,
  );
  return `import { expect } from 'vitest'; ${checked}`;
}
