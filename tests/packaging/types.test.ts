import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, root } from './project';

const calls = readFileSync(join(root, 'tests/types/calls.ts'), 'utf8');

/** Apart, since each kind of module has its own declarations. */
function compile(name, code) {
  const project = Project.withRusset();
  const compilerOptions = {
    strict: true,
    module: 'nodenext',
    target: 'es2022',
    types: ['node'],
    declaration: true,
    emitDeclarationOnly: true,
  };
  project.write('tsconfig.json', JSON.stringify({ compilerOptions, files: [project.write(name, code)] }));
  return project.run('npx', 'tsc');
}

test.for(['calls.mts', 'calls.cts'])('%s compiles strictly, but for its expected errors', async (name) => {
  expect(await compile(name, calls)).toBe('');
});

test('an unknown command is an error that names it', async () => {
  const code = "import { createEngine } from 'russet'; createEngine().call('GTE', 'k');";
  await expect(compile('typo.mts', code)).rejects.toThrow(
    `'"GTE"' is not assignable to parameter of type 'CommandName'`,
  );
});
