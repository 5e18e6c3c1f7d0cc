import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { env, Project, root, run } from './project';

const SCENARIOS = 12;

const project = Project.withRusset({ from: 'tests/packaging/runners' });

const VITEST = ['vitest', 'run', '--reporter=json', '--maxWorkers=1'];
const JEST = ['jest', '--json', '--detectOpenHandles', '--forceExit'];

test('vitest: fake timers before and after the import, in Node, jsdom and happy-dom', async () => {
  const report = JSON.parse(await project.run('npx', ...VITEST));
  expect(report).toMatchObject({ numPassedTests: 4 * SCENARIOS, numFailedTests: 0 });
});

test('jest: fake timers before and after the import, in Node and jsdom, with no open handle', async () => {
  const report = JSON.parse(await project.run('npx', ...JEST));
  // Under jsdom, the scenario with node-redis is left out.
  expect(report).toMatchObject({ numPassedTests: 4 * SCENARIOS - 2, numFailedTests: 0 });
  // node-redis can leave one from its loading.
  expect(report.openHandles.filter(({ stack }) => !stack.includes('@redis/client'))).toEqual([]);
});

test('jest: an engine that is left open causes no warning, and lets jest end', async () => {
  const config = JSON.stringify({
    testMatch: ['<rootDir>/forgetful.case.cjs'],
    globalTeardown: './linger.cjs',
  });
  const args = ['--throw-deprecation', 'node_modules/jest/bin/jest.js', '--json', '--config', config];
  const report = JSON.parse(await run('node', args, { cwd: project.folder, timeout: 60_000 }));
  expect(report.numPassedTests).toBe(1);
});

test.for([
  ['node', 'after'],
  ['node', 'before'],
  ['sinon', 'after'],
  ['sinon', 'before'],
])('node:test: the fake timers of %s, %s the import', async ([fakes, when]) => {
  const output = await run('node', ['--test-reporter=tap', `${fakes}.case.mjs`], {
    cwd: project.folder,
    timeout: 60_000,
    env: { ...env, FAKES_FIRST: when === 'before' ? '1' : '' },
  });
  expect(output).toContain(`# pass ${SCENARIOS}\n# fail 0`);
});

test("the testing guide's example of fake timers passes", async () => {
  const guide = readFileSync(join(root, 'docs/testing.md'), 'utf8');
  const [, code] = /^\/\/ fake-timers.test.mjs\n(.*?)^```/ms.exec(guide);
  const fresh = Project.withRusset();
  expect(await fresh.run('npx', ...VITEST, fresh.write('guide.test.mjs', code))).toContain(
    '"numPassedTests":1,',
  );
});
