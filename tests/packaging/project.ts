import { execFile, execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { VM_BASE64 } from '../../packages/lua/src/vm/binary.js';

/** Text that shows where the Lua VM is, and not other WebAssembly. */
export const LUA_SIGN = VM_BASE64.slice(0, 32);

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** Without what `npm run` and vitest add, so that a project sees nothing of this checkout. */
export const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(NODE_PATH|VITEST.*|npm_(package|lifecycle)_.*|npm_config_(user_agent|local_prefix))$/.test(name),
  ),
);
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');

/** Resolves with the program's output, and rejects with it too. */
export function run(program, args, options = {}) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { env, timeout: 280_000, ...options }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout.trim()),
    );
  });
}

/** A user's project, in a folder outside the checkout. */
export class Project {
  constructor(folder = mkdtempSync(join(process.env.RUSSET_PROJECTS ?? tmpdir(), 'russet-project-'))) {
    this.folder = folder;
    if (!existsSync(this.path('package.json'))) this.write('package.json', '{ "private": true }');
  }

  /**
   * A project with Russet and the tools of setup.ts installed, which is removed when the run ends. Its packages are hard
   * links, so change none in place. `from` is a folder of the checkout to start from, such as an example.
   */
  static withRusset({ from, ioredis = 6 } = {}) {
    const project = new Project();
    const filter = (path) => basename(path) !== 'node_modules';
    if (from !== undefined) cpSync(join(root, from), project.folder, { recursive: true, filter });
    cpSync(join(root, 'tests/packaging/newer-types.cjs'), project.path('newer-types.cjs'));
    execFileSync('cp', ['-al', join(process.env.RUSSET_INSTALL, 'node_modules'), project.folder]);
    if (ioredis === 5) {
      rmSync(project.path('node_modules/ioredis'), { recursive: true });
      renameSync(project.path('node_modules/ioredis-5'), project.path('node_modules/ioredis'));
    }
    return project;
  }

  path(...names) {
    return join(this.folder, ...names);
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
    return name;
  }

  run(program, ...args) {
    return run(program, args, { cwd: this.folder });
  }

  install(...packages) {
    const flags = ['--no-audit', '--no-fund', '--prefer-offline'];
    return run('npm', ['install', ...flags, ...packages], { cwd: this.folder, timeout: 600_000 });
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }
}
