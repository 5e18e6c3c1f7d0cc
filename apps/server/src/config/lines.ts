// The text files that a server reads and writes: redis.conf and the ACL file.
// Their text has one character per byte.
import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { splitLines } from '@russet/storage';
import { nodeDisk } from '@russet/storage/node';
import { StartupError } from '../startup-error';

/** File 0 is standard input. */
export function readLines(file: string | 0, what: string): string[] {
  let text: string;
  try {
    text = readFileSync(file, 'latin1');
  } catch (cause) {
    throw new StartupError(`Cannot read the ${what}: ${(cause as Error).message}`, { cause });
  }
  if (text.includes('\0')) throw new StartupError(`The ${what} ${file} is not UTF-8 text; save it as UTF-8`);
  return splitLines(text);
}

/** Servers may share such a file without a lock, and it may hold passwords. */
export function replaceLines(path: string, lines: string[]): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const text = Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1');
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    rmSync(temporary, { force: true });
    writeFileSync(temporary, text, { flag: 'wx', mode: 0o600, flush: true });
    if (existsSync(target)) chmodSync(temporary, statSync(target).mode);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
  nodeDisk.syncFolder(dirname(target));
}
