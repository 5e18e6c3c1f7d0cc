import { OutOfMemoryError } from '@russet/bytes';
import { stopwatch } from '../time/stopwatch';
import type { Core } from './core';

/** The runtime's own heap, as the host sees it. */
export interface JsHeap {
  /** The bytes at which the runtime ends the process. */
  limit(): number;
  /** The bytes in use by the whole process, garbage included. */
  used(): number;
  collect(): void;
  /** Says that the heap is too small, and how to get a larger one. */
  describeShortage(): string;
}

const MEGABYTE = 1024 * 1024;
/** An engine with fewer bytes of objects asks its host nothing. */
const UNWATCHED_BYTES = MEGABYTE;
/** For code, connections and the objects of a running command. */
const RUNTIME_BYTES = 20 * MEGABYTE;

// Shares of the heap. A full sync or a restore holds the data twice, and V8 may give up on a heap that stays 80% full.
/** Beyond this keys are evicted, or new writes refused, as beyond maxmemory. */
const SOFT_SHARE = 0.3;
/** Beyond this no script or transaction may begin to write, so that those that have begun have room to finish. */
const BRINK_SHARE = 0.32;
/** Beyond this not even a script or a transaction that has begun may add anything. */
const HARD_SHARE = 0.35;
/** For a table that may forget, such as that of tracked keys. */
const BOOKKEEPING_SHARE = 0.08;
/** The heap is measured each time the data has grown by this. */
const STEP_SHARE = 1 / 64;
/** Data below this is not what fills a heap, and is never refused for what else is in it. */
const BLAMELESS_SHARE = 1 / 16;
/** Garbage is collected before this is believed. The gap to `FULL_SHARE` keeps collections rare. */
const SUSPECT_SHARE = 0.8;
const FULL_SHARE = 0.76;

/** A full heap is measured again after this long, or after ten times as long as its collection took. */
const MIN_RECHECK_MS = 1000;

/**
 * Keeps the data's JavaScript objects from filling the runtime's heap. They are counted, so that garbage and other
 * users of the heap do not move the limit, and what was accepted fits again after a restart. The heap is measured
 * only as a backstop: for loads, which may go past that limit, and for a process that holds much else.
 */
export class ObjectLimit {
  private host: JsHeap | undefined = undefined;
  private onPassed = () => {};
  private heapBytes = 0;
  private measureAt = UNWATCHED_BYTES;
  /** What the data took when the heap was last found full. */
  private fullAt = Number.POSITIVE_INFINITY;
  private recheckAt = 0;

  constructor(private readonly core: Core) {}

  /** `onPassed` is called when the data is about to grow beyond `softLimit`. */
  watch(host: JsHeap, onPassed: () => void): void {
    const { heap } = this.core.context;
    this.host = host;
    this.onPassed = onPassed;
    heap.objectAllowance = this.measureAt;
    heap.requestObjectRoom = (bytes) => this.request(bytes);
    heap.ensureScratchRoom = (bytes) => {
      if (bytes > UNWATCHED_BYTES && !this.fits(bytes)) throw new OutOfMemoryError(this.shortage);
    };
    this.core.hooks.memoryReleased.listen(() => {
      if (this.measureAt > UNWATCHED_BYTES) this.planMeasurement();
    });
  }

  get shortage(): string {
    return (this.host as JsHeap).describeShortage();
  }

  get softLimit(): number {
    return this.host === undefined ? Infinity : Math.min(this.share(SOFT_SHARE), this.fullAt - 1);
  }

  /** Whether the objects are beyond `softLimit`, leaving out some bytes. */
  isPassed(ignoredBytes = 0): boolean {
    const bytes = this.core.context.heap.objectBytes - ignoredBytes;
    if (bytes <= UNWATCHED_BYTES || bytes <= this.softLimit) return false;
    if (bytes >= this.fullAt && stopwatch() > this.recheckAt) this.measure();
    return bytes > this.softLimit;
  }

  get isAtBrink(): boolean {
    const { objectBytes } = this.core.context.heap;
    if (this.host === undefined || objectBytes <= UNWATCHED_BYTES) return false;
    return objectBytes > Math.min(this.share(BRINK_SHARE), this.fullAt + this.share(STEP_SHARE) / 4);
  }

  /** How many records a table that may forget some can keep. It now has `count`. */
  bookkeepingLimit(count: number, bytesEach: number): number {
    if (this.host === undefined || count * bytesEach <= UNWATCHED_BYTES) return Number.POSITIVE_INFINITY;
    return Math.floor(this.share(BOOKKEEPING_SHARE) / bytesEach);
  }

  private request(bytes: number): void {
    const { context, reclaimer, isReplaying } = this.core;
    const { heap } = context;
    const isFull = () => heap.objectBytes >= this.fullAt;
    // A load is measured afresh each time, since what it is refused it cannot try again.
    if (heap.objectBytes > this.measureAt || (isReplaying && isFull())) this.measure();
    if (heap.objectBytes + bytes > this.softLimit) this.onPassed();
    if (isReplaying) {
      if (isFull()) throw new OutOfMemoryError(this.shortage);
      return;
    }
    const hardLimit = Math.min(this.share(HARD_SHARE), this.fullAt + this.share(STEP_SHARE));
    while (heap.objectBytes + bytes > hardLimit) {
      if (!reclaimer.freeSome()) throw new OutOfMemoryError(this.shortage);
    }
  }

  private measure(): void {
    const { heap } = this.core.context;
    const started = stopwatch();
    const isFull = heap.objectBytes > this.share(BLAMELESS_SHARE) && !this.fits(0);
    this.fullAt = isFull ? Math.min(this.fullAt, heap.objectBytes) : Number.POSITIVE_INFINITY;
    this.recheckAt = stopwatch() + Math.max(MIN_RECHECK_MS, 10 * (stopwatch() - started));
    this.measureAt = Number.POSITIVE_INFINITY;
    this.planMeasurement();
  }

  private planMeasurement(): void {
    const { heap } = this.core.context;
    this.measureAt = Math.min(this.measureAt, heap.objectBytes + this.share(STEP_SHARE));
    heap.objectAllowance = Math.min(this.measureAt, this.softLimit);
  }

  private fits(bytes: number): boolean {
    const host = this.host as JsHeap;
    const limit = host.limit();
    // A heap that was full must be seen to have emptied: its garbage comes and goes.
    const suspect = this.fullAt === Number.POSITIVE_INFINITY ? SUSPECT_SHARE : FULL_SHARE;
    if (host.used() + bytes <= limit * suspect) return true;
    if (bytes > limit * FULL_SHARE) return false;
    while (this.core.reclaimer.freeSome());
    host.collect();
    return host.used() + bytes <= limit * FULL_SHARE;
  }

  private share(share: number): number {
    if (this.heapBytes === 0) {
      const limit = (this.host as JsHeap).limit();
      this.heapBytes = Math.max(limit - RUNTIME_BYTES, limit / 2);
    }
    return Math.floor(this.heapBytes * share);
  }
}
