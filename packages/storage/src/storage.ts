import { type Core, type LoadReport, realTimers, stopwatch } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { Rewriter } from './aof/rewriter';
import { appendOnly, checkFolder, dir, Reconfiguration, savePoints } from './config/settings';
import type { Disk } from './disk/disk';
import { Files } from './disk/files';
import { DumpFile } from './dump-file';
import { recoverFromAof, recoverFromDump } from './recovery';
import { SaveQueue } from './saving/save-queue';
import { type Cancel, Scheduler, type Timers } from './saving/timers';

const DEFAULT_SAVE_POINTS = '3600 1 300 100 60 10000';
const TICK_MS = 1000;

/** An engine's files as a whole: loads them, follows the settings, and does what is due each second. */
export class Storage {
  lastLoad: LoadReport | undefined = undefined;
  /** The data has been replaced behind the feed's back. */
  onReplaced: () => void = () => {};
  /** The `dir` in force, once the files are open. */
  private folder: string | undefined = undefined;
  private stopTicking: Cancel | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => this.release());
  }

  /** Before `dir` is set. */
  attach(disk: Disk, timers: Timers = realTimers): void {
    this.core.use(Files).attach(disk);
    this.core.use(Scheduler).timers = timers;
  }

  /** Loads the data. From then on it is kept as the settings say, until the engine closes. */
  open(): void {
    const { core } = this;
    const { config } = core;
    if (config.get(dir) !== '') {
      const isChosen = config.isSet(appendOnly);
      if (!config.isSet(savePoints)) config.change([['save', DEFAULT_SAVE_POINTS]]);
      if (!isChosen && config.get(savePoints).length > 0) config.record(appendOnly, true);
      this.load(isChosen);
    }
    this.folder = config.get(dir);
    this.reconfigure();
    core.use(Reconfiguration).apply = () => this.reconfigure();
  }

  /** Before closing: syncs the AOF, and saves the RDB file if told to or if there are save points. Throws if data would be lost. */
  finish(manner?: 'save' | 'nosave'): void {
    const { core } = this;
    const log = core.use(AppendLog);
    const saves = manner === undefined ? core.config.get(savePoints).length > 0 : manner === 'save';
    if (log.isOn && !(log.isWhole && log.syncNow()))
      this.whenConsistent(() => core.use(Rewriter).rewriteNow());
    try {
      if (saves) this.whenConsistent(() => core.use(DumpFile).saveNow());
    } catch (error) {
      if (!log.isWhole || manner === 'save') throw error;
      core.log(
        'warning',
        `The RDB file is not saved, but the AOF has all the data: ${(error as Error).message}`,
      );
    }
  }

  /** Has all the data on the disk before it returns, in the AOF or else in the RDB file, or throws. */
  secure(): void {
    const { core } = this;
    const log = core.use(AppendLog);
    const dump = core.use(DumpFile);
    if (!log.isOn) {
      if (dump.unsavedChanges > 0) this.whenConsistent(() => dump.saveNow());
    } else if (!log.isWhole) this.whenConsistent(() => core.use(Rewriter).rewriteNow());
    else if (!log.syncNow()) throw log.fault;
  }

  /** Half of a script's changes must never reach a file. */
  private whenConsistent(save: () => void): void {
    const ownDepth = this.core.caller === undefined ? 0 : 1;
    if (this.core.depth > ownDepth) throw new Error('a script is still running');
    save();
  }

  /** Brings the files in line with the settings, or throws and changes nothing. */
  private reconfigure(): void {
    const { core } = this;
    const { config } = core;
    const dump = core.use(DumpFile);
    const log = core.use(AppendLog);
    const saves = config.get(savePoints).length > 0;
    const appends = config.get(appendOnly);
    if (config.get(dir) !== this.folder) {
      if (log.isOn || core.use(SaveQueue).has(core.use(Rewriter)))
        throw new Error('the AOF is in use; turn appendonly off first');
      checkFolder(core);
    }
    if (appends && !log.isOn) core.use(Rewriter).openFolder();
    if (saves) dump.claim();
    this.folder = config.get(dir);
    if (!appends) log.turnOff();
    else if (!log.isOn) this.startAppending(log);
    dump.updateRefusal();
    if (saves || appends) this.stopTicking ??= core.use(Scheduler).timers.every(TICK_MS, () => this.tick());
  }

  private tick(): void {
    const { core } = this;
    const log = core.use(AppendLog);
    if (log.isOn) core.use(Rewriter).requestIfDue();
    if (log.isOn) log.tick();
    core.use(DumpFile).requestIfDue();
  }

  private load(isAofChosen: boolean): void {
    const { core } = this;
    const started = stopwatch();
    const dump = core.use(DumpFile);
    if (core.config.get(savePoints).length > 0) dump.claim();
    if (core.config.get(appendOnly)) {
      core.use(AppendLog).turnOn(core.use(Rewriter));
      this.lastLoad = recoverFromAof(core, isAofChosen);
      this.dropExpired();
    } else {
      this.lastLoad = recoverFromDump(core);
    }
    dump.forgetChanges();
    const keys = this.keyCount;
    const seconds = ((stopwatch() - started) / 1000).toFixed(3);
    if (keys > 0) core.log('notice', `DB loaded from disk: ${keys} keys in ${seconds} seconds`);
  }

  private get keyCount(): number {
    return this.core.databases.reduce((sum, { table }) => sum + table.size, 0);
  }

  /** An AOF is loaded with all that has expired since, which now goes by deletions that the AOF records. */
  private dropExpired(): void {
    const { core, keyCount, lastLoad } = this;
    core.expiry.runToEnd();
    core.hooks.clockMoved.emit();
    if (lastLoad !== undefined) lastLoad.expiredKeys += keyCount - this.keyCount;
  }

  private startAppending(log: AppendLog): void {
    log.turnOn(this.core.use(Rewriter));
    log.rebase();
  }

  private release(): void {
    const { core } = this;
    this.stopTicking?.();
    core.peek(SaveQueue)?.cancelAll();
    core.peek(AppendLog)?.turnOff();
    core.peek(DumpFile)?.lock.release();
    core.peek(Rewriter)?.lock.release();
  }
}
