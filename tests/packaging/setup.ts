// Installs the last commit (not the working tree) from its git URL, once for all test files, beside the packages in
// TOOLS. A test file gets a project of its own on that install from `Project.withRusset()`.
//
// While you work on one file, name a folder in KEPT_INSTALL:
//
//   KEPT_INSTALL=/tmp/russet-install npm run test:packaging -- runtimes
//
// The tools are installed there once, and each run builds the working tree into it in a few seconds. That leaves out the
// type declarations, which are slow to build, unless KEPT_TYPES is set too.

import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import testsManifest from '../package.json' with { type: 'json' };
import { Project, root, run } from './project';

const ranges = { ...manifest.devDependencies, ...testsManifest.devDependencies };

const TOOLS = [
  ...['@types/node', '@upstash/redis', 'bullmq', 'esbuild', 'ioredis', 'redis', 'typescript', 'vitest'].map(
    (name) => `${name}@${ranges[name]}`,
  ),
  'ioredis-5@npm:ioredis@5',
  '@sinonjs/fake-timers@15',
  'happy-dom@20',
  'jest@30',
  'jest-environment-jsdom@30',
  'jsdom@26',
  'vite@8',
  'webpack@5',
];

async function installLastCommit() {
  const project = new Project();
  const commit = await run('git', ['rev-parse', 'HEAD'], { cwd: root });
  await project.install(`git+${pathToFileURL(join(root, '.git'))}#${commit}`, ...TOOLS);
  return project;
}

async function refreshKept(folder) {
  const project = new Project(folder);
  const wanted = [...TOOLS, ...Object.entries(manifest.dependencies).map((pair) => pair.join('@'))];
  if (!existsSync(project.path('installed')) || project.read('installed') !== wanted.join()) {
    await project.install(...wanted);
    project.write('installed', wanted.join());
  }
  const build = process.env.KEPT_TYPES ? [] : ['--', '--no-dts'];
  await run('npm', ['run', 'prepack', ...build], { cwd: root });
  rmSync(project.path('node_modules/russet'), { recursive: true, force: true });
  for (const part of ['package.json', 'LICENSE', 'dist', ...Object.values(manifest.bin).map(dirname)])
    cpSync(join(root, part), project.path('node_modules/russet', part), { recursive: true });
  mkdirSync(project.path('node_modules/.bin'), { recursive: true });
  for (const [name, file] of Object.entries(manifest.bin)) {
    rmSync(project.path('node_modules/.bin', name), { force: true });
    symlinkSync(join('../russet', file), project.path('node_modules/.bin', name));
  }
  return project;
}

export default async function setup() {
  const kept = process.env.KEPT_INSTALL;
  const install = await (kept ? refreshKept(resolve(kept)) : installLastCommit());
  // Beside the install, as hard links cannot cross file systems.
  const projects = `${install.folder}-projects-${process.pid}`;
  mkdirSync(projects);
  Object.assign(process.env, { RUSSET_INSTALL: install.folder, RUSSET_PROJECTS: projects });
  return () => {
    rmSync(projects, { recursive: true });
    if (!kept) install.remove();
  };
}
