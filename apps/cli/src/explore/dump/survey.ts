import { Slice } from '@russet/bytes';
import { printOf } from '../../anatomy/changes';
import type { Collector, KeyFacts } from './scan';
import { Shortlist } from './shortlist';

/** Keys that share a prefix, one key, or all that are too small to be named. */
export interface Share {
  kind: 'prefix' | 'key' | 'others';
  /** With one character for each byte. */
  name: string;
  /** Of a key. */
  db?: number;
  keys: number;
  memoryBytes: number;
  bytesByType: Map<string, number>;
}

/** The memory of the keys with a prefix, by what follows it up to the next colon. */
export interface Survey {
  total: Share;
  /** The largest first, and the others last. */
  shares: Share[];
  /** False if there were too many prefixes to follow, so that part of a named one may be among the others. */
  isExact: boolean;
}

const NAMED_SHARES = 60;
const MAX_PREFIXES = 20_000;
const MAX_PREFIX_BYTES = 200;
const COLON = 58;

/** Light, as many are made and dropped. */
class Tally {
  keys = 0;
  memoryBytes = 0;
  private firstType = '';
  private firstBytes = 0;
  private otherTypes: Map<string, number> | undefined = undefined;

  constructor(
    readonly kind: Share['kind'],
    /** What follows the prefix that is being surveyed. */
    readonly rest: string,
    readonly db?: number,
  ) {}

  add({ type, memoryBytes }: KeyFacts): this {
    if (this.keys++ === 0) this.firstType = type;
    this.memoryBytes += memoryBytes;
    if (type === this.firstType) {
      this.firstBytes += memoryBytes;
    } else {
      this.otherTypes ??= new Map();
      this.otherTypes.set(type, (this.otherTypes.get(type) ?? 0) + memoryBytes);
    }
    return this;
  }

  shareAfter(prefix: string): Share {
    const { kind, db, keys, memoryBytes } = this;
    const bytesByType = new Map(this.otherTypes);
    if (keys > 0) bytesByType.set(this.firstType, this.firstBytes);
    return { kind, name: prefix + this.rest, db, keys, memoryBytes, bytesByType };
  }
}

const largestFirst = (a: Tally, b: Tally) => b.memoryBytes - a.memoryBytes;

export class Surveyor implements Collector<Survey> {
  private readonly prefix: Slice;
  private readonly segment = new Slice();
  private readonly total = new Tally('prefix', '');
  /** By print, since Firefox holds on to each string that a map is asked for until a full collection. */
  private readonly prefixes = new Map<number, Tally>();
  private readonly keys = new Shortlist(NAMED_SHARES, largestFirst);
  private isExact = true;
  /** The memory of the keys whose prefixes were passed over since one was last taken up. */
  private passedOver = 0;

  constructor(prefix: string) {
    this.prefix = Slice.fromLatin1(prefix);
  }

  add(key: KeyFacts): void {
    const { bytes, start, end, length } = key.name;
    const { prefix, keys, segment } = this;
    if (length < prefix.length || !prefix.matchesAt(bytes, start)) return;
    this.total.add(key);
    const limit = Math.min(end, start + MAX_PREFIX_BYTES);
    const from = start + prefix.length;
    let at = from;
    while (at < limit && bytes[at] !== COLON) at++;
    if (at < limit) this.tallyOf(segment.point(bytes, from, at + 1), key.memoryBytes)?.add(key);
    else if (key.memoryBytes > (keys.bar?.memoryBytes ?? 0))
      keys.offer(new Tally('key', segment.point(bytes, from, end).latin1(), key.db).add(key));
  }

  result(): Survey {
    const prefix = this.prefix.latin1();
    const total = this.total.shareAfter(prefix);
    const named = [...this.prefixes.values(), ...this.keys.sorted()]
      .sort((a, b) => largestFirst(a, b) || (a.rest < b.rest ? -1 : 1))
      .slice(0, NAMED_SHARES)
      .map((tally) => tally.shareAfter(prefix));
    const others: Share = { ...total, kind: 'others', bytesByType: new Map(total.bytesByType) };
    for (const { keys, memoryBytes, bytesByType } of named) {
      others.keys -= keys;
      others.memoryBytes -= memoryBytes;
      for (const [type, bytes] of bytesByType)
        others.bytesByType.set(type, (others.bytesByType.get(type) as number) - bytes);
    }
    return { total, shares: others.keys > 0 ? [...named, others] : named, isExact: this.isExact };
  }

  /** Among too many prefixes, a new one is taken up by sample and hold: the more memory it has, the sooner. */
  private tallyOf(segment: Slice, memoryBytes: number): Tally | undefined {
    const { prefixes } = this;
    const print = printOf(segment);
    let tally = prefixes.get(print);
    if (tally) return tally;
    this.passedOver += memoryBytes;
    if (!this.isExact && this.passedOver < this.total.memoryBytes / MAX_PREFIXES) return undefined;
    this.passedOver = 0;
    if (prefixes.size === MAX_PREFIXES) {
      const largest = [...prefixes].sort(([, a], [, b]) => largestFirst(a, b)).slice(0, MAX_PREFIXES / 10);
      prefixes.clear();
      for (const each of largest) prefixes.set(...each);
      this.isExact = false;
    }
    tally = new Tally('prefix', segment.latin1());
    prefixes.set(print, tally);
    return tally;
  }
}
