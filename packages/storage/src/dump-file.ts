import { type Core, type SaveOptions, saveRdb } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { DumpNotes, fingerprintOf } from './aof/dump-notes';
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
    // A restart would prefer the AOF, so it must not have less.
    core.use(AppendLog).syncNow();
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
    this.core.use(AppendLog).syncSoon();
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

  /** Whenever this is cut short, the note beside an AOF mentions the file that is in place. */
  private *install(file: Replacement): Steps {
    const { path } = file;
    const notes = this.core.use(DumpNotes);
    yield file;
    const next = fingerprintOf(file.contents);
    if (notes.areKeptBeside(path)) {
      const own = yield* this.clearWay(path);
      notes.remember(path, { own, next, supersedes: notes.of(path).supersedes });
      yield* notes.write(path);
    }
    file.commit();
    notes.remember(path, { own: next });
    yield this.files.folder(folderOf(path));
    if (notes.areKeptBeside(path)) yield* notes.write(path);
  }

  /** Moves a file that is not this engine's out of the way. Returns the fingerprint of one that is. */
  private *clearWay(path: string): Steps<string | undefined> {
    const { core, files } = this;
    const notes = core.use(DumpNotes);
    const { own, next } = notes.of(path);
    const present = notes.fingerprintAt(path);
    if (present === undefined || present === own || present === next) return present;
    const kept = `${path}.kept-${core.now}`;
    files.disk.rename(path, kept);
    core.log('warning', `${path} was not loaded and may hold other data, so it is kept as ${kept}`);
    yield files.folder(folderOf(path));
    return undefined;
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
