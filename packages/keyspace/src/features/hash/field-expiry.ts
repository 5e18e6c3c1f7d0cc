import { Slice } from '@russet/bytes';
import type { ReadonlyHash } from '@russet/containers/internals';
import { Encoding, HASH, type Hash, NO_DEADLINE } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Core } from '../../runtime/core';
import { type Job, Next } from '../../time/background';
import { stopwatch } from '../../time/stopwatch';

const FIELDS_PER_STEP = 1000;

/** Deletes expired fields that nobody asks for, in the order of each table's `HashSchedule`. */
export class FieldExpiry implements Job {
  isScheduled = false;

  constructor(private readonly core: Core) {
    const { hooks } = core;
    hooks.collectionStored.listen((db, key, entry) => {
      if (entry.type === 'hash') trackDeadlines(db, key, entry.as(HASH));
    });
    hooks.collectionDropped.listen(({ table }, key) => table.hashSchedule.delete(key));
    hooks.tableReplaced.listen(({ table }) => {
      if (table.hashSchedule.size > 0) core.background.schedule(this);
    });
    hooks.clockMoved.listen(() => this.run(Number.POSITIVE_INFINITY));
  }

  run(until: number): Next {
    const { databases, expiry, mayExpire } = this.core;
    if (!expiry.isEnabled || !mayExpire) return Next.Later;
    // One step for each database in turn, so that a busy one starves no other.
    while (databases.filter((db) => this.step(db)).length > 0) {
      if (stopwatch() > until) return Next.Soon;
    }
    return databases.some(({ table }) => table.hashSchedule.size > 0) ? Next.Later : Next.Done;
  }

  /** Works on the hash that is due first, and says whether there was one. */
  private step(db: Database): boolean {
    const { core } = this;
    const { hashSchedule } = db.table;
    if (!core.hasPassed(hashSchedule.earliestDeadline)) return false;
    const key = hashSchedule.earliestKey();
    core.atomically(() => {
      // Looking the key up is enough to delete it if it has expired as a whole.
      const entry = db.find(key);
      if (entry === undefined) return;
      const count = expireDueFields(db, key, entry);
      core.stats.activelyExpiredFields += count;
      // A command that ran out of memory half way can leave the schedule early.
      if (count === 0) trackDeadlines(db, key, entry.as(HASH));
    });
    return true;
  }
}

/** Call it after any change to a hash that may have moved its earliest deadline. */
export function trackDeadlines({ core, table }: Database, key: Slice, hash: ReadonlyHash): void {
  if (hash.cell.encoding === Encoding.HashListpack) return;
  const deadline = hash.earliestDeadline;
  if (deadline === NO_DEADLINE) {
    table.hashSchedule.delete(key);
  } else {
    table.hashSchedule.set(key, deadline);
    core.background.schedule(core.use(FieldExpiry));
  }
}

/** The event that names the fields, which follows the key's own. */
export function notifyFields(db: Database, key: Slice, event: string, fields: Slice[]): void {
  if (db.core.wantedEvents & EventClass.Hash) db.core.hooks.fieldEvent.emit(db, key, { event, fields });
}

/** Counts fields that were deleted for their deadline, and tells the feed. */
export function recordExpired({ core, index }: Database, key: Slice, fields: Slice[]): void {
  core.stats.expiredFields += fields.length;
  for (const field of fields) core.feed.appendForAll(index, ['HDEL', key, field]);
}

/** The second half of the write gate, for expired fields. It is no command's change, so it is not counted as one. */
export function reportExpired(db: Database, key: Slice, hash: Hash, fields: Slice[], told = fields): void {
  recordExpired(db, key, fields);
  trackDeadlines(db, key, hash);
  db.core.hooks.keyChanged.emit(db, key, 'expired');
  if (told.length === 0) return;
  db.notify(key, EventClass.Hash, 'hexpired');
  notifyFields(db, key, 'hexpired', told);
}

/** Deletes a hash whose last field has expired. */
export function removeExpiredHash(db: Database, key: Slice, entry: ReadonlyEntry): void {
  db.remove(key, entry);
  db.notify(key, EventClass.Generic, 'del');
}

/** Deletes a step's worth of expired fields, and the key if they are all that it has. Returns how many. */
export function expireDueFields(db: Database, key: Slice, entry: ReadonlyEntry): number {
  const hash = db.writable(entry).as(HASH);
  const fields = hash.expire(db.core.now, FIELDS_PER_STEP).map((field) => new Slice(field));
  if (fields.length > 0) reportExpired(db, key, hash, fields);
  if (hash.size === 0) removeExpiredHash(db, key, entry);
  return fields.length;
}
