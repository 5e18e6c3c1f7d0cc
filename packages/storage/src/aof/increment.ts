import { copyBytes, type Slice, wordAddressable } from '@russet/bytes/internals';
import type { OpenFile } from '../disk/open-file';
import type { Syncable } from '../disk/steps';

const BUFFER_BYTES = 256 * 1024;

/** The file that commands are being added to, and those still on their way to it. */
export class Increment {
  /** The bytes in the file, which end with a whole command or transaction. */
  size: number;
  unwritten = 0;
  isSyncing = false;
  private syncedSize: number;
  /** As `syncedSize`, if it has not been marked yet. */
  private unmarkedSize: number | undefined = undefined;
  private buffer = wordAddressable(BUFFER_BYTES);

  constructor(
    private readonly file: OpenFile,
    private readonly onMark: (syncedSize: number) => void,
    /** Its folder, while the manifest that lists it is not on the disk. */
    private unsyncedFolder?: Syncable,
  ) {
    this.size = file.size;
    this.syncedSize = this.size;
  }

  get unsynced(): number {
    return this.size + this.unwritten - this.syncedSize;
  }

  add({ bytes, start, end }: Slice): void {
    const needed = this.unwritten + end - start;
    if (needed > this.buffer.length) this.grow(needed);
    copyBytes(bytes, start, end, this.buffer, this.unwritten);
    this.unwritten = needed;
  }

  /** Writes all or nothing. After a failure it can be tried again. */
  write(): void {
    const { file, buffer, size, unwritten } = this;
    if (unwritten === 0) return;
    try {
      file.write(buffer, size, unwritten);
    } catch (error) {
      // Should this fail too, the next attempt overwrites the same bytes.
      file.truncate(size);
      throw error;
    }
    this.size += unwritten;
    this.unwritten = 0;
    if (buffer.length > 16 * BUFFER_BYTES) this.buffer = wordAddressable(BUFFER_BYTES);
  }

  sync(): void {
    this.file.sync();
    this.unsyncedFolder?.sync();
    this.noteSynced(this.size);
  }

  async syncInBackground(): Promise<void> {
    const { size } = this;
    this.isSyncing = true;
    try {
      await this.file.syncInBackground();
      await this.unsyncedFolder?.syncInBackground();
      this.noteSynced(size);
    } finally {
      this.isSyncing = false;
    }
  }

  /** Records how much is synced. Too costly for after each sync. */
  mark(): void {
    if (this.unmarkedSize !== undefined) this.onMark(this.unmarkedSize);
    this.unmarkedSize = undefined;
  }

  close(): void {
    this.mark();
    this.file.close();
  }

  private noteSynced(size: number): void {
    this.syncedSize = Math.max(this.syncedSize, size);
    this.unmarkedSize = Math.max(this.unmarkedSize ?? 0, size);
    this.unsyncedFolder = undefined;
  }

  private grow(needed: number): void {
    const larger = wordAddressable(Math.ceil(needed * 1.5));
    larger.set(this.buffer.subarray(0, this.unwritten));
    this.buffer = larger;
  }
}
