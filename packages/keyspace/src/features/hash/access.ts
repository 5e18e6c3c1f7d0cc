// How commands reach fields. An expired field is hidden until it is deleted: on a primary that happens
// as soon as a command names it, and on a replica only when the primary says so.

import type { Slice } from '@russet/bytes';
import type { ReadonlyHash } from '@russet/containers/internals';
import { HASH, type Hash, NO_DEADLINE } from '@russet/containers/internals';
import type { Database } from '../../data/database';
import type { ReadonlyEntry } from '../../data/entry';
import { EventClass } from '../../data/events';
import type { Core } from '../../runtime/core';
import { notifyFields, removeExpiredHash, reportExpired, trackDeadlines } from './field-expiry';

/** Leaves the clock unread where there is no deadline. */
export function isExpired(core: Core, deadline: number | undefined): boolean {
  return deadline !== undefined && deadline !== NO_DEADLINE && core.hasPassed(deadline);
}

export function hasExpiredFields(core: Core, hash: ReadonlyHash): boolean {
  return isExpired(core, hash.earliestDeadline);
}

/** A field's value in place, unless it has expired. */
export function liveValue(core: Core, hash: ReadonlyHash | undefined, field: Slice): Slice | undefined {
  if (hash === undefined) return undefined;
  return hasExpiredFields(core, hash) && isExpired(core, hash.deadlineOf(field))
    ? undefined
    : hash.read(field);
}

function deleteExpired(core: Core, hash: Hash, fields: Slice[]): Slice[] {
  return fields.filter((field) => isExpired(core, hash.deadlineOf(field)) && hash.delete(field));
}

/** Deletes those of `fields` that have expired, even the hash's last. The key must be open for writing. */
export function expireNamed(db: Database, key: Slice, hash: Hash, fields: Slice[]): void {
  const expired = deleteExpired(db.core, hash, fields);
  if (expired.length > 0) reportExpired(db, key, hash, expired);
}

/** As `expireNamed`, for any open key, which goes with its last field. Undefined if it has gone. */
function withoutExpired(db: Database, key: Slice, entry: ReadonlyEntry, fields: Slice[]): Hash | undefined {
  const hash = db.writable(entry).as(HASH);
  const expired = deleteExpired(db.core, hash, fields);
  if (hash.size > 0) {
    if (expired.length > 0) reportExpired(db, key, hash, expired);
    return hash;
  }
  // Here Redis tells of the last field only by the key's deletion.
  reportExpired(db, key, hash, expired, expired.slice(0, -1));
  removeExpiredHash(db, key, entry);
  return undefined;
}

/** The hash at `args[1]`, for reading the fields that the other arguments name. */
export function readHash(db: Database, args: Slice[]): ReadonlyHash | undefined {
  const entry = db.read(args[1]);
  if (entry === undefined) return undefined;
  const hash = entry.as(HASH);
  if (!hasExpiredFields(db.core, hash) || !db.core.mayExpire) return hash;
  return withoutExpired(db, args[1], entry, args.slice(2));
}

/** For a command that changes a field by its present value. Undefined if there is no such hash. */
export function writeHash(db: Database, key: Slice, field: Slice): Hash | undefined {
  const entry = db.write(key);
  if (entry === undefined) return undefined;
  const hash = entry.as(HASH);
  return hasExpiredFields(db.core, hash) ? withoutExpired(db, key, entry, [field]) : hash;
}

/** One field of an open key of any type, as SORT's patterns read it. */
export function readField(db: Database, key: Slice, entry: ReadonlyEntry, field: Slice): Slice | undefined {
  if (entry.type !== 'hash') return undefined;
  const hash = entry.as(HASH);
  const mustExpire = hasExpiredFields(db.core, hash) && db.core.mayExpire;
  return liveValue(db.core, mustExpire ? withoutExpired(db, key, entry, [field]) : hash, field);
}

/** Whether anybody may want to be told which fields changed. Common commands list them only then. */
export function wantsFields({ core }: Database): boolean {
  return (core.wantedEvents & EventClass.Hash) !== 0;
}

/** Reports a command's change to some fields, if there are any. */
export function fieldsChanged(db: Database, key: Slice, hash: Hash, event: string, fields: Slice[]): void {
  if (fields.length === 0) return;
  trackDeadlines(db, key, hash);
  db.changed(key, EventClass.Hash, event, fields.length);
  notifyFields(db, key, event, fields);
}

/** Reports a command's change to one field, whose deadline stays as it was. */
export function fieldChanged(db: Database, key: Slice, event: string, field: Slice): void {
  db.changed(key, EventClass.Hash, event);
  if (wantsFields(db)) notifyFields(db, key, event, [field]);
}

export function fieldsOfPairs(pairs: Slice[]): Slice[] {
  return pairs.filter((_, i) => i % 2 === 0);
}
