import { type Cancel, realTimers } from '@russet/keyspace/host';

export type { Cancel };

/** All of this package's waiting. */
export interface Timers {
  /** As soon as waiting input has had a turn. */
  soon(task: () => void): Cancel;
  after(milliseconds: number, task: () => void): Cancel;
  /** Does not keep a process alive. */
  every(milliseconds: number, task: () => void): Cancel;
}

/** An engine's timers. */
export class Scheduler {
  timers: Timers = realTimers;
}
