import type { DiskFile } from './disk';
import type { Syncable } from './steps';

const CHUNK_BYTES = 256 * 1024;

/** A file that can be closed at any time: the disk's own handle lasts until its background work is over. */
export class OpenFile implements Syncable {
  private running = 0;
  private isClosed = false;

  constructor(
    private readonly file: DiskFile,
    private readonly onClosed: () => void,
  ) {}

  get size(): number {
    return this.file.size();
  }

  /** Part of the file, in one reused buffer. */
  *chunks(start = 0, end = this.size): Generator<Uint8Array> {
    const buffer = new Uint8Array(Math.max(0, Math.min(CHUNK_BYTES, end - start)));
    for (let at = start; at < end; ) {
      const length = this.file.read(buffer.subarray(0, end - at), at);
      if (length === 0) return;
      yield buffer.subarray(0, length);
      at += length;
    }
  }

  /** Fewer bytes if the file ends first. */
  read(start: number, length: number): Uint8Array {
    const bytes = new Uint8Array(length);
    let filled = 0;
    for (const chunk of this.chunks(start, start + length)) {
      bytes.set(chunk, filled);
      filled += chunk.length;
    }
    return bytes.subarray(0, filled);
  }

  write(bytes: Uint8Array, position: number, length = bytes.length): void {
    this.file.write(bytes, length, position);
  }

  writeInBackground(bytes: Uint8Array, position: number): Promise<void> {
    return this.outlast(() => this.file.writeInBackground(bytes, position));
  }

  truncate(size: number): void {
    this.file.truncate(size);
  }

  sync(): void {
    this.file.sync();
  }

  syncInBackground(): Promise<void> {
    return this.outlast(() => this.file.syncInBackground());
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    if (this.running === 0) this.release();
  }

  private async outlast(work: () => Promise<void>): Promise<void> {
    this.running++;
    try {
      await work();
    } finally {
      if (--this.running === 0 && this.isClosed) this.release();
    }
  }

  private release(): void {
    try {
      this.file.close();
    } catch {
      // Whatever depends on the contents has synced them, and heard of any fault then.
    }
    this.onClosed();
  }
}
