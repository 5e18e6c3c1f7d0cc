import { dirname } from 'node:path';
import { type Core, type SaveOptions, saveRdb } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { Attempts } from './attempts';
import { syncFolder, syncFolderInBackground } from './files';
import { Lineage, unusedAof } from './lineage';
import { Lock } from './lock';
import { DiskFaults } from './refusals';
import { Replacement } from './replacement';
import { type SaveJob, SaveQueue } from './save-queue';
import { dataPathOf, dumpName, savePoints, stopsWritesOnSaveError } from './settings';

interface Work {
  file: Replacement;
  path: string;
  /** `Core.changes` at the instant of the snapshot. */
  changes: number;
}

/** The RDB file: SAVE, BGSAVE and the save points. */
export class DumpFile implements SaveJob {
  readonly attempts: Attempts;
  readonly lock = new Lock();
  savedAt: number;
  private savedChanges = 0;
  private work: Work | undefined = undefined;

  constructor(private readonly core: Core) {
    this.attempts = new Attempts(core);
    this.savedAt = core.startedAt;
  }

  get unsavedChanges(): number {
    return this.core.changes - this.savedChanges;
  }

  get isCongested(): boolean {
    return this.work?.file.isCongested === true;
  }

  /** Takes the lock, and returns the file's path. */
  claim(): string {
    const path = dataPathOf(this.core, dumpName);
    this.lock.hold(path);
    return path;
  }

  requestIfDue(): void {
    const seconds = (this.core.now - this.savedAt) / 1000;
    const points = this.core.config.get(savePoints);
    const isDue = points.some((point) => seconds >= point.seconds && this.unsavedChanges >= point.changes);
    if (isDue && this.attempts.mayRetry()) this.core.use(SaveQueue).add(this);
  }

  /** Saves before it returns, in place of any background save. */
  saveNow(): void {
    const { core } = this;
    core.use(SaveQueue).cancel(this);
    const path = this.claim();
    Replacement.now(path, (file) => saveRdb(core, (chunk) => file.write(chunk), this.options()));
    syncFolder(dirname(path));
    this.attempts.count++;
    this.succeed(core.changes);
  }

  /** Changes made before now need no saving. */
  forgetChanges(): void {
    this.savedChanges = this.core.changes;
  }

  updateRefusal(): void {
    const { config } = this.core;
    const matters = config.get(stopsWritesOnSaveError) && config.get(savePoints).length > 0;
    this.core.use(DiskFaults).setSaveFailed(matters && this.attempts.consecutiveFailures > 0);
  }

  begin(): SaveOptions {
    this.core.log('notice', 'Background saving started');
    this.attempts.begin();
    const path = this.claim();
    this.work = { file: new Replacement(path), path, changes: this.core.changes };
    return this.options();
  }

  write(chunk: Uint8Array): void {
    this.work?.file.queue(chunk);
  }

  async end(cancellation: AbortSignal): Promise<void> {
    const { file, path, changes } = this.work as Work;
    await file.drain();
    cancellation.throwIfAborted();
    file.commit();
    await syncFolderInBackground(dirname(path));
    cancellation.throwIfAborted();
    this.stop();
    this.succeed(changes);
  }

  abandon(error?: Error): void {
    this.stop();
    this.attempts.end(error === undefined ? 'cancelled' : 'failed');
    if (error !== undefined) this.core.log('warning', `Background saving failed: ${error.message}`);
    this.updateRefusal();
  }

  private options(): SaveOptions {
    const { core } = this;
    return { aux: core.use(Lineage).fields(core.use(AppendLog).isWhole ? undefined : unusedAof(core)) };
  }

  private stop(): void {
    this.work?.file.discard();
    this.work = undefined;
  }

  private succeed(changes: number): void {
    this.savedChanges = changes;
    this.savedAt = this.core.clock.now();
    this.attempts.end('done');
    this.updateRefusal();
    this.core.log('notice', 'DB saved on disk');
  }
}
