import { stopwatch } from '@russet/keyspace/host';
import type { Timers } from '../saving/timers';

/** How long an opener waits for a page or worker that is going away. Chromium gives a busy worker two seconds. */
export const PATIENCE_MS = 3000;
const RETRY_MS = 20;

/** The DOM's types leave this to those of workers. */
export interface SyncHandle {
  getSize(): number;
  read(buffer: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}

type FileHandle = FileSystemFileHandle & { createSyncAccessHandle(): Promise<SyncHandle> };

/** The real files of a database in OPFS. */
export class OpfsFolder {
  constructor(
    private readonly handle: FileSystemDirectoryHandle,
    readonly timers: Timers,
  ) {}

  async names(): Promise<string[]> {
    const names = [];
    for await (const name of (this.handle as unknown as { keys(): AsyncIterable<string> }).keys())
      names.push(name);
    return names;
  }

  /** Only in a dedicated worker. The file is made if it is missing. */
  async openSync(name: string): Promise<SyncHandle> {
    const file = await this.file(name);
    return this.onceFree(() => file.createSyncAccessHandle());
  }

  /** A page that has lost its lock may still have a write on its way to the file. */
  async awaitWriters(name: string): Promise<void> {
    const file = await this.file(name);
    const options = { keepExistingData: false, mode: 'exclusive' };
    try {
      await (await this.onceFree(() => file.createWritable(options))).abort();
    } catch (error) {
      if ((error as Error).name !== 'QuotaExceededError') throw error;
    }
  }

  async read(name: string): Promise<Uint8Array> {
    return new Uint8Array(await (await (await this.file(name)).getFile()).arrayBuffer());
  }

  /** The browser replaces the contents all at once. */
  async write(name: string, bytes: Uint8Array): Promise<void> {
    const stream = await (await this.file(name)).createWritable();
    try {
      await stream.write(bytes as Uint8Array<ArrayBuffer>);
      await stream.close();
    } catch (error) {
      await stream.abort().catch(() => {});
      throw error;
    }
  }

  /** For files that nothing needs. One that stays does no harm, and the next opener tries again. */
  async discard(names: string[]): Promise<void> {
    await Promise.allSettled(names.map((name) => this.handle.removeEntry(name)));
  }

  /** Chromium writes beside a file before it replaces it, and a killed page leaves that behind. */
  async discardSwapFiles(): Promise<void> {
    await this.discard((await this.names()).filter((name) => /^(slot|table)-[\d.]+crswap$/.test(name)));
  }

  private file(name: string): Promise<FileHandle> {
    return this.handle.getFileHandle(name, { create: true }) as Promise<FileHandle>;
  }

  /** The handles of a worker or page that has ended can outlast its lock. */
  private async onceFree<Result>(open: () => Promise<Result>): Promise<Result> {
    for (const deadline = stopwatch() + PATIENCE_MS; ; ) {
      try {
        return await open();
      } catch (error) {
        const isBusy = ['NoModificationAllowedError', 'InvalidStateError'].includes((error as Error).name);
        if (!isBusy || stopwatch() > deadline) throw error;
      }
      await new Promise<void>((resolve) => this.timers.after(RETRY_MS, resolve));
    }
  }
}
