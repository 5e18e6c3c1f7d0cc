import { type Core, type SaveOptions, saveRdb } from '@russet/keyspace/host';
import {
  appendFolder,
  appendName,
  dataPathOf,
  dumpName,
  rewriteGrowth,
  rewriteMinSize,
} from '../config/settings';
import { Files } from '../disk/files';
import { Lock } from '../disk/lock';
import { Replacement } from '../disk/replacement';
import { runNow, type Steps } from '../disk/steps';
import { Attempts } from '../saving/attempts';
import { type SaveJob, SaveQueue } from '../saving/save-queue';
import { AppendLog, type Rewrites } from './append-log';
import { DumpNotes } from './dump-notes';
import { AofFolder } from './folder';
import { Lineage } from './lineage';
import type { Part } from './manifest';

/** A rewrite in progress, and what the manifest will list once it is done. */
interface Work {
  folder: AofFolder;
  base: Part;
  increment: Part;
}

/** Each failure leaves one more increment, so retries slow down to about one an hour. */
const MAX_RETRY_DOUBLINGS = 10;
/** About as much as a disk syncs in a millisecond or two. */
const QUICK_SYNC_BYTES = 1024 * 1024;

/**
 * Replaces the AOF with a new base and what has been written since. At the instant of the snapshot, writes move
 * to a new increment. The manifest lists that after the old files until the base is whole, and then after the base.
 */
export class Rewriter implements SaveJob, Rewrites {
  readonly attempts: Attempts;
  readonly lock: Lock;
  /** The size of the AOF after the last rewrite, or of its base after a load. */
  baseSize = 0;
  /** The size of the files before the open increment. */
  private closedSize = 0;
  private readonly log: AppendLog;
  private readonly files: Files;
  private work: Work | undefined = undefined;
  private file: Replacement | undefined = undefined;
  /** While another is changing the manifest. */
  private hold: { onLost(): void; isWanted: boolean } | undefined = undefined;

  constructor(private readonly core: Core) {
    this.attempts = new Attempts(core);
    this.log = core.use(AppendLog);
    this.files = core.use(Files);
    this.lock = new Lock(this.files);
  }

  get currentSize(): number {
    return this.closedSize + (this.log.file?.size ?? 0);
  }

  get isCongested(): boolean {
    return this.file?.isCongested === true;
  }

  /** Takes the lock, and reads the manifest. */
  openFolder(): AofFolder {
    this.lock.hold(`${dataPathOf(this.core, appendFolder)}-${this.core.config.get(appendName)}`);
    const folder = new AofFolder(this.core);
    folder.checkForStrays();
    return folder;
  }

  get isScheduled(): boolean {
    return this.hold?.isWanted ?? (this.core.use(SaveQueue).has(this) && !this.attempts.isRunning);
  }

  request(): void {
    if (this.hold === undefined) this.core.use(SaveQueue).add(this);
    else this.hold.isWanted = true;
  }

  cancel(): void {
    const { hold } = this;
    this.hold = undefined;
    hold?.onLost();
    this.core.use(SaveQueue).cancel(this);
  }

  /** Leaves the manifest to the caller until the returned function is called, or something cannot wait and `onLost` is. */
  holdOff(onLost: () => void): () => void {
    const hold = { onLost, isWanted: this.core.use(SaveQueue).has(this) };
    this.cancel();
    this.hold = hold;
    return () => {
      if (this.hold !== hold) return;
      this.hold = undefined;
      if (hold.isWanted) this.request();
    };
  }

  /** Goes on with files that the holder has made, and which are as good as a rewrite. */
  adopt(folder: AofFolder): void {
    this.hold = undefined;
    this.core.use(Lineage).descendFrom(folder.paths[0]);
    this.settle(folder);
  }

  /** Makes what must be there before a manifest is. */
  *furnish(folder: AofFolder): Steps {
    yield* this.files.makeFolder(folder.path);
    runNow(this.core.use(DumpNotes).write(dataPathOf(this.core, dumpName)));
    folder.mark.create();
  }

  get hasGrown(): boolean {
    const { config } = this.core;
    const { currentSize } = this;
    const growth = config.get(rewriteGrowth);
    return (
      growth > 0 &&
      currentSize > config.get(rewriteMinSize) &&
      currentSize >= this.baseSize * (1 + growth / 100)
    );
  }

  requestIfDue(): void {
    const { log, hasGrown } = this;
    const isDue = log.isWhole
      ? hasGrown && log.fault === undefined && this.attempts.mayRetry(MAX_RETRY_DOUBLINGS)
      : this.attempts.mayRetry();
    if (isDue) this.request();
  }

  /** Rewrites before it returns. The base is the data, unless `fill` has a quicker way to the same. */
  rewriteNow(fill: (base: Replacement) => void = this.saveData): void {
    this.cancel();
    try {
      Replacement.now(this.files, this.switchIncrement(), fill);
      this.commit();
    } catch (error) {
      this.abandon(error as Error);
      throw error;
    }
  }

  /** Goes on with an AOF that has just been loaded. */
  resume(folder: AofFolder): void {
    folder.mark.create();
    // The last process may have been killed before it could.
    this.files.disk.syncFolder(folder.path);
    folder.tidy();
    const last = folder.parts.at(-1);
    const part = last?.type === 'i' ? last : folder.nextIncrement();
    this.log.switchTo(folder.openIncrement(part));
    if (part !== last) runNow(folder.commit([...folder.parts, part]));
    this.settle(folder);
    // Were the increments counted, an engine that is often restarted would never find them grown.
    this.baseSize = folder.parts[0].type === 'b' ? this.files.sizeOf(folder.paths[0]) : 0;
  }

  /** Clients wait while `begin` syncs the old increment, so most of that is done in the background first. */
  prepare(): boolean {
    const { log, attempts } = this;
    if (!attempts.isRunning) attempts.begin();
    if (!log.isWhole || log.fault !== undefined || (log.file?.unsynced ?? 0) <= QUICK_SYNC_BYTES) return true;
    log.syncSoon();
    return false;
  }

  begin(): SaveOptions {
    this.core.log('notice', 'Background append only file rewriting started');
    this.file = new Replacement(this.files, this.switchIncrement());
    return this.baseOptions();
  }

  write(chunk: Uint8Array): void {
    this.file?.queue(chunk);
  }

  async end(cancellation: AbortSignal): Promise<void> {
    await this.file?.syncInBackground();
    cancellation.throwIfAborted();
    this.file?.commit();
    this.commit();
    this.core.log('notice', 'Background AOF rewrite finished successfully');
  }

  abandon(error?: Error): void {
    const { work, log } = this;
    this.file?.discard();
    this.stop(error === undefined ? 'cancelled' : 'failed');
    if (error !== undefined) this.core.log('warning', `The AOF rewrite failed: ${error.message}`);
    if (log.isOn && !log.isWhole) log.breakOff(error);
    try {
      work?.folder.tidy();
    } catch (untidy) {
      this.core.log('warning', `Cannot remove the files of the rewrite: ${(untidy as Error).message}`);
    }
  }

  private readonly saveData = (base: Replacement): void => {
    saveRdb(this.core, (chunk) => base.write(chunk), this.baseOptions());
  };

  private baseOptions(): SaveOptions {
    return { aux: { 'aof-base': 1, ...this.core.use(Lineage).fields() } };
  }

  /** Returns the path of the new base. */
  private switchIncrement(): string {
    const { log } = this;
    const folder = this.openFolder();
    runNow(this.furnish(folder));
    // Only the last file may be torn after a power cut, so the old increment is on the disk before there is a newer one.
    if (log.isWhole && !log.syncNow()) log.breakOff(log.fault);
    const part = folder.nextIncrement();
    const base = folder.nextBase();
    this.work = { folder, base, increment: part };
    const file = folder.openIncrement(part);
    try {
      // An increment that does not follow on from the old files must not be loaded after them.
      runNow(folder.commit(folder.partsAwaiting(base, { ...part, type: log.isWhole ? 'i' : 'h' })));
    } catch (error) {
      file.close();
      throw error;
    }
    this.closedSize = folder.size;
    if (log.isOn) log.switchTo(file);
    else file.close();
    return folder.pathOf(base);
  }

  private commit(): void {
    const { folder, base, increment } = this.work as Work;
    if (!this.log.isWhole && this.log.isOn && !this.log.syncNow()) throw this.log.fault;
    runNow(folder.commit([base, increment]));
    this.stop('done');
    this.settle(folder);
  }

  private settle(folder: AofFolder): void {
    this.baseSize = folder.size;
    this.closedSize = this.baseSize - (this.log.file?.size ?? 0);
    if (this.log.isOn) this.log.markWhole();
  }

  private stop(outcome: 'done' | 'failed' | 'cancelled'): void {
    this.work = undefined;
    this.file = undefined;
    this.attempts.end(outcome);
  }
}
