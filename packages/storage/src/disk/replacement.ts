import { Slice } from '@russet/bytes';
import { randomHex } from '@russet/keyspace/host';
import type { Files } from './files';
import type { OpenFile } from './open-file';
import { folderOf, join, nameOf } from './paths';
import type { Steps, Syncable } from './steps';

const CONGESTED_BYTES = 8 * 1024 * 1024;
/** Flushing as it goes keeps a large file from holding up the AOF's own fsync at the end. */
const SYNC_EVERY_BYTES = 32 * 1024 * 1024;
const TEMPORARY = /^temp-(?:[\da-f]{8}-)?(.*)/s;

/** Removes the replacements that a crash has left in a folder, for names whose lock is held. */
export function discardTemporaries(files: Files, folder: string, isOwn: (name: string) => boolean): void {
  for (const name of files.namesIn(folder)) {
    const target = TEMPORARY.exec(name)?.[1];
    const path = join(folder, name);
    if (target !== undefined && isOwn(target) && !files.isOpen(path)) files.discard(path);
  }
}

/** The text has one character for each byte. */
export function* replaceText(files: Files, path: string, text: string): Steps {
  const file = new Replacement(files, path);
  try {
    file.write(Slice.fromLatin1(text).view());
    yield file;
    file.commit();
  } finally {
    file.discard();
  }
  yield files.folder(folderOf(path));
}

/** The next contents of a path, which no reader sees until they are whole and on the disk. */
export class Replacement implements Syncable {
  /** A name of its own, since one that was given up may still be open. */
  readonly temporaryPath: string;
  size = 0;
  private readonly file: OpenFile;
  private writing: Promise<void> = Promise.resolve();
  private queuedBytes = 0;
  private unsyncedBytes = 0;
  private failure: unknown = undefined;
  private isOver = false;

  constructor(
    private readonly files: Files,
    readonly path: string,
  ) {
    this.temporaryPath = join(folderOf(path), `temp-${randomHex(4)}-${nameOf(path)}`);
    this.file = files.open(this.temporaryPath, path);
  }

  /** Replaces a file before it returns. The caller then syncs the folder. */
  static now(files: Files, path: string, fill: (file: Replacement) => void): void {
    const file = new Replacement(files, path);
    try {
      fill(file);
      file.sync();
      file.commit();
    } finally {
      file.discard();
    }
  }

  get isCongested(): boolean {
    return this.queuedBytes > CONGESTED_BYTES;
  }

  /** What has been written so far. */
  get contents(): Pick<OpenFile, 'size' | 'read'> {
    return this.file;
  }

  write(chunk: Uint8Array): void {
    this.file.write(chunk, this.size);
    this.size += chunk.length;
  }

  /** Part of another file. */
  copy(source: string, start = 0, end?: number): void {
    this.files.reading(source, (file) => {
      for (const chunk of file.chunks(start, end)) this.write(chunk);
    });
  }

  /** Writes off the main thread. Throws if an earlier chunk has failed. */
  queue(chunk: Uint8Array): void {
    if (this.failure !== undefined) throw this.failure;
    const position = this.size;
    this.size += chunk.length;
    this.queuedBytes += chunk.length;
    this.writing = this.writing.then(() => this.writeQueued(chunk, position));
  }

  /** Resolves when nothing is queued. */
  caughtUp(): Promise<void> {
    return this.writing;
  }

  /** Nothing may still be queued. */
  sync(): void {
    this.file.sync();
  }

  /** Waits until all that was queued is on the disk. */
  async syncInBackground(): Promise<void> {
    this.writing = this.writing.then(() => this.attempt(() => this.file.syncInBackground()));
    await this.writing;
    if (this.failure !== undefined) throw this.failure;
  }

  /** Once it is synced. */
  commit(path = this.path): void {
    this.file.close();
    this.files.disk.rename(this.temporaryPath, path);
    this.isOver = true;
  }

  /** Does nothing after `commit`. */
  discard(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.file.close();
    this.files.discard(this.temporaryPath);
  }

  private async writeQueued(chunk: Uint8Array, position: number): Promise<void> {
    await this.attempt(() => this.file.writeInBackground(chunk, position));
    this.queuedBytes -= chunk.length;
    this.unsyncedBytes += chunk.length;
    if (this.unsyncedBytes < SYNC_EVERY_BYTES) return;
    this.unsyncedBytes = 0;
    await this.attempt(() => this.file.syncInBackground());
  }

  private async attempt(operation: () => Promise<void>): Promise<void> {
    try {
      if (!this.isOver && this.failure === undefined) await operation();
    } catch (error) {
      this.failure = error;
    }
  }
}
