import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { examplesOf, pages, withAssertions } from './support/doc-examples';

const root = fileURLToPath(new URL('..', import.meta.url));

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
