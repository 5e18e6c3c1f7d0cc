import { Slice } from '@russet/bytes';
import type { Disk } from './disk';
import { OpenFile } from './open-file';
import { folderOf } from './paths';
import type { Steps, Syncable } from './steps';

/** An engine's disk, and the files that it has open for writing there. */
export class Files {
  private attached: Disk | undefined = undefined;
  private readonly writing = new Map<string, { isDoomed: boolean }>();

  get disk(): Disk {
    if (this.attached === undefined) throw new Error('this engine has no disk');
    return this.attached;
  }

  attach(disk: Disk): void {
    this.attached = disk;
  }

  exists(path: string): boolean {
    return this.disk.stat(path) !== undefined;
  }

  sizeOf(path: string): number {
    return this.disk.stat(path)?.size ?? 0;
  }

  /** None if the folder is missing. */
  namesIn(folder: string): string[] {
    return this.exists(folder) ? this.disk.list(folder) : [];
  }

  isOpen(path: string): boolean {
    return this.writing.has(path);
  }

  /** For writing. See `Disk.open`. */
  open(path: string, like?: string): OpenFile {
    const state = { isDoomed: false };
    const file = new OpenFile(this.disk.open(path, 'write', like), () => {
      this.writing.delete(path);
      if (state.isDoomed) this.discard(path);
    });
    this.writing.set(path, state);
    return file;
  }

  reading<Result>(path: string, use: (file: OpenFile) => Result): Result {
    return closing(new OpenFile(this.disk.open(path, 'read'), () => {}), use);
  }

  changing(path: string, use: (file: OpenFile) => void): void {
    closing(this.open(path), use);
  }

  /** With one character for each byte. */
  textOf(path: string, maxLength = Number.POSITIVE_INFINITY): string {
    return this.reading(path, (file) => new Slice(file.read(0, Math.min(file.size, maxLength))).latin1());
  }

  /** Removes a file that nothing needs, once it is closed: Windows and OPFS cannot before. */
  discard(path: string): void {
    const state = this.writing.get(path);
    try {
      if (state === undefined) this.disk.remove(path);
      else state.isDoomed = true;
    } catch {
      // It does no harm, and the next start tries again.
    }
  }

  folder(path: string): Syncable {
    const { disk } = this;
    return { sync: () => disk.syncFolder(path), syncInBackground: () => disk.syncFolderInBackground(path) };
  }

  /** One that exists may have been made just before a crash, so its name is synced too. */
  *makeFolder(path: string): Steps {
    if (!this.exists(path)) this.disk.makeFolder(path);
    yield this.folder(folderOf(path));
  }
}

function closing<Result>(file: OpenFile, use: (file: OpenFile) => Result): Result {
  try {
    return use(file);
  } finally {
    file.close();
  }
}
