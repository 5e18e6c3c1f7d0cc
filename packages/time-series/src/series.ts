import { type Int64, invariant } from '@russet/bytes/internals';
import type { Sample } from './chunks/chunk';
import type { ChunkList } from './chunks/chunk-list';
import { cursorOver } from './chunks/cursor';
import type { Readable } from './query/selection';
import type { Rule } from './rule';
import { bucketStart, END_OF_TIME, earlier, type Grid, later, minus } from './time';

/** In the order of their numbers in a file, from 1. */
export const DUPLICATE_POLICIES = ['block', 'last', 'first', 'min', 'max', 'sum'] as const;

export type DuplicatePolicy = (typeof DUPLICATE_POLICIES)[number];

export const DEFAULT_CHUNK_SIZE = 4096;
export const MAX_CHUNK_SIZE = 1048576;
export const CHUNK_SIZES = 'a multiple of 8 in the range [48 .. 1048576]';

export function isChunkSize(size: Int64): size is number {
  return typeof size === 'number' && size >= 48 && size <= MAX_CHUNK_SIZE && size % 8 === 0;
}

export type Outcome = 'added' | 'ignored' | 'too old' | 'duplicate';

/** How a series reaches those that it has rules with. */
export interface Links<Link> {
  /** False if the rule's target is gone, which ends the rule. */
  holds(source: Series<Link>, rule: Rule<Link>): boolean;
  /** Opens the target of a rule that holds, for change. */
  target(rule: Rule<Link>, isClosing: boolean): Series<Link>;
  isTarget(series: Series<Link>): boolean;
}

/** Samples, what may be added to them, and the compactions that follow from that. */
export class Series<Link> implements Readable {
  retention: Int64 = 0;
  ignoreTime: Int64 = 0;
  ignoreValue = 0;
  /** Replaced, not changed, so that all series without rules can share one list. */
  rules: readonly Rule<Link>[] = NO_RULES;
  source: Link | undefined = undefined;

  constructor(readonly samples: ChunkList) {}

  /** 0 if there is no sample. */
  get lastTime(): Int64 {
    return this.samples.last.lastTime;
  }

  get last(): Sample | undefined {
    const { count, lastTime, lastValue } = this.samples.last;
    return count === 0 ? undefined : { time: lastTime, value: lastValue };
  }

  get horizon(): Int64 {
    return this.retention === 0 ? 0 : later(minus(this.lastTime, this.retention), 0);
  }

  /** Of the samples within the retention. Older ones stay until their whole chunk can go. */
  get retained(): { count: number; firstTime: Int64 } {
    const { samples, horizon } = this;
    let { count } = samples;
    if (horizon === 0) return { count, firstTime: samples.chunks[0].firstTime };
    const index = samples.indexOf(horizon);
    for (let i = 0; i < index; i++) count -= samples.chunks[i].count;
    const cursor = cursorOver(samples, samples.chunks[index].firstTime, END_OF_TIME, false);
    while (cursor.next() && cursor.time < horizon) count--;
    return { count, firstTime: cursor.time };
  }

  add(time: Int64, value: number, policy: DuplicatePolicy, links: Links<Link>): Outcome {
    const { count, lastTime, lastValue } = this.samples.last;
    if (count > 0 && policy === 'last' && time >= lastTime) {
      const isClose =
        minus(time, lastTime) <= this.ignoreTime && Math.abs(value - lastValue) <= this.ignoreValue;
      if (isClose && !links.isTarget(this)) return 'ignored';
    }
    if (count === 0 || time > lastTime) {
      this.append(time, value);
      if (this.rules.length > 0) this.passOn(time, value, links);
      return 'added';
    }
    if (time < this.horizon) return 'too old';
    if (!this.samples.upsert(time, value, (old) => merged(policy, old, value))) return 'duplicate';
    for (const rule of this.dropEndedRules(links)) {
      if (time >= bucketStart(lastTime, rule)) rule.open = rule.recount(this, time);
      else this.rewrite(rule, time, links.target(rule, false));
    }
    return 'added';
  }

  /** A compaction's bucket cannot be worked out again once part of it is past the retention. */
  mayDeleteFrom(from: Int64, rules: readonly Grid[]): boolean {
    return rules.every((rule) => later(bucketStart(from, rule), 0) >= this.horizon);
  }

  /** Both ends are included. Returns the number of samples that went. */
  delete(from: Int64, to: Int64, links: Links<Link>): number {
    const { lastTime } = this;
    if (from > to) return 0;
    const count = this.samples.delete(from, to);
    for (const rule of this.dropEndedRules(links)) {
      const target = links.target(rule, false);
      const wasOpen = rule.bucketAt(lastTime).start;
      const lastClosed = earlier(to, minus(wasOpen, 1));
      if (from <= lastClosed) {
        target.samples.delete(rule.bucketAt(from).end, minus(rule.bucketAt(lastClosed).start, 1));
        this.rewrite(rule, from, target);
        this.rewrite(rule, lastClosed, target);
      }
      if (to < wasOpen) continue;
      rule.open = this.samples.count === 0 ? undefined : rule.recount(this, this.lastTime);
      // With its last samples gone, an earlier bucket is open again.
      if (rule.open !== undefined && rule.open.start < wasOpen)
        target.samples.delete(rule.open.start, rule.open.start);
    }
    return count;
  }

  check(): void {
    this.samples.check();
    invariant(this.source === undefined || this.rules.length === 0, 'a target has no rules');
    invariant(new Set(this.rules.map(({ target }) => target)).size === this.rules.length, 'targets differ');
  }

  private append(time: Int64, value: number): void {
    const horizon = this.horizon;
    if (this.samples.append(time, value) && horizon > 0) this.samples.trim(horizon);
  }

  private passOn(time: Int64, value: number, links: Links<Link>): void {
    let hasEndedRule = false;
    for (const rule of this.rules) {
      const closed = rule.append(time, value);
      if (closed === undefined) continue;
      if (links.holds(this, rule)) links.target(rule, true).put(closed.time, closed.value);
      else hasEndedRule = true;
    }
    if (hasEndedRule) this.dropEndedRules(links);
  }

  /** A compaction's sample, which no policy refuses. */
  private put(time: Int64, value: number): void {
    if (this.samples.count === 0 || time > this.lastTime) this.append(time, value);
    else this.samples.upsert(time, value, () => value);
  }

  private rewrite(rule: Rule<Link>, within: Int64, target: Series<Link>): void {
    const { time, value } = rule.recountClosed(this, within);
    if (value === undefined) target.samples.delete(time, time);
    else target.put(time, value);
  }

  /** Gives the others. */
  private dropEndedRules(links: Links<Link>): readonly Rule<Link>[] {
    if (this.rules.length > 0) this.rules = this.rules.filter((rule) => links.holds(this, rule));
    return this.rules;
  }
}

const NO_RULES: readonly never[] = [];

function merged(policy: DuplicatePolicy, old: number, value: number): number | undefined {
  if (policy === 'block') return undefined;
  if (policy === 'first') return Number.isNaN(old) ? value : old;
  if (policy === 'last') return Number.isNaN(value) ? old : value;
  if (Number.isNaN(old) !== Number.isNaN(value)) return undefined;
  if (policy === 'sum') return old + value;
  return (policy === 'min' ? old < value : old > value) ? old : value;
}
