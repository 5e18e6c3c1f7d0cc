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
  cursor = 0;

  constructor(
    readonly table: KeyTable,
    /** Where the table was when the snapshot began. */
    readonly databaseIndex: number,
    private readonly snapshot: Snapshot,
  ) {
    table.epoch ^= Tag.Epoch;
    table.snapshot = this;
  }

  save(entry: Entry): void {
    entry.markSnapshotted();
    this.snapshot.saveKey?.(this.databaseIndex, entry);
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
    private readonly core: Core,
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

  /** Walks about `buckets` buckets, and says whether the snapshot is complete. */
  step(buckets: number): boolean {
    if (this.core.snapshot !== this) return true;
    const [part] = this.parts;
    if (part !== undefined && this.walk(part, buckets)) {
      part.table.snapshot = undefined;
      this.parts.shift();
    }
    if (this.parts.length > 0) return false;
    this.core.snapshot = undefined;
    this.core.context.maxLoad = 1;
    return true;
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

  private walk(part: SnapshotPart, buckets: number): boolean {
    const { table } = part;
    const entry = new Entry(table);
    const visit = (ref: number) => {
      if (entry.open(table, ref).isOwedToSnapshot) part.save(entry);
    };
    do part.cursor = table.dict.scan(part.cursor, visit);
    while (part.cursor !== 0 && --buckets > 0);
    return part.cursor === 0;
  }
}
