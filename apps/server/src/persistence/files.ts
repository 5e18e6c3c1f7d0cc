import { close, closeSync, existsSync, fsync, fsyncSync, openSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';

/** There a folder cannot be synced, and a file that is open cannot be replaced. */
const IS_WINDOWS = process.platform === 'win32';

export function withFile<Result>(path: string, flags: string, use: (fd: number) => Result): Result {
  const fd = openSync(path, flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Makes the names in a folder durable. */
export function syncFolder(path: string): void {
  if (!IS_WINDOWS) withFile(path, 'r', fsyncSync);
}

export async function syncFolderInBackground(path: string): Promise<void> {
  if (IS_WINDOWS) return;
  const fd = openSync(path, 'r');
  await promisify(fsync)(fd).finally(() => closeSync(fd));
}

/** A file's blocks are freed by its last close, which for a large one is too slow for the main thread. */
export function freeingInBackground(path: string, unlink: () => void): void {
  const fd = !IS_WINDOWS && existsSync(path) ? openSync(path, 'r') : undefined;
  try {
    unlink();
  } finally {
    if (fd !== undefined) close(fd, () => {});
  }
}

export function removeFile(path: string): void {
  freeingInBackground(path, () => rmSync(path, { force: true }));
}
