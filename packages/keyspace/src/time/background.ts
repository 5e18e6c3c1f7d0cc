import { stackOf } from '../config/user-data';
import type { Core } from '../runtime/core';
import { stopwatch } from './stopwatch';
import { type Cancel, realTimers } from './timers';

/** In order of urgency. */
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
/** Where busy clients keep urgent work waiting, its slice grows to this share of the wait, or it would fall ever further behind. */
const SHARE_OF_WAIT = 0.5;
const MAX_SLICE_MS = 25;

/** Runs housekeeping between commands. With no job there is no timer. */
export class Background {
  tickMs = 100;
  /** DEBUG PAUSE-CRON. */
  isPaused = false;

  private readonly jobs: Job[] = [];
  private cancelTick: Cancel | undefined = undefined;
  /** When the next tick is wanted. */
  private next = Next.Done;
  private lastFailure = '';
  /** Since when, by `stopwatch()`, the tick has been urgent. */
  private urgentSince = 0;

  constructor(private readonly core: Core) {}

  schedule(job: Job, when = Next.Later): void {
    if (!job.isScheduled) this.jobs.push(job);
    job.isScheduled = true;
    if (when > this.next) this.arm(when);
  }

  close(): void {
    this.arm(Next.Done);
  }

  /** Gives each job one time slice, unless a script is half done. */
  tick(): void {
    const waited = this.next === Next.Soon ? stopwatch() - this.urgentSince : 0;
    const sliceMs = Math.max(SLICE_MS, Math.min(waited * SHARE_OF_WAIT, MAX_SLICE_MS));
    this.arm(Next.Done);
    const mayRun = !this.isPaused && this.core.depth === 0;
    for (const job of this.jobs.splice(0)) {
      job.isScheduled = false;
      const next = mayRun ? this.run(job, sliceMs) : Next.Later;
      if (next !== Next.Done) this.schedule(job, next);
    }
    this.urgentSince = stopwatch();
  }

  /** An error that reached the timer would end the process, and the data with it. */
  private run(job: Job, sliceMs: number): Next {
    try {
      return job.run(stopwatch() + sliceMs);
    } catch (error) {
      const failure = `Internal error in background work: ${stackOf(this.core, error)}`;
      if (String(error) !== this.lastFailure) this.core.log('warning', failure);
      this.lastFailure = String(error);
      return Next.Later;
    }
  }

  /** Urgent work ends by itself and a caller may be awaiting it, so only that keeps the process alive. */
  private arm(when: Next): void {
    this.cancelTick?.();
    this.next = when;
    if (when === Next.Soon) this.urgentSince = stopwatch();
    if (when === Next.Done || this.core.isClosed) return;
    this.cancelTick =
      when === Next.Soon
        ? realTimers.after(0, () => this.tick())
        : tickWeakly(new WeakRef(this), this.tickMs);
  }
}

/** The timer keeps neither the process nor a forgotten engine alive. */
function tickWeakly(background: WeakRef<Background>, delay: number): Cancel {
  return realTimers.afterUnref(delay, () => background.deref()?.tick());
}
