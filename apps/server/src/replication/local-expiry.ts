import { Slice } from '@russet/bytes';
import { type Core, type Database, type Job, Next, stopwatch } from '@russet/keyspace/host';

/** Expires the keys that clients of a writable replica gave deadlines to, since no primary will. */
export class LocalExpiry implements Job {
  isScheduled = false;
  /** As `database:key`, the next to look at first. */
  private readonly keys = new Set<string>();

  constructor(private readonly core: Core) {}

  watch(isOn: boolean): void {
    this.core.hooks.keyChanged.listen(this.onKeyChanged, isOn);
  }

  run(until: number): Next {
    const { core, keys } = this;
    if (!core.isReplica) keys.clear();
    let left = core.areWritesPaused ? 0 : keys.size;
    for (const name of keys) {
      if (left-- === 0 || stopwatch() > until) break;
      keys.delete(name);
      if (core.atomically(() => this.outlivesLook(name))) keys.add(name);
    }
    return keys.size > 0 ? Next.Later : Next.Done;
  }

  /** Deletes the key if it is due, and says whether it is still waiting for a deadline. */
  private outlivesLook(name: string): boolean {
    const database = this.core.databases[Number.parseInt(name, 10)];
    const key = Slice.fromLatin1(name.slice(name.indexOf(':') + 1));
    const entry = database.findStored(key);
    if (entry === undefined || !database.hasExpired(entry)) return entry?.hasDeadline === true;
    database.drop(key, entry, 'expired');
    return false;
  }

  private readonly onKeyChanged = (database: Database, key: Slice): void => {
    const { core, keys } = this;
    if (core.isReplaying) {
      if (keys.size > 0) keys.delete(`${database.index}:${key.latin1()}`);
    } else if (database.findStored(key)?.hasDeadline) {
      keys.add(`${database.index}:${key.latin1()}`);
      core.background.schedule(this);
    }
  };
}
