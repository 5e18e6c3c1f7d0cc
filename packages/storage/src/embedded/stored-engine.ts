import { type Core, Engine } from '@russet/keyspace/host';
import { AppendLog } from '../aof/append-log';
import { Storage } from '../storage';

/** What a disk needs beyond `Disk`, when it belongs to one engine. */
export interface Mount {
  /** Resolves once all that the disk has been given is stored. */
  stored(): Promise<void>;
  /** Lets another have the folder, even if it rejects. */
  release(): Promise<void>;
}

/** An engine whose data is kept in a folder. */
export class StoredEngine extends Engine implements AsyncDisposable {
  private readonly mount: Mount | undefined;
  private closing: Promise<void> | undefined = undefined;

  /** @internal */
  constructor(core: Core, mount?: Mount) {
    super(core);
    this.mount = mount;
  }

  /** Resolves once every earlier write is on the disk, and rejects if one cannot be put there. */
  async flush(): Promise<void> {
    const { core } = this;
    if (core.isClosed) throw new Error('The engine is closed');
    const isSynced = await core.use(AppendLog).sync();
    if (this.closing !== undefined) return this.closing;
    if (!isSynced) core.use(Storage).secure();
    await this.mount?.stored();
  }

  /** Like a command, it is in the AOF when it returns. */
  override restore(rdb: Uint8Array): void {
    super.restore(rdb);
    const log = this.core.use(AppendLog);
    log.write();
    if (log.fault !== undefined)
      throw new Error(`The data is restored, but is not on disk yet: ${log.fault.message}`);
  }

  /** Finishes the files and frees the folder. It rejects if data could not be saved, but closes all the same. */
  override close(): Promise<void> {
    const isFirst = this.closing === undefined;
    this.closing ??= this.finish();
    return isFirst ? this.closing : this.closing.catch(() => {});
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  private async finish(): Promise<void> {
    try {
      this.core.use(Storage).finish();
    } finally {
      this.core.close();
      await this.mount?.release();
    }
  }
}
