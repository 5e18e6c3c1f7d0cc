import { Slice } from '@russet/bytes';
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

const largestFirst = (a: Share, b: Share) => b.memoryBytes - a.memoryBytes;

function shareOf(kind: Share['kind'], name: string, db?: number): Share {
  return { kind, name, db, keys: 0, memoryBytes: 0, bytesByType: new Map() };
}

function count(share: Share, type: string, memoryBytes: number): void {
  share.memoryBytes += memoryBytes;
  share.bytesByType.set(type, (share.bytesByType.get(type) ?? 0) + memoryBytes);
}

function addKey(share: Share, { type, memoryBytes }: KeyFacts): Share {
  share.keys++;
  count(share, type, memoryBytes);
  return share;
}

export class Surveyor implements Collector<Survey> {
  private readonly prefix: Slice;
  private readonly segment = new Slice();
  private readonly total: Share;
  /** By the segment that they add. */
  private prefixes = new Map<string, Share>();
  private readonly keys = new Shortlist(NAMED_SHARES, largestFirst);
  private isExact = true;

  constructor(prefix: string) {
    this.prefix = Slice.fromLatin1(prefix);
    this.total = shareOf('prefix', prefix);
  }

  add(key: KeyFacts): void {
    const { bytes, start, end, length } = key.name;
    const { prefix, keys } = this;
    if (length < prefix.length || !prefix.matchesAt(bytes, start)) return;
    addKey(this.total, key);
    const limit = Math.min(end, start + MAX_PREFIX_BYTES);
    let at = start + prefix.length;
    while (at < limit && bytes[at] !== COLON) at++;
    if (at < limit)
      addKey(this.prefixFor(this.segment.point(bytes, start + prefix.length, at + 1).latin1()), key);
    else if (key.memoryBytes > (keys.bar?.memoryBytes ?? 0))
      keys.offer(addKey(shareOf('key', key.name.latin1(), key.db), key));
  }

  result(): Survey {
    const { total, isExact } = this;
    const named = [...this.prefixes.values(), ...this.keys.sorted()]
      .sort(largestFirst)
      .slice(0, NAMED_SHARES);
    const others: Share = { ...total, kind: 'others', bytesByType: new Map(total.bytesByType) };
    for (const { keys, bytesByType } of named) {
      others.keys -= keys;
      for (const [type, bytes] of bytesByType) count(others, type, -bytes);
    }
    return { total, shares: others.keys > 0 ? [...named, others] : named, isExact };
  }

  private prefixFor(segment: string): Share {
    let share = this.prefixes.get(segment);
    if (share) return share;
    if (this.prefixes.size === MAX_PREFIXES) {
      const largest = [...this.prefixes].sort((a, b) => largestFirst(a[1], b[1]));
      this.prefixes = new Map(largest.slice(0, MAX_PREFIXES / 10));
      this.isExact = false;
    }
    share = shareOf('prefix', this.total.name + segment);
    this.prefixes.set(segment, share);
    return share;
  }
}
