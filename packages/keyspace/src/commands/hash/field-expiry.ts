import { Slice } from '@russet/bytes';
import { Encoding, HASH, Hash, NO_DEADLINE } from '@russet/containers';
import type { Database } from '../../data/database';
import type { Entry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { KeyTable } from '../../data/key-table';
import { type Job, Next } from '../../runtime/background';
import type { Core } from '../../runtime/core';

const FIELDS_PER_STEP = 1000;
const NO_VALUE = new Slice();

/**
 * Deletes expired fields that nobody asks for. Each key table has a schedule, itself a hash: its fields
 * name the hashes that have deadlines, and each is due when that hash's first field is.
 */
export class FieldExpiry implements Job {
  isScheduled = false;
  /** By table, so that a schedule follows its keys through SWAPDB and loading, and goes with a flush. */
  private readonly schedules = new WeakMap<KeyTable, Hash>();

  constructor(private readonly core: Core) {
    const { hooks } = core;
    hooks.collectionStored.listen((db, key, entry) => {
      if (entry.type === 'hash') trackDeadlines(db, key, entry.as(HASH));
    });
    hooks.collectionDropped.listen(({ table }, key) => {
      if (table.hashesWithDeadlines > 0) this.reschedule(table, key, NO_DEADLINE);
    });
    hooks.tableReplaced.listen(({ table }) => {
      if (table.hashesWithDeadlines > 0) core.background.schedule(this);
    });
    hooks.clockMoved.listen(() => this.run(Number.POSITIVE_INFINITY));
  }

  reschedule(table: KeyTable, key: Slice, deadline: number): void {
    const schedule = this.schedules.get(table) ?? new Hash({ hashMaxListpackEntries: 0 });
    if (deadline === NO_DEADLINE) {
      schedule.delete(key);
    } else if (!schedule.setDeadline(key, deadline)) {
      schedule.set(key, NO_VALUE);
      schedule.setDeadline(key, deadline);
      this.schedules.set(table, schedule);
      this.core.background.schedule(this);
    }
    table.hashesWithDeadlines = schedule.size;
  }

  run(until: number): Next {
    const { databases, expiry, mayExpire } = this.core;
    if (!expiry.isEnabled || !mayExpire) return Next.Later;
    // One step for each database in turn, so that a busy one starves no other.
    while (databases.filter((db) => this.step(db)).length > 0) {
      if (performance.now() > until) return Next.Soon;
    }
    return databases.some(({ table }) => table.hashesWithDeadlines > 0) ? Next.Later : Next.Done;
  }

  /** Works on the hash that is due first, and says whether there was one. */
  private step(db: Database): boolean {
    const { core } = this;
    if (db.table.hashesWithDeadlines === 0) return false;
    const schedule = this.schedules.get(db.table) as Hash;
    if (!core.hasPassed(schedule.earliestDeadline)) return false;
    const key = schedule.cursor.earliest().field.clone();
    core.atomically(() => {
      // Looking the key up is enough to delete it if it has expired as a whole.
      const entry = db.find(key);
      if (entry === undefined) return;
      const count = expireDueFields(db, key, entry, FIELDS_PER_STEP);
      core.stats.activelyExpiredFields += count;
      // A command that ran out of memory half way can leave the schedule early.
      if (count === 0) trackDeadlines(db, key, entry.as(HASH));
    });
    return true;
  }
}

/** Call it after any change to a hash that may have moved its earliest deadline. */
export function trackDeadlines({ core, table }: Database, key: Slice, hash: Hash): void {
  if (hash.cell.encoding === Encoding.HashListpack) return;
  const deadline = hash.earliestDeadline;
  if (deadline !== NO_DEADLINE || table.hashesWithDeadlines > 0) {
    core.use(FieldExpiry).reschedule(table, key, deadline);
  }
}

/** The event that names the fields, which follows the key's own. */
export function notifyFields(db: Database, key: Slice, event: string, fields: Slice[]): void {
  if (db.core.wantedEvents & EventClass.Hash) db.core.hooks.fieldEvent.emit(db, key, { event, fields });
}

/** Counts fields that were deleted for their deadline, and tells the feed. */
export function recordExpired({ core, index }: Database, key: Slice, fields: Slice[]): void {
  core.stats.expiredFields += fields.length;
  for (const field of fields) core.feed.append(index, ['HDEL', key, field]);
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
export function removeExpiredHash(db: Database, key: Slice, entry: Entry): void {
  db.remove(key, entry);
  db.notify(key, EventClass.Generic, 'del');
}

/** Deletes up to `limit` expired fields, and the key if they are all that it has. Returns how many. */
export function expireDueFields(db: Database, key: Slice, entry: Entry, limit?: number): number {
  const hash = entry.as(HASH);
  db.preserve(entry);
  const fields = hash.expire(db.core.now, limit).map((field) => new Slice(field));
  if (fields.length > 0) reportExpired(db, key, hash, fields);
  if (hash.size === 0) removeExpiredHash(db, key, entry);
  return fields.length;
}
