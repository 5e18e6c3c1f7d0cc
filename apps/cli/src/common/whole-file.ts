import { randomBytes } from 'node:crypto';
import {
  closeSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { constants } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Sink } from '@russet/rdb';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * The file appears complete or not at all, even if the process is told to stop. Nobody may read it
 * whom `mode`, or the file that it replaces, would keep out.
 */
export async function writeWhole(
  name: string,
  mode: number,
  write: (sink: Sink) => Promise<void>,
): Promise<void> {
  const existing = statSync(name, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new Error(`${name} is not a regular file`);
  const path = existing ? realpathSync(name) : join(realpathSync(dirname(name)), basename(name));
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  const discard = () => rmSync(draft, { force: true });
  const stop = (signal: NodeJS.Signals) => {
    discard();
    process.exit(128 + constants.signals[signal]);
  };
  for (const signal of STOP_SIGNALS) process.once(signal, stop);
  const file = openSync(draft, 'wx', (mode & (existing?.mode ?? 0o666) & 0o666) | 0o600);
  try {
    await write((chunk) => writeFileSync(file, chunk));
    fsyncSync(file);
    renameSync(draft, path);
  } finally {
    closeSync(file);
    discard();
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}
