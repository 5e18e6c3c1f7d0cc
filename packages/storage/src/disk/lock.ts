import type { Files } from './files';

export class LockedError extends Error {}

/** Keeps other engines off a file. */
export class Lock {
  private path: string | undefined = undefined;
  private unlock: (() => void) | undefined = undefined;

  constructor(private readonly files: Files) {}

  /** Takes the lock of this path in place of the one held so far, and says if it is new. Throws if another has it. */
  hold(path: string): boolean {
    if (path === this.path) return false;
    const unlock = this.files.disk.lock(path);
    if (unlock === undefined) throw new LockedError(`Another server is using ${path}`);
    this.release();
    this.path = path;
    this.unlock = unlock;
    return true;
  }

  release(): void {
    this.unlock?.();
    this.path = undefined;
    this.unlock = undefined;
  }
}
