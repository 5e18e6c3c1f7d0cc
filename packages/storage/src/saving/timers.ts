export type Cancel = () => void;

/** All of this package's waiting. */
export interface Timers {
  /** As soon as waiting input has had a turn. */
  soon(task: () => void): Cancel;
  after(milliseconds: number, task: () => void): Cancel;
  /** Does not keep a process alive. */
  every(milliseconds: number, task: () => void): Cancel;
}

export const standardTimers: Timers = {
  soon: (task) => standardTimers.after(0, task),
  after(milliseconds, task) {
    const timer = setTimeout(task, milliseconds);
    return () => clearTimeout(timer);
  },
  every(milliseconds, task) {
    const timer = setInterval(task, milliseconds);
    timer.unref?.();
    return () => clearInterval(timer);
  },
};

/** An engine's timers. */
export class Scheduler {
  timers = standardTimers;
}
