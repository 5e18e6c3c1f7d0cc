import {
  close,
  closeSync,
  constants,
  fchmodSync,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  fsync,
  fsyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  write,
  writeSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Disk, DiskFile } from '../disk/disk';
import { lock } from './lock';

/** There a folder cannot be synced, and a file that is open cannot be replaced. */
const IS_WINDOWS = process.platform === 'win32';
/** How file systems say that they do not sync folders. */
const UNSUPPORTED = ['EINVAL', 'EBADF', 'ENOTSUP'];
const MAX_WRITE_BYTES = 2 ** 30;

class NodeFile implements DiskFile {
  constructor(private readonly fd: number) {}

  size(): number {
    return fstatSync(this.fd).size;
  }

  read(buffer: Uint8Array, position: number): number {
    return readSync(this.fd, buffer, 0, buffer.length, position);
  }

  write(bytes: Uint8Array, length: number, position: number): void {
    for (let done = 0; done < length; )
      done += writeSync(this.fd, bytes, done, Math.min(length - done, MAX_WRITE_BYTES), position + done);
  }

  async writeInBackground(bytes: Uint8Array, position: number): Promise<void> {
    for (let done = 0; done < bytes.length; ) {
      const length = Math.min(bytes.length - done, MAX_WRITE_BYTES);
      done += await new Promise<number>((settle, fail) =>
        write(this.fd, bytes, done, length, position + done, (error, count) =>
          error ? fail(error) : settle(count),
        ),
      );
    }
  }

  truncate(size: number): void {
    ftruncateSync(this.fd, size);
  }

  sync(): void {
    fdatasyncSync(this.fd);
  }

  syncInBackground(): Promise<void> {
    return promisify(fdatasync)(this.fd);
  }

  close(): void {
    closeSync(this.fd);
  }
}

export const nodeDisk: Disk = {
  resolve: (path) => resolve(path),
  stat(path) {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && { size: stats.size, isFolder: stats.isDirectory() };
  },
  list: (folder) => readdirSync(folder),
  makeFolder: (path) => mkdirSync(path),
  open(path, access, like) {
    if (access === 'read') return new NodeFile(openSync(path, 'r'));
    const mode = like === undefined ? undefined : statSync(like, { throwIfNoEntry: false })?.mode;
    const fd = openSync(path, constants.O_RDWR | constants.O_CREAT, mode);
    try {
      if (mode !== undefined) fchmodSync(fd, mode);
    } catch {
      // Some file systems have no permissions, and the file has no more than were asked for.
    }
    return new NodeFile(fd);
  },
  rename: (from, to) => freeingInBackground(to, () => renameSync(from, to)),
  remove: (path) => freeingInBackground(path, () => rmSync(path, { force: true })),
  syncFolder(path) {
    if (IS_WINDOWS) return;
    const fd = openSync(path, 'r');
    try {
      fsyncSync(fd);
    } catch (error) {
      unlessUnsupported(error as Error);
    } finally {
      closeSync(fd);
    }
  },
  async syncFolderInBackground(path) {
    if (IS_WINDOWS) return;
    const fd = openSync(path, 'r');
    await promisify(fsync)(fd)
      .catch(unlessUnsupported)
      .finally(() => closeSync(fd));
  },
  lock,
};

function unlessUnsupported(error: NodeJS.ErrnoException): void {
  if (!UNSUPPORTED.includes(error.code ?? '')) throw error;
}

/** A file's blocks are freed by its last close, which for a large one is too slow for the main thread. */
function freeingInBackground(path: string, unlink: () => void): void {
  const isLarge = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > 1024 * 1024;
  const fd = isLarge && !IS_WINDOWS ? openSync(path, 'r') : undefined;
  try {
    unlink();
  } finally {
    if (fd !== undefined) close(fd, () => {});
  }
}
