/**
 * Where files are kept. A path is a resolved folder and names, joined by `/`. Each operation is seen at once by
 * the next, and by the next process, or throws. What a power cut spares is only what `sync` and `syncFolder` promise.
 */
export interface Disk {
  /** The full path of a folder, as a user has named it. */
  resolve(path: string): string;
  /** Undefined if there is no such file or folder. */
  stat(path: string): { size: number; isFolder: boolean } | undefined;
  /** The names in a folder. */
  list(folder: string): string[];
  /** Its parent exists, and it does not. */
  makeFolder(path: string): void;
  /** `write` also reads, and makes a file that is missing, with the permissions of `like` if that exists. */
  open(path: string, access: 'read' | 'write', like?: string): DiskFile;
  /** Within one folder. It replaces `to`, all or nothing even in a power cut. Neither file is open. */
  rename(from: string, to: string): void;
  /** The file is not open, and may be missing. */
  remove(path: string): void;
  /** Once this returns, a power cut undoes no earlier making, renaming or removal in the folder. */
  syncFolder(path: string): void;
  syncFolderInBackground(path: string): Promise<void>;
  /**
   * Keeps all others from locking this path, which need not exist, until the returned function is called or
   * the process ends in any way. Undefined if another has it.
   */
  lock(path: string): (() => void) | undefined;
}

/** An open file. A disk with no background may do that work before it returns the promise. */
export interface DiskFile {
  size(): number;
  /** Returns how many bytes it has put in the buffer: none only at the end of the file. */
  read(buffer: Uint8Array, position: number): number;
  /** Writes the first `length` bytes. If it throws, it may have written some. */
  write(bytes: Uint8Array, length: number, position: number): void;
  /** The bytes do not change until it is done. */
  writeInBackground(bytes: Uint8Array, position: number): Promise<void>;
  truncate(size: number): void;
  /** Once this returns, a power cut undoes no earlier write or truncation. The file's name is the folder's affair. */
  sync(): void;
  syncInBackground(): Promise<void>;
  /** Never called while background work on the file is running. */
  close(): void;
}
