import { clearScratch, type Ref } from '@russet/bytes/internals';
import type { LargeValue } from '@russet/containers/internals';
import type { Core } from '../runtime/core';
import { type Job, Next } from '../time/background';
import { stopwatch } from '../time/stopwatch';
import { Entry } from './entry';
import type { KeyTable } from './key-table';

/** Blocks freed or moved between looks at the time, and at most while a client waits. */
const STEP = 1024;
/** Compaction starts when the slack is over both of these. */
const MIN_SLACK_BYTES = 16 * 1024 * 1024;
const MIN_SLACK_SHARE = 0.25;

/** Gives memory back in time slices: frees large values and tables, finishes rehashes, and compacts the heap. */
export class Reclaimer implements Job {
  isScheduled = false;
  private readonly values: LargeValue[] = [];
  private readonly onFreed: (() => void)[] = [];
  private tables: KeyTable[] = [];
  /** The values that a save has yet to finish, and the size of each that has lost its key. */
  private readonly held = new Map<LargeValue, number | undefined>();
  private heldBytes = 0;
  private compaction: Iterator<void> | undefined = undefined;

  constructor(private readonly core: Core) {}

  /** Values and tables that are waiting to be freed. */
  get pending(): number {
    return this.values.length + this.tables.length;
  }

  /** The part of the heap's used bytes that lies in flushed tables and deleted values, for a snapshot's sake alone. */
  get bytesHeldForSnapshot(): number {
    let bytes = this.heldBytes;
    for (const { snapshot } of this.tables) bytes += snapshot?.heldBytes ?? 0;
    return bytes;
  }

  discard(value: LargeValue): void {
    if (!this.keepIfHeld(value) && !value.release(STEP)) {
      value.table?.keep();
      this.values.push(value);
    }
    this.start();
  }

  discardTable(table: KeyTable): void {
    table.snapshot?.inherit();
    if (table.snapshot !== undefined || !table.release(STEP, this.keepIfHeld)) this.tables.push(table);
    this.start();
  }

  /** Keeps a value whole until `letGo`, even if it is discarded. */
  hold(value: LargeValue): void {
    this.held.set(value, undefined);
  }

  letGo(value: LargeValue): void {
    const bytes = this.held.get(value);
    this.held.delete(value);
    if (bytes === undefined) return;
    this.heldBytes -= bytes;
    this.discard(value);
  }

  /** Asks for a look at the heap and the tables before long. */
  start(): void {
    this.core.background.schedule(this);
  }

  /** Any command may leave slack, such as one that trims a list, but only in a large heap is it worth a look. */
  expectChanges(): void {
    if (!this.isScheduled && this.core.context.heap.usedBytes > MIN_SLACK_BYTES) this.start();
  }

  /** Hurries the freeing, and calls back when all that can be freed has been. */
  whenFreed(callback: () => void): void {
    this.onFreed.push(callback);
    this.core.background.schedule(this, Next.Soon);
  }

  /** Frees a little of what is pending, and says whether there was any. */
  freeSome(): boolean {
    const value = this.values.at(-1);
    if (value !== undefined) {
      if (value.release(STEP)) this.values.pop();
      return true;
    }
    const table = this.tables.find(({ snapshot }) => snapshot === undefined);
    if (table === undefined) return this.tables.some(({ snapshot }) => snapshot?.shedSome(STEP));
    if (table.release(STEP, this.keepIfHeld)) this.tables = this.tables.filter((other) => other !== table);
    return true;
  }

  /** MEMORY PURGE: does it all now. */
  purge(): void {
    // Values remember how far a pass has got, so a new one must not start in the middle of another.
    while (this.freeSome() || this.compactSome());
    this.core.context.heap.drainSparsePages();
    this.compaction = this.compact();
    while (this.compactSome());
  }

  run(until: number): Next {
    while (this.freeSome()) if (stopwatch() > until) return Next.Soon;
    for (const callback of this.onFreed.splice(0)) callback();
    while (this.rehashSome() || this.compactSome()) if (stopwatch() > until) return Next.Soon;
    this.core.entries.clear();
    clearScratch();
    this.core.hooks.memoryReleased.emit();
    if (this.pending > 0) return Next.Later;
    // Slack that is draining already does not count, or what cannot be emptied would start pass after pass.
    const { heap } = this.core.context;
    const tolerated = Math.max(MIN_SLACK_BYTES, heap.usedBytes * MIN_SLACK_SHARE);
    if (heap.slackBytes <= tolerated || heap.drainableBytes <= tolerated) return Next.Done;
    heap.drain();
    this.compaction = this.compact();
    return Next.Soon;
  }

  private readonly keepIfHeld = (value: LargeValue): boolean => {
    if (!this.held.has(value)) return false;
    this.held.set(value, value.memoryUsage());
    this.heldBytes += value.memoryUsage();
    return true;
  };

  private rehashSome(): boolean {
    return this.core.databases.some(({ table }) => table.dict.rehash(STEP));
  }

  private compactSome(): boolean {
    if (this.compaction?.next().done) this.compaction = undefined;
    return this.compaction !== undefined;
  }

  private *compact(): Iterator<void> {
    const { databases } = this.core;
    for (const table of databases.map((database) => database.table)) {
      const isLive = () => databases.some((database) => database.table === table);
      for (const part of [table, table.hashSchedule]) while (isLive() && !part.compact(STEP)) yield;
      if (table.headerCount > 0) yield* compactValuesInHeap(table, isLive);
      for (let handle = 0; handle < table.objects.length && isLive(); yield) {
        if (table.objects[handle]?.compact(STEP) !== false) handle++;
      }
    }
  }
}

/** Each small value is done in one go. A larger one gets an object, which can remember how far its pass has got. */
function* compactValuesInHeap(table: KeyTable, isLive: () => boolean): Generator<void> {
  const entry = new Entry(table);
  let work = 0;
  const visit = (ref: Ref) => {
    if (!entry.open(table, ref).isInHeap) return;
    const value = entry.object as Required<LargeValue>;
    if (value.table.size > STEP) value.table.keep();
    else value.compact(Number.POSITIVE_INFINITY);
    work += value.table.size;
    entry.updateHandle();
  };
  for (let cursor = 0; isLive(); yield) {
    for (work = 0; work < STEP; work++) {
      cursor = table.dict.scan(cursor, visit);
      if (cursor === 0) return;
    }
  }
}
