// The text files that a server reads and writes: redis.conf, the ACL file and the AOF's manifest.
// Their text has one character per byte.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncFolder } from '../persistence/files';
import { Replacement } from '../persistence/replacement';
import { StartupError } from '../startup-error';

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

export function splitLines(text: string): string[] {
  return text.replace(BYTE_ORDER_MARK, '').split(/\r\n?|\n/);
}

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
  const options = { temporaryPath: `${target}.${process.pid}.tmp`, newFileMode: 0o600 };
  Replacement.now(target, (file) => file.write(text), options);
  syncFolder(dirname(target));
}

/** A word as `splitArguments` would read it back. */
export function quoteWord(word: string): string {
  if (/^[!#-&(-[\]-~]+$/.test(word)) return word;
  const escaped = word.replace(
    /[^ !#-[\]-~]/g,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
  return `"${escaped}"`;
}
