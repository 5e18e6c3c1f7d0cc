import type { Core, LoadReport } from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { Rewriter } from './aof/rewriter';
import { DumpFile } from './dump-file';
import { removeFile } from './files';
import { recoverFromAof, recoverFromDump } from './recovery';
import { temporaryPathOf } from './replacement';
import { SaveQueue } from './save-queue';
import { appendOnly, checkFolder, dir, savePoints } from './settings';

const DEFAULT_SAVE_POINTS = '3600 1 300 100 60 10000';
const TICK_MS = 1000;

/** A server's files as a whole: loads them, follows the settings, and does what is due each second. */
export class Storage {
  lastLoad: LoadReport | undefined = undefined;
  /** The data has been replaced behind the feed's back. */
  onReplaced: () => void = () => {};
  /** The `dir` in force, once the files are open. */
  private folder: string | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => this.release());
  }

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
  }

  /** Brings the files in line with the settings, or throws and changes nothing. */
  reconfigure(): void {
    if (this.folder === undefined) return;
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
    if (saves || appends) this.timer ??= setInterval(() => this.tick(), TICK_MS).unref();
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
    const started = performance.now();
    const dump = core.use(DumpFile);
    if (core.config.get(savePoints).length > 0) removeFile(temporaryPathOf(dump.claim()));
    if (core.config.get(appendOnly)) {
      core.use(AppendLog).turnOn();
      this.lastLoad = recoverFromAof(core, isAofChosen);
      this.dropExpired();
    } else {
      this.lastLoad = recoverFromDump(core);
    }
    dump.forgetChanges();
    const keys = this.keyCount;
    const seconds = ((performance.now() - started) / 1000).toFixed(3);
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
    log.turnOn();
    log.rebase();
  }

  private release(): void {
    const { core } = this;
    clearInterval(this.timer);
    core.peek(SaveQueue)?.cancelAll();
    core.peek(AppendLog)?.turnOff();
    core.peek(DumpFile)?.lock.release();
    core.peek(Rewriter)?.lock.release();
  }
}
