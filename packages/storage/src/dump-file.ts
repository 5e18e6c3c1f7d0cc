import { type Core, type SaveOptions, saveRdb } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { Lineage, unusedAof } from './aof/lineage';
import { dataPathOf, dumpName, savePoints, stopsWritesOnSaveError } from './config/settings';
import { Files } from './disk/files';
import { Lock } from './disk/lock';
import { folderOf, nameOf } from './disk/paths';
import { discardTemporaries, Replacement } from './disk/replacement';
import { runInBackground, runNow, type Steps } from './disk/steps';
import { Attempts } from './saving/attempts';
import { DiskFaults } from './saving/refusals';
import { type SaveJob, SaveQueue } from './saving/save-queue';

interface Work {
  file: Replacement;
  /** `Core.changes` at the instant of the snapshot. */
  changes: number;
}

/** The RDB file: SAVE, BGSAVE and the save points. */
export class DumpFile implements SaveJob {
  readonly attempts: Attempts;
  readonly lock: Lock;
  savedAt: number;
  private readonly files: Files;
  private savedChanges = 0;
  private work: Work | undefined = undefined;

  constructor(private readonly core: Core) {
    this.attempts = new Attempts(core);
    this.files = core.use(Files);
    this.lock = new Lock(this.files);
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
    if (this.lock.hold(path)) discardTemporaries(this.files, folderOf(path), (name) => name === nameOf(path));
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
    const file = new Replacement(this.files, this.claim());
    try {
      saveRdb(core, (chunk) => file.write(chunk), this.options());
      runNow(this.install(file));
    } finally {
      file.discard();
    }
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
    this.work = { file: new Replacement(this.files, this.claim()), changes: this.core.changes };
    return this.options();
  }

  write(chunk: Uint8Array): void {
    this.work?.file.queue(chunk);
  }

  async end(cancellation: AbortSignal): Promise<void> {
    const { file, changes } = this.work as Work;
    await runInBackground(this.install(file), cancellation);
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

  private *install(file: Replacement): Steps {
    yield file;
    file.commit();
    yield this.files.folder(folderOf(file.path));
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
