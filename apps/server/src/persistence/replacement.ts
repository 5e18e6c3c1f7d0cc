import {
  close,
  closeSync,
  fchmodSync,
  fdatasync,
  fsync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFile,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { freeingInBackground, removeFile } from './files';

const CONGESTED_BYTES = 8 * 1024 * 1024;
/** Flushing as it goes keeps a large file from holding up the AOF's own fsync at the end. */
const SYNC_EVERY_BYTES = 32 * 1024 * 1024;

/** The name is always the same, so that crashes do not pile files up. The lock keeps it to one writer. */
export function temporaryPathOf(path: string): string {
  return join(dirname(path), `temp-${basename(path)}`);
}

interface Options {
  temporaryPath?: string;
  /** A file that exists keeps its own permissions. */
  newFileMode?: number;
}

/** The next contents of a path, which no reader sees until they are whole and on the disk. */
export class Replacement {
  private readonly temporaryPath: string;
  private readonly fd: number;
  private writing: Promise<void> = Promise.resolve();
  private queuedBytes = 0;
  private unsyncedBytes = 0;
  private failure: unknown = undefined;
  private isOpen = true;
  private isCommitted = false;

  constructor(
    private readonly path: string,
    { temporaryPath = temporaryPathOf(path), newFileMode }: Options = {},
  ) {
    this.temporaryPath = temporaryPath;
    removeFile(this.temporaryPath);
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    this.fd = openSync(this.temporaryPath, 'wx', mode ?? newFileMode);
    if (mode !== undefined) fchmodSync(this.fd, mode);
  }

  /** Replaces a file before it returns. The caller then syncs the folder. */
  static now(path: string, fill: (file: Replacement) => void, options?: Options): void {
    const file = new Replacement(path, options);
    try {
      fill(file);
      fsyncSync(file.fd);
      file.commit();
    } finally {
      file.discard();
    }
  }

  get isCongested(): boolean {
    return this.queuedBytes > CONGESTED_BYTES;
  }

  write(chunk: Uint8Array): void {
    writeFileSync(this.fd, chunk);
  }

  /** Writes off the main thread. Throws if an earlier chunk has failed. */
  queue(chunk: Uint8Array): void {
    if (this.failure !== undefined) throw this.failure;
    this.queuedBytes += chunk.length;
    this.writing = this.writing.then(() => this.writeQueued(chunk));
  }

  /** Waits until all that was queued is on the disk. */
  async drain(): Promise<void> {
    this.writing = this.writing.then(() => this.attempt(() => promisify(fsync)(this.fd)));
    await this.writing;
    if (this.failure !== undefined) throw this.failure;
  }

  /** Nothing may still be queued. */
  commit(): void {
    this.isOpen = false;
    closeSync(this.fd);
    freeingInBackground(this.path, () => renameSync(this.temporaryPath, this.path));
    this.isCommitted = true;
  }

  /** Does nothing after `commit`. */
  discard(): void {
    if (this.isCommitted) return;
    // The descriptor's number must not be reused under an operation that is still running.
    if (this.isOpen) this.writing.then(() => close(this.fd, () => {}));
    this.isOpen = false;
    try {
      rmSync(this.temporaryPath, { force: true });
    } catch {
      // The fault that led here is the one to report, and the next attempt removes the file.
    }
  }

  private async writeQueued(chunk: Uint8Array): Promise<void> {
    await this.attempt(() => promisify(writeFile)(this.fd, chunk));
    this.queuedBytes -= chunk.length;
    this.unsyncedBytes += chunk.length;
    if (this.unsyncedBytes < SYNC_EVERY_BYTES) return;
    this.unsyncedBytes = 0;
    await this.attempt(() => promisify(fdatasync)(this.fd));
  }

  private async attempt(operation: () => Promise<void>): Promise<void> {
    try {
      if (this.isOpen && this.failure === undefined) await operation();
    } catch (error) {
      this.failure = error;
    }
  }
}
