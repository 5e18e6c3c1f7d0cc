import { type Core, type LoadReport, RdbLoader } from '@russet/keyspace/host';
import { IncomingBase } from './aof/incoming-base';

export interface SnapshotSource {
  /** Each is loaded in one go, and must not change afterwards. */
  chunks: AsyncIterable<Uint8Array>;
  /** Runs a change between commands, or rejects if the snapshot is no longer wanted. */
  whenWritable(change: () => void): Promise<void>;
  /** Called in the instant in which the snapshot becomes the data. */
  onLoaded(report: LoadReport): void;
}

/** Puts another server's snapshot in place of the data and of the AOF. Until all of it is found sound, neither changes. */
export async function receiveSnapshot(
  core: Core,
  { chunks, whenWritable, onLoaded }: SnapshotSource,
): Promise<void> {
  const loader = new RdbLoader(core);
  const base = new IncomingBase(core);
  try {
    for await (const chunk of chunks) {
      await whenWritable(() => loader.feed(chunk));
      await base.write(chunk);
    }
    await base.prepare();
    await whenWritable(() => {
      const report = loader.finish();
      base.adopt(report.size);
      core.countChanges(report.loadedKeys + 1);
      core.hooks.flushed.emit();
      onLoaded(report);
    });
  } finally {
    loader.abort();
    base.discard();
  }
}
