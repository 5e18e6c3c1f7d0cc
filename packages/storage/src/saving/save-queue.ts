import {
  type Core,
  INT_MAX,
  integer,
  type SaveOptions,
  SlicedSave,
  setting,
  stopwatch,
} from '@russet/keyspace/host';
import { type Cancel, Scheduler, type Timers } from './timers';

export const keySaveDelay = setting({
  name: 'rdb-key-save-delay',
  type: integer(0, INT_MAX),
  default: 0,
  summary: 'For tests: the least time, in microseconds, that a background save takes for each key.',
});

/** Something that wants the data of one instant, as an RDB file. It gets either `end` or `abandon`, or both if `end` fails. */
export interface SaveJob {
  /** Says whether the job is ready to begin. If not it is asked again, for a few seconds at most. */
  prepare?(): boolean;
  /** Called at that instant, between commands: the feed has had every earlier change and no later one. */
  begin(): SaveOptions;
  /** Also called in the middle of commands, so it must only queue the chunk, which is the job's to keep. */
  write(chunk: Uint8Array): void;
  /** While true, only keys that are about to change are saved. */
  readonly isCongested: boolean;
  /** After the last chunk. The next job waits for the promise. */
  end(cancellation: AbortSignal): Promise<void> | undefined;
  /** With no error, the job was cancelled. */
  abandon(error?: Error): void;
}

interface Run {
  job: SaveJob;
  startedAt: number;
  totalKeys: number;
  save: SlicedSave | undefined;
  cancellation: AbortController;
}

const SLICE_MS = 2;
const WAIT_MS = 2;
const LONGEST_PREPARATION_MS = 5000;

/** Runs background saves one after another, since an engine has one snapshot at a time. */
export class SaveQueue {
  private waiting: SaveJob[] = [];
  private run: Run | undefined = undefined;
  private cancelTimer: Cancel | undefined = undefined;

  constructor(private readonly core: Core) {}

  get current(): SaveJob | undefined {
    return this.run?.job;
  }

  get progress(): { savedKeys: number; totalKeys: number } {
    return { savedKeys: this.run?.save?.savedKeys ?? 0, totalKeys: this.run?.totalKeys ?? 0 };
  }

  has(job: SaveJob): boolean {
    return this.current === job || this.waiting.includes(job);
  }

  /** If nothing else is being saved, the job begins now, or as soon as the running command ends. */
  add(job: SaveJob): void {
    if (!this.has(job)) this.waiting.push(job);
    this.beginNext();
  }

  /** Does nothing to a job that is over. */
  cancel(job: SaveJob): void {
    this.waiting = this.waiting.filter((other) => other !== job);
    if (this.run?.job === job) this.abandon(this.run);
  }

  cancelAll(): void {
    this.waiting = [];
    if (this.run !== undefined) this.abandon(this.run);
  }

  private get timers(): Timers {
    return this.core.use(Scheduler).timers;
  }

  private readonly beginNext = (): void => {
    const { core } = this;
    const isDue = this.run === undefined && this.waiting.length > 0 && !core.isClosed;
    core.hooks.unitEnded.listen(this.beginNext, isDue && core.depth > 0);
    if (!isDue || core.depth > 0) return;
    const run: Run = {
      job: this.waiting.shift() as SaveJob,
      startedAt: stopwatch(),
      totalKeys: core.databases.reduce((sum, { table }) => sum + table.size, 0),
      save: undefined,
      cancellation: new AbortController(),
    };
    this.run = run;
    this.begin(run);
  };

  private begin(run: Run): void {
    const { core } = this;
    if (core.depth === 0 && !SlicedSave.prepare(core, stopwatch() + SLICE_MS)) {
      this.cancelTimer = this.timers.soon(() => this.begin(run));
      return;
    }
    const isOverdue = stopwatch() > run.startedAt + LONGEST_PREPARATION_MS;
    if (core.depth > 0 || (!isOverdue && run.job.prepare?.() === false)) {
      this.cancelTimer = this.timers.after(WAIT_MS, () => this.begin(run));
      return;
    }
    try {
      const options = run.job.begin();
      if (this.run !== run) return;
      const save = new SlicedSave(core, (chunk) => run.job.write(chunk), options);
      run.save = save;
      this.cancelTimer = this.timers.soon(() => this.step(run, save));
    } catch (error) {
      this.abandon(run, error as Error);
    }
  }

  private async step(run: Run, save: SlicedSave): Promise<void> {
    const delay = this.core.config.get(keySaveDelay) / 1000;
    const now = stopwatch();
    if (run.job.isCongested || this.core.depth > 0 || now < run.startedAt + run.totalKeys * delay) {
      this.cancelTimer = this.timers.after(WAIT_MS, () => this.step(run, save));
      return;
    }
    try {
      if (!save.step(now + SLICE_MS)) {
        if (this.run === run) this.cancelTimer = this.timers.soon(() => this.step(run, save));
        return;
      }
      const ending = run.job.end(run.cancellation.signal);
      if (ending !== undefined) await ending;
    } catch (error) {
      this.abandon(run, error as Error);
    }
    if (this.run !== run) return;
    this.run = undefined;
    this.beginNext();
  }

  private abandon(run: Run, error?: Error): void {
    if (this.run !== run) return;
    this.run = undefined;
    this.cancelTimer?.();
    run.save?.cancel();
    run.cancellation.abort();
    run.job.abandon(error);
    this.beginNext();
  }
}
