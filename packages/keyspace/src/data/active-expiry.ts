import type { Core } from '../runtime/core';
import { type Job, Next } from '../time/background';
import { stopwatch } from '../time/stopwatch';
import type { Database } from './database';
import type { Deadlines } from './deadlines';
import { KeyCopy } from './key-copy';

/** Deadlines read between looks at the time; deleting a key counts as many. */
const WORK_PER_CHECK = 16384;
const WORK_PER_DELETION = 256;

/** Deletes expired keys that nobody asks for, by sweeping each database's deadlines in time slices. */
export class ActiveExpiry implements Job {
  isScheduled = false;
  /** DEBUG SET-ACTIVE-EXPIRE. */
  isEnabled = true;
  private databaseIndex = 0;
  /** Slots from here up have been seen in this sweep. */
  private slot = 0;
  private sweeping: Deadlines | undefined = undefined;

  constructor(private readonly core: Core) {}

  start(): void {
    this.core.background.schedule(this);
  }

  run(until: number): Next {
    const { databases } = this.core;
    if (!this.isEnabled || !this.core.mayExpire) return Next.Later;
    for (; this.databaseIndex < databases.length; this.databaseIndex++) {
      while (!this.sweep(databases[this.databaseIndex])) if (stopwatch() > until) return Next.Soon;
    }
    this.databaseIndex = 0;
    return databases.some(({ table }) => table.deadlines.count > 0) ? Next.Later : Next.Done;
  }

  /** Deletes everything that is due, however long it takes. */
  runToEnd(): void {
    this.abandonSweep();
    this.databaseIndex = 0;
    this.run(Number.POSITIVE_INFINITY);
  }

  /** Downwards, since a removal fills its slot from the top, which has been seen. Says whether it finished. */
  private sweep(database: Database): boolean {
    const { deadlines } = database.table;
    const now = this.core.clock.now();
    if (this.sweeping !== deadlines) {
      this.abandonSweep();
      deadlines.trim();
      if (deadlines.earliest >= now) return true;
      this.sweeping = deadlines;
      this.slot = deadlines.count;
      deadlines.earliest = Number.POSITIVE_INFINITY;
    }
    const name = this.core.reuse(KeyCopy);
    let slot = Math.min(this.slot, deadlines.count);
    for (let work = 0; slot > 0 && work < WORK_PER_CHECK; work++) {
      const time = deadlines.slots.timeAt(--slot);
      if (time < now) {
        this.expire(database, deadlines.slots.refAt(slot), name);
        work += WORK_PER_DELETION;
        // A client that the deletion woke may have deleted more.
        slot = Math.min(slot, deadlines.count);
      } else if (time < deadlines.earliest) {
        deadlines.earliest = time;
      }
    }
    this.slot = slot;
    if (slot > 0) return false;
    this.sweeping = undefined;
    deadlines.trim();
    return true;
  }

  /** A sweep that stops early has not seen every deadline, so its bound is no bound. */
  private abandonSweep(): void {
    if (this.sweeping !== undefined) this.sweeping.earliest = Number.NEGATIVE_INFINITY;
    this.sweeping = undefined;
  }

  private expire(database: Database, ref: number, name: KeyCopy): void {
    this.core.atomically(() => {
      const entry = database.open(ref);
      database.drop(name.take(entry), entry, 'expired');
    });
  }
}
