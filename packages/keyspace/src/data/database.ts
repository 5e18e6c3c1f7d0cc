import { copyBytes, type Int64, type Ref, type Slice } from '@russet/bytes/internals';
import { Encoding, type StoredCell, setTag, type ValueType } from '@russet/containers/internals';
import { lazyEviction, lazyExpire } from '../config/engine-settings';
import type { Core } from '../runtime/core';
import type { Entry, ReadonlyEntry } from './entry';
import { EventClass } from './events';
import { HANDLE_BYTES, KeyTable, SLOT_BYTES, Tag } from './key-table';

/** What `set` and `store` do about the key's deadline: give it this one, keep the old one, or clear it. */
export type NewDeadline = Int64 | 'keep' | undefined;

/** What `write` has just given for a key, with null for nothing. */
type Opened = Entry | null;

/**
 * One numbered database, and the gate that every change passes. The gate has two halves:
 * what opens a key for writing lets a snapshot save the old value first, and all else gives a `ReadonlyEntry`;
 * `changed` runs after it and tells WATCH, tracking, blocked clients, subscribers and the write feed.
 */
export class Database {
  table: KeyTable;

  constructor(
    readonly core: Core,
    readonly index: number,
  ) {
    this.table = new KeyTable(core.context);
  }

  /** The key if it is live, leaving no trace in statistics or its idle time. */
  find(key: Slice): ReadonlyEntry | undefined {
    return this.lookUp(key, this.table.dict.hash(key), false);
  }

  /** The key as it is in the table, even if it has expired. */
  findStored(key: Slice): ReadonlyEntry | undefined {
    const ref = this.table.dict.find(key);
    return ref === 0 ? undefined : this.open(ref);
  }

  /** Counts as a hit or a miss, but not as a use of the key. */
  peek(key: Slice): ReadonlyEntry | undefined {
    const entry = this.find(key);
    if (entry !== undefined) {
      this.core.stats.keyspaceHits++;
    } else {
      this.core.stats.keyspaceMisses++;
      this.notify(key, EventClass.KeyMiss, 'keymiss');
    }
    return entry;
  }

  read(key: Slice): ReadonlyEntry | undefined {
    const entry = this.peek(key);
    if (entry !== undefined && this.core.access.countsReads) this.core.access.touch(entry as Entry);
    return entry;
  }

  /** Opens a key that may be about to change. */
  write(key: Slice, hash = this.table.dict.hash(key)): Entry | undefined {
    const entry = this.lookUp(key, hash, true);
    if (entry === undefined) return undefined;
    this.writable(entry);
    this.core.access.touch(entry);
    return entry;
  }

  /** The key's value, empty if it is new. Check the arguments first: no key may be left empty. */
  writeOrCreate<Value>(key: Slice, type: ValueType<Value>): Value {
    const hash = this.table.dict.hash(key);
    let entry = this.write(key, hash);
    if (entry === undefined) {
      entry = this.create(key, hash, 0);
      type.initialise(entry);
    }
    return entry.as(type);
  }

  /**
   * Creates or replaces a key, with room for `length` flat bytes that the caller then writes. What `write` has just
   * given for the key spares a look-up.
   */
  set(key: Slice, encoding: Encoding, length: number, deadline?: NewDeadline, opened?: Opened): Entry {
    const hash = opened ? 0 : this.table.dict.hash(key);
    const old = opened === undefined ? this.write(key, hash) : (opened ?? undefined);
    if (deadline === 'keep') deadline = old?.deadline;
    if (deadline !== undefined) {
      this.table.deadlines.reserve();
      this.core.expiry.start();
    }
    const entry = old ?? this.create(key, hash, deadline === undefined ? length : length + SLOT_BYTES);
    const { object, type } = entry;
    entry.reset(encoding, length, deadline);
    if (old === undefined) return entry;
    if (type !== 'string') this.core.hooks.collectionDropped.emit(this, key);
    if (object !== undefined) this.core.reclaimer.discard(object);
    this.notify(key, EventClass.Overwritten, 'overwritten');
    if (entry.type !== type) this.notify(key, EventClass.TypeChanged, 'type_changed');
    return entry;
  }

  setString(key: Slice, value: Slice, deadline?: NewDeadline): void {
    const entry = this.set(key, Encoding.String, value.length, deadline);
    value.copyTo(entry.bytes, entry.start);
  }

  /** Creates or replaces a key with a value built elsewhere in this engine's context. It takes over an object. */
  store(key: Slice, value: StoredCell, deadline?: NewDeadline, opened?: Opened): Entry {
    const { encoding, object } = value;
    const length = object === undefined ? value.end - value.start : HANDLE_BYTES;
    const entry = this.set(key, encoding, length, deadline, opened);
    if (object === undefined) copyBytes(value.bytes, value.start, value.end, entry.bytes, entry.start);
    else entry.holdObject(encoding, object);
    if (entry.type !== 'string') this.core.hooks.collectionStored.emit(this, key, entry);
    return entry;
  }

  /** As `store`, just after `write` has given `old`, and with no keyspace event: the caller sends its own. */
  storeQuietly(key: Slice, value: StoredCell, deadline: NewDeadline, old: Entry | undefined): Entry {
    const { core } = this;
    if (core.wantedEvents === 0) return this.store(key, value, deadline, old ?? null);
    return core.withoutEvents(this.store.bind(this, key, value, deadline, old ?? null));
  }

  /** Undefined makes the key persistent. The entry's bytes may move. */
  setDeadline(entry: ReadonlyEntry, deadline: Int64 | undefined): void {
    this.writable(entry).storeDeadline(deadline);
    if (deadline !== undefined) this.core.expiry.start();
  }

  /** Says whether there was a live key. */
  delete(key: Slice): boolean {
    const entry = this.lookUp(key, this.table.dict.hash(key), true);
    if (entry !== undefined) this.remove(key, entry);
    return entry !== undefined;
  }

  /** Deletes a collection that has lost its last element, with the event for that. */
  deleteEmptied(key: Slice): void {
    this.delete(key);
    this.changed(key, EventClass.Generic, 'del', 0);
  }

  /** Deletes an open key. `key` must not be the entry's own bytes, which are freed. */
  remove(key: Slice, entry: ReadonlyEntry): void {
    const { object } = this.writable(entry);
    this.detach(key, entry);
    if (object !== undefined) this.core.reclaimer.discard(object);
  }

  /** As `remove`, for a key whose value has been stored under another name. */
  detach(key: Slice, entry: ReadonlyEntry): void {
    const doomed = this.writable(entry);
    if (entry.type !== 'string') this.core.hooks.collectionDropped.emit(this, key);
    doomed.remove();
    this.core.reclaimer.start();
  }

  /** Deletes a key of the engine's own accord, and tells the feed so. */
  drop(key: Slice, entry: ReadonlyEntry, reason: 'expired' | 'evicted'): void {
    this.remove(key, entry);
    if (reason === 'expired') this.core.stats.expiredKeys++;
    else this.core.stats.evictedKeys++;
    const isLazy = this.core.config.get(reason === 'expired' ? lazyExpire : lazyEviction);
    this.core.feed.appendForAll(this.index, [isLazy ? 'UNLINK' : 'DEL', key]);
    this.core.hooks.keyChanged.emit(this, key, reason);
    this.notify(key, reason === 'expired' ? EventClass.Expired : EventClass.Evicted, reason);
  }

  /** Reports a change that a command made. Unless it calls `propagate`, the command goes to the feed as it is. */
  changed(key: Slice, eventClass: EventClass, event: string, count = 1): void {
    this.changedQuietly(key, count);
    this.notify(key, eventClass, event);
  }

  /** All but the keyspace event. */
  changedQuietly(key: Slice, count = 1): void {
    this.core.countChanges(count);
    this.core.hooks.keyChanged.emit(this, key, 'command');
  }

  /** Only the keyspace event. */
  notify(key: Slice, eventClass: EventClass, event: string): void {
    if (this.core.wantedEvents & eventClass) this.core.hooks.keyEvent.emit(this, key, event);
  }

  /** Puts other keys in place of the present ones, which become the caller's. */
  replaceTable(table: KeyTable): KeyTable {
    const old = this.table;
    this.table = table;
    if (table.deadlines.count > 0) this.core.expiry.start();
    this.core.hooks.tableReplaced.emit(this, old);
    return old;
  }

  /** A large table is freed in the background. */
  flush(): void {
    this.core.countChanges(this.table.size);
    if (this.table.size > 0)
      this.core.reclaimer.discardTable(this.replaceTable(new KeyTable(this.core.context)));
  }

  /** Opens an entry met in a walk of the table. It may have expired. */
  open(ref: Ref): ReadonlyEntry {
    return this.core.entries.open(this.table, ref);
  }

  hasExpired(entry: ReadonlyEntry): boolean {
    return entry.hasDeadline && this.core.hasPassed(entry.deadline as Int64);
  }

  /** As `write`, for a key that has been read, and turns out to need a change. */
  writable(opened: ReadonlyEntry): Entry {
    const entry = opened as Entry;
    if (entry.isOwedToSnapshot) this.table.snapshot?.save(entry);
    return entry;
  }

  private lookUp(key: Slice, hash: number, isWrite: boolean): Entry | undefined {
    const ref = this.table.dict.find(key, hash);
    if (ref === 0) {
      this.core.hooks.keyAbsent.emit(this, key);
      return undefined;
    }
    const entry = this.core.entries.open(this.table, ref);
    if (!this.hasExpired(entry)) return entry;
    // A write must clear the way even where expired keys are otherwise kept.
    if (isWrite || this.core.mayExpire) this.drop(key, entry, 'expired');
    return undefined;
  }

  private create(key: Slice, hash: number, length: number): Entry {
    const { table, core } = this;
    const ref = table.dict.insert(key, length, hash);
    setTag(table.heap, ref, table.epoch | (core.access.initial << Tag.AccessShift));
    if (table.dict.isRehashing) core.reclaimer.start();
    this.notify(key, EventClass.New, 'new');
    return core.entries.open(table, ref);
  }
}
