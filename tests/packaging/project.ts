import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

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
  folder = mkdtempSync(join(tmpdir(), 'russet-project-'));

  constructor() {
    this.write('package.json', '{ "private": true }');
  }

  path(...names) {
    return join(this.folder, ...names);
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  write(name, text) {
    writeFileSync(this.path(name), text);
    return name;
  }

  run(program, ...args) {
    return run(program, args, { cwd: this.folder });
  }

  install(...packages) {
    return this.run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }
}
