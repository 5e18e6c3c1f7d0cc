import { stopwatch } from './stopwatch';
export enum Next {
  /** Nothing is left; the job will be scheduled again when there is. */
  Done,
  /** At the next tick. */
  Later,
  /** As soon as clients have had a turn. */
  Soon,
}

export interface Job {
  /** Belongs to `Background`. */
  isScheduled: boolean;
  /** Works until about `until`, a value of `stopwatch()`. */
  run(until: number): Next;
}

const SLICE_MS = 2;

/** Runs housekeeping between commands. With no job there is no timer. */
export class Background {
  tickMs = 100;
  /** DEBUG PAUSE-CRON. */
  isPaused = false;
  private jobs: Job[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined = undefined;
  private isClosed = false;

  /** `isBusy` holds jobs back, as while a script has yielded. */
  constructor(private readonly isBusy: () => boolean) {}

  schedule(job: Job, when = Next.Later): void {
    if (!job.isScheduled) this.jobs.push(job);
    job.isScheduled = true;
    if (when === Next.Soon) this.arm(0);
    else if (this.timer === undefined) this.arm(this.tickMs);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
  }

  /** Gives each job one time slice. */
  tick(): void {
    let isUrgent = false;
    for (const job of this.isPaused || this.isBusy() ? [] : [...this.jobs]) {
      const next = job.run(stopwatch() + SLICE_MS);
      isUrgent ||= next === Next.Soon;
      job.isScheduled = next !== Next.Done;
    }
    this.jobs = this.jobs.filter((job) => job.isScheduled);
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.jobs.length > 0) this.arm(isUrgent ? 0 : this.tickMs);
  }

  private arm(delay: number): void {
    clearTimeout(this.timer);
    if (!this.isClosed) this.timer = tickWeakly(new WeakRef(this), delay);
  }
}

/** The timer keeps neither the process nor a forgotten engine alive. */
function tickWeakly(background: WeakRef<Background>, delay: number): ReturnType<typeof setTimeout> {
  const timer = setTimeout(() => background.deref()?.tick(), delay);
  timer.unref?.();
  return timer;
}
