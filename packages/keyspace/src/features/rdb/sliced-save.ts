import type { Sink } from '@russet/rdb';
import type { Entry } from '../../data/entry';
import { Snapshot } from '../../data/snapshot';
import type { Core } from '../../runtime/core';
import { stopwatch } from '../../time/stopwatch';
import { KeyspaceWriter, type SaveOptions } from './keyspace-writer';

/** Walked between looks at the time. */
const BUCKETS = 32;

/**
 * Saves the engine as it is when this is made, while commands go on. Call `step` between commands until it
 * is done. A key that is about to change is saved at once, so the sink is also called in the middle of
 * commands: it should only queue the chunk, and the steps should wait while that queue is long.
 */
export class SlicedSave {
  private readonly writer: KeyspaceWriter;
  private readonly snapshot: Snapshot;
  private failure: { error: unknown } | undefined = undefined;
  private isDone = false;

  /** Throws if another is under way, or if the version cannot hold the functions. */
  constructor(core: Core, sink: Sink, options: SaveOptions = {}) {
    this.writer = new KeyspaceWriter(core, sink, options);
    this.snapshot = new Snapshot(core, (db, entry) => this.save(db, entry));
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
      const isWalked = this.failure === undefined && this.snapshot.step(BUCKETS);
      if (this.failure !== undefined) throw this.failure.error;
      if (isWalked) this.writer.file.end();
      this.isDone = isWalked;
      if (stopwatch() > until) break;
    }
    return this.isDone;
  }

  /** The sink gets no more. Another save may start at once. */
  cancel(): void {
    this.fail(new Error('The save was cancelled'));
  }

  /** A failure must not reach the command that happened to cause the write. */
  private save(db: number, entry: Entry): void {
    try {
      this.writer.save(db, entry);
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.failure ??= { error };
    this.snapshot.abandon();
  }
}
