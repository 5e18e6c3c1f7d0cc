import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findCycles } from '../scripts/cycles/find';

function cyclesAmong(files) {
  const root = mkdtempSync(join(tmpdir(), 'russet-cycles-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, code] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), code);
  }
  return findCycles(root);
}

test('the linter finds a cycle of files', () => {
  expect(cyclesAmong({ 'a.ts': "import './b';", 'b.ts': "export * from './a';" })).toEqual([
    ['a.ts imports b.ts', 'b.ts imports a.ts'],
  ]);
});

test('the linter finds a cycle of folders in which no file loads itself', () => {
  const files = { 'x/a.ts': "import '../y';", 'x/b.ts': '', 'y/index.ts': '', 'y/c.ts': "import '../x/b';" };
  expect(cyclesAmong(files)).toEqual([['x/a.ts imports y/index.ts', 'y/c.ts imports x/b.ts']]);
});

test('types make no cycle', () => {
  expect(cyclesAmong({ 'a.ts': "import './b';", 'b.ts': "import type { A } from './a';" })).toEqual([]);
});
