import type { Ref } from '@russet/bytes/internals';
import type { Core } from '../runtime/core';
import { type Job, Next } from '../time/background';
import { stopwatch } from '../time/stopwatch';
import { Entry } from './entry';
import { type KeyTable, Tag } from './key-table';

/** Receives each key once, in no order. It must not throw, change the key or keep the entry. */
export type SaveKey = (databaseIndex: number, entry: Entry) => void;

/** Keeping resizes rare keeps the walk short. */
const LOAD_DURING_SNAPSHOT = 5;
const MARKING_BUCKETS = 1024;

/** One table's share of a snapshot. */
export class SnapshotPart {
  private cursor = 0;
  /** Whether the table has been flushed, so that each key can go once it is saved. */
  private ownsTable = false;
  /** Of the one pass that frees the keys which were not owed at the flush. */
  private shedCursor: number | undefined = undefined;
  private valueBytes = 0;
  private readonly entry: Entry;

  constructor(
    readonly table: KeyTable,
    /** Where the table was when the snapshot began. */
    readonly databaseIndex: number,
    private readonly snapshot: Snapshot,
  ) {
    this.entry = new Entry(table);
    table.epoch ^= Tag.Epoch;
    table.snapshot = this;
  }

  /** What is left of a flushed table. Values without an object count from when `shedSome` has met them. */
  get heldBytes(): number {
    const { slots } = this.table.deadlines;
    return this.table.dict.memoryUsage() + slots.byteLength + this.valueBytes;
  }

  save(entry: Entry): void {
    entry.markSnapshotted();
    this.snapshot.saveKey?.(this.databaseIndex, entry);
    entry.updateHandle();
  }

  /** Saves the owed keys of about `buckets` buckets, and says whether that was the last. */
  walk(buckets: number): boolean {
    this.table.dict.prefetchScan(this.cursor, buckets);
    this.cursor = this.scan(this.cursor, buckets, this.saveIfOwed);
    return this.cursor === 0;
  }

  /** Takes over the table, which no database has any more. */
  inherit(): void {
    this.ownsTable = true;
    this.shedCursor = 0;
    for (const object of this.table.objects) this.valueBytes += object?.memoryUsage() ?? 0;
  }

  /** Frees some of what a flushed table holds and the snapshot does not need, and says whether there was any. */
  shedSome(buckets: number): boolean {
    if (this.shedCursor === undefined) return false;
    if (this.table.hashSchedule.release(buckets))
      this.shedCursor = this.scan(this.shedCursor, buckets, this.shedUnlessOwed) || undefined;
    return true;
  }

  private scan(cursor: number, buckets: number, visit: (ref: Ref) => void): number {
    do cursor = this.table.dict.scan(cursor, visit);
    while (cursor !== 0 && --buckets > 0);
    return cursor;
  }

  private readonly saveIfOwed = (ref: Ref): void => {
    const entry = this.entry.open(this.table, ref);
    // Saving may give the value an object, which has not been counted.
    if (this.ownsTable) this.count(entry);
    if (entry.isOwedToSnapshot) this.save(entry);
    if (this.ownsTable) this.shed(entry);
  };

  private readonly shedUnlessOwed = (ref: Ref): void => {
    const entry = this.entry.open(this.table, ref);
    this.count(entry);
    if (!entry.isOwedToSnapshot) this.shed(entry);
  };

  private count(entry: Entry): void {
    if (entry.isInHeap && entry.markCounted()) this.valueBytes += entry.object?.memoryUsage() ?? 0;
  }

  private shed({ ref, object }: Entry): void {
    this.table.shed(ref);
    if (object === undefined) return;
    this.valueBytes -= object.memoryUsage();
    this.snapshot.core.reclaimer.discard(object);
  }
}

/**
 * The keys as they are at one instant, without a fork. Starting flips each table's epoch, which makes all
 * its keys owed. A key is then saved when the walk reaches it or just before its first change, whichever is first.
 * There is one snapshot at a time, and it must be stepped to its end or abandoned.
 */
export class Snapshot implements Job {
  isScheduled = false;
  private readonly parts: SnapshotPart[];

  constructor(
    readonly core: Core,
    /** Undefined once abandoned. */
    public saveKey: SaveKey | undefined,
  ) {
    if (core.snapshot?.saveKey !== undefined) throw new Error('A snapshot is already in progress');
    core.snapshot?.run(Number.POSITIVE_INFINITY);
    core.snapshot = this;
    core.context.maxLoad = LOAD_DURING_SNAPSHOT;
    const filled = core.databases.filter(({ table }) => table.size > 0);
    this.parts = filled.map(({ table, index }) => new SnapshotPart(table, index, this));
  }

  /** Walks about `buckets` buckets, and says whether the snapshot is complete. The step that says so saves no key. */
  step(buckets: number): boolean {
    if (this.core.snapshot !== this) return true;
    const [part] = this.parts;
    if (part === undefined) {
      this.core.snapshot = undefined;
      this.core.context.maxLoad = 1;
    } else if (part.walk(buckets)) {
      part.table.snapshot = undefined;
      this.parts.shift();
    }
    return part === undefined;
  }

  /** Saves no more keys. The rest must still be marked, which goes on in the background. */
  abandon(): void {
    this.saveKey = undefined;
    this.core.background.schedule(this);
  }

  run(until: number): Next {
    while (!this.step(MARKING_BUCKETS)) if (stopwatch() > until) return Next.Soon;
    return Next.Done;
  }
}
