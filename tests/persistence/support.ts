import fs, { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { encodeCommand } from '@russet/resp';
import { startServer } from '@russet/server';
import { expect, onTestFinished, vi } from 'vitest';
import { RawConnection } from '../support';

export const FIRST_INCREMENT = 'appendonlydir/appendonly.aof.1.incr.aof';
export const MANIFEST = 'appendonlydir/appendonly.aof.manifest';

export function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'russet-files-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The files as a SIGKILL at this moment would leave them, but for the locks' sockets. */
export function crashCopy(dir) {
  const copy = newFolder();
  cpSync(dir, copy, { recursive: true, preserveTimestamps: true, filter: (path) => !isLock(path) });
  return copy;
}

export const isLock = (path) => path.includes('.russet-lock-');

export const namesIn = (dir) => readdirSync(dir).filter((name) => !isLock(name));

export function contentsOf(dir) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Object.fromEntries(
    files.map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'latin1')]),
  );
}

export async function serve(dir, config = {}, options = {}) {
  const log: string[] = [];
  const server = await startServer({
    dir,
    config: { 'enable-debug-command': 'yes', ...config },
    log: (_, message) => log.push(message),
    ...options,
  });
  onTestFinished(() => server.close().catch(() => {}));
  const call = (line) => server.engine.call(...line.split(' '));
  const info = (field) => new RegExp(`^${field}:(.*)\r`, 'm').exec(call('INFO persistence'))?.[1];
  const until = (field, value) =>
    vi.waitFor(() => expect(info(field)).toBe(value), { timeout: 60_000, interval: 5 });
  const idle = async () => {
    for (const field of ['rdb_bgsave_in_progress', 'aof_rewrite_scheduled', 'aof_rewrite_in_progress'])
      await until(field, '0');
  };
  return { server, dir, log, call, info, until, idle };
}

export async function connectTo({ port }) {
  const connection = await RawConnection.open(port);
  onTestFinished(() => connection.close());
  return connection;
}

export const resp = (...lines) =>
  lines.map((line) => Buffer.from(encodeCommand(line.split(' '))).toString('latin1')).join('');

/** Wraps a function of `node:fs` for the whole process, until the returned function is called or the test ends. */
export function intercept(name, wrapper) {
  const original = fs[name];
  const install = (replacement) => {
    fs[name] = replacement;
    syncBuiltinESMExports();
  };
  install((...args) => wrapper(original, ...args));
  onTestFinished(() => install(original));
  return () => install(original);
}

export const diskError = (code) => Object.assign(new Error(`${code}: injected`), { code });
