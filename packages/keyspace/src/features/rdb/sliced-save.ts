import { Instant, type LargeValue } from '@russet/containers/internals';
import type { Sink } from '@russet/rdb';
import type { Entry } from '../../data/entry';
import { Snapshot } from '../../data/snapshot';
import type { Core } from '../../runtime/core';
import { stopwatch } from '../../time/stopwatch';
import { KeyspaceWriter, type SaveOptions } from './keyspace-writer';

/** Walked between looks at the time. */
const BUCKETS = 16;
const SLICE_BYTES = 32 * 1024;

export interface SlicedSaveOptions extends SaveOptions {
  /** A larger value is written about this much at a time. */
  sliceBytes?: number;
}

/** A large value whose image has been taken. */
interface OwedValue {
  slices: Iterator<void>;
  instant: Instant;
  object: LargeValue | undefined;
}

/**
 * Saves the engine as it is when this is made, while commands go on. Call `step` between commands until it
 * is done. A small key that is about to change is saved at once, so the sink is also called in the middle of
 * commands: it should only queue the chunk, and the steps should wait while that queue is long.
 * Of a large value only an image is taken, which the steps write out before they walk on.
 */
export class SlicedSave {
  private readonly writer: KeyspaceWriter;
  private readonly snapshot: Snapshot;
  private readonly sliceBytes: number;
  private readonly owed: OwedValue[] = [];
  private failure: { error: unknown } | undefined = undefined;
  private isDone = false;

  /** Throws if another is under way, or if the version cannot hold the functions. */
  constructor(
    private readonly core: Core,
    sink: Sink,
    options: SlicedSaveOptions = {},
  ) {
    this.sliceBytes = options.sliceBytes ?? SLICE_BYTES;
    this.writer = new KeyspaceWriter(core, sink, options);
    this.snapshot = new Snapshot(core, (db, entry) => this.save(db, entry));
  }

  /** Clears up after a cancelled save until about `until`, and says whether a new one would now start without delay. */
  static prepare(core: Core, until: number): boolean {
    if (core.snapshot?.saveKey === undefined) core.snapshot?.run(until);
    return core.snapshot === undefined;
  }

  get savedKeys(): number {
    return this.writer.savedKeys;
  }

  /**
   * Works until about `until`, a value of `stopwatch()`, and says whether the sink has had the whole
   * file. Throws, now or at a later step, if a key could not be saved; the save is then over.
   */
  step(until: number): boolean {
    while (!this.isDone) {
      try {
        if (this.failure === undefined) this.advance();
      } catch (error) {
        this.fail(error);
      }
      if (this.failure !== undefined) throw this.failure.error;
      if (stopwatch() > until) break;
    }
    return this.isDone;
  }

  /** The sink gets no more. Another save may start at once. */
  cancel(): void {
    this.fail(new Error('The save was cancelled'));
  }

  private advance(): void {
    if (this.owed.length > 0) {
      if (this.owed[0].slices.next().done) this.letGo(this.owed.splice(0, 1));
    } else if (this.snapshot.step(BUCKETS)) {
      this.writer.end();
      this.isDone = true;
    }
  }

  /** A failure must not reach the command that happened to cause the write. */
  private save(db: number, entry: Entry): void {
    try {
      const isLarge = (entry.object?.memoryUsage() ?? entry.length) > this.sliceBytes;
      if (!isLarge || !this.takeImage(db, entry)) this.writer.save(db, entry);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Says whether the value has one to offer. */
  private takeImage(db: number, entry: Entry): boolean {
    const { object } = entry;
    const instant = new Instant(this.core.context);
    const slices = this.writer.saveInSlices(db, entry, instant, this.sliceBytes);
    if (slices === undefined) return false;
    if (object !== undefined) this.core.reclaimer.hold(object);
    this.owed.push({ slices, instant, object });
    return true;
  }

  private letGo(values: OwedValue[]): void {
    for (const { instant, object } of values) {
      instant.end();
      if (object !== undefined) this.core.reclaimer.letGo(object);
    }
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.snapshot.abandon();
    this.letGo(this.owed.splice(0));
  }
}
