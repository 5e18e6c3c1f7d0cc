import {
  close,
  constants,
  fdatasync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  openSync,
  writeSync,
} from 'node:fs';
import { copyBytes, type Slice } from '@russet/bytes/internals';

const BUFFER_BYTES = 256 * 1024;

/** The file that commands are being added to, and those still on their way to it. */
export class Increment {
  /** The bytes in the file, which end with a whole command or transaction. */
  size: number;
  unwritten = 0;
  isSyncing = false;
  private syncedSize: number;
  private buffer = new Uint8Array(BUFFER_BYTES);
  private readonly fd: number;
  private isClosed = false;

  constructor(path: string, contents: 'keep' | 'empty') {
    this.fd = openSync(
      path,
      constants.O_WRONLY | constants.O_CREAT | (contents === 'empty' ? constants.O_TRUNC : 0),
    );
    this.size = fstatSync(this.fd).size;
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
    const { fd, buffer, size, unwritten } = this;
    try {
      for (let done = 0; done < unwritten; )
        done += writeSync(fd, buffer, done, Math.min(unwritten - done, 2 ** 30), size + done);
    } catch (error) {
      // Should this fail too, the next attempt overwrites the same bytes.
      ftruncateSync(fd, size);
      throw error;
    }
    this.size += unwritten;
    this.unwritten = 0;
    if (buffer.length > 16 * BUFFER_BYTES) this.buffer = new Uint8Array(BUFFER_BYTES);
  }

  sync(): void {
    fdatasyncSync(this.fd);
    this.syncedSize = this.size;
  }

  syncInBackground(done: (error: Error | null) => void): void {
    const { size } = this;
    this.isSyncing = true;
    fdatasync(this.fd, (error) => {
      this.isSyncing = false;
      this.syncedSize = Math.max(this.syncedSize, size);
      if (this.isClosed) this.close();
      done(error);
    });
  }

  close(): void {
    this.isClosed = true;
    if (!this.isSyncing) close(this.fd, () => {});
  }

  private grow(needed: number): void {
    const larger = new Uint8Array(Math.ceil(needed * 1.5));
    larger.set(this.buffer.subarray(0, this.unwritten));
    this.buffer = larger;
  }
}
