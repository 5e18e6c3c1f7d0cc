import { type BytesLike, invariant, murmur32, Slice } from '@russet/bytes/internals';
import { columnOf } from '../count-min-sketch';
import { LimitError, MAX_BYTES, MAX_COUNTER, MAX_DEPTH, requireSize, requireWithin } from '../memory/limits';
import { type Allocator, allocateAll, allocatorOf, type BlockVisitor, Region } from '../memory/region';
import { ENTRY_BYTES, Ranking } from './ranking';

export interface TopKOptions {
  /** How many items are listed. */
  k: number;
  /** The buckets in each row; by default 8. About k × ln k is good. */
  width?: number;
  /** The rows; by default 7. */
  depth?: number;
  /** An item wears down another's bucket with the chance decay^count; by default 0.9. */
  decay?: number;
}

export const MAX_K = 1_000_000;
export const MAX_INCREMENT = 100_000;

//     | fingerprint: 4 | count: 4 |
export const BUCKET_BYTES = 8;
const COUNT = 4;

const FINGERPRINT_SEED = 1919;

function fingerprintOf(item: Slice): number {
  return murmur32(item, FINGERPRINT_SEED) >>> 0;
}

export function isDecay(value: unknown): value is number {
  return typeof value === 'number' && value > 0 && value <= 1;
}

/**
 * The most frequent items of a stream, by the HeavyKeeper algorithm of Gong and others. An item has a bucket in each row.
 * It counts in those that hold its fingerprint, and wears down the others, which succeeds only against small counts.
 */
export class TopK {
  readonly k: number;
  readonly width: number;
  readonly depth: number;
  readonly decay: number;
  /** @internal Row after row. */
  readonly buckets: Region;
  /** @internal */
  readonly ranking: Ranking;
  /** @internal Chance is a hash of how many numbers were drawn before, so a copy with this count goes on alike. */
  draws = 0;

  constructor(options: TopKOptions);
  /** @internal */
  constructor(options: TopKOptions, allocator: Allocator);
  constructor({ k, width = 8, depth = 7, decay = 0.9 }: TopKOptions, allocator = allocatorOf()) {
    if (!isDecay(decay)) throw new LimitError(`decay must be above 0 and at most 1, not ${decay}`);
    this.k = requireWithin('k', k, 1, MAX_K) | 0;
    this.width = requireWithin('width', width, 1, MAX_BYTES) | 0;
    this.depth = requireWithin('depth', depth, 1, MAX_DEPTH) | 0;
    this.decay = decay;
    const bytes = width * depth * BUCKET_BYTES;
    requireSize(bytes + k * ENTRY_BYTES);
    allocator.reserve(bytes + k * ENTRY_BYTES);
    const { heap } = allocator;
    const [buckets, ranking] = allocateAll(
      [() => new Region(heap, bytes | 0), () => new Ranking(heap, this.k)],
      (make) => make(),
    );
    this.buckets = buckets;
    this.ranking = ranking as Ranking;
  }

  /** Gives the item that this one has pushed out of the list, if any. */
  add(item: BytesLike, increment = 1): string | undefined {
    return this.offer(Slice.from(item), requireWithin('increment', increment, 0, MAX_INCREMENT))?.toString();
  }

  /** Whether it is in the list. */
  has(item: BytesLike): boolean {
    const bytes = Slice.from(item);
    return this.ranking.indexOf(bytes, fingerprintOf(bytes)) >= 0;
  }

  /** Never too high, unless two items share a fingerprint. */
  count(item: BytesLike): number {
    const bytes = Slice.from(item);
    const fingerprint = fingerprintOf(bytes);
    let most = 0;
    for (let row = 0; row < this.depth; row++) {
      const at = this.offsetOf(bytes, row);
      if (this.buckets.uint32(at) === fingerprint) most = Math.max(most, this.buckets.uint32(at + COUNT));
    }
    return most;
  }

  /** The highest count first. */
  list(): { item: string; count: number }[] {
    return this.ranked().map(({ name, count }) => ({ item: name.toString(), count }));
  }

  /** An item's fingerprint, and its column in each row. */
  probes(item: BytesLike): { fingerprint: number; columns: number[] } {
    const bytes = Slice.from(item);
    const columns = Array.from({ length: this.depth }, (_, row) => columnOf(bytes, row, this.width));
    return { fingerprint: fingerprintOf(bytes), columns };
  }

  check(): void {
    const { ranking } = this;
    invariant(this.buckets.length === this.width * this.depth * BUCKET_BYTES, 'each cell has a bucket');
    for (let i = 0; i < this.k; i++)
      invariant(ranking.countAt(i) === 0 || ranking.nameAt(i), 'an entry with a count has a name');
  }

  /** @internal As `add`, in bytes. */
  offer(item: Slice, increment: number): Slice | undefined {
    const { ranking } = this;
    const fingerprint = fingerprintOf(item);
    let count = 0;
    for (let row = 0; row < this.depth; row++)
      count = Math.max(count, this.countIn(this.offsetOf(item, row), fingerprint, increment));
    if (count < ranking.countAt(0)) return undefined;
    const index = ranking.indexOf(item, fingerprint);
    const expelled = index < 0 ? ranking.nameAt(0)?.clone() : undefined;
    if (index < 0) ranking.put(0, item, fingerprint, count);
    ranking.recount(Math.max(index, 0), count);
    return expelled;
  }

  /** @internal As `list`, with windows on the heap. Equal counts keep the ranking's order. */
  ranked(): { name: Slice; fingerprint: number; count: number }[] {
    const { ranking } = this;
    const entries = [];
    for (let i = 0; i < this.k; i++)
      if (ranking.countAt(i) > 0)
        entries.push({
          name: ranking.nameAt(i) as Slice,
          fingerprint: ranking.fingerprintAt(i),
          count: ranking.countAt(i),
        });
    return entries.sort((a, b) => b.count - a.count);
  }

  /** @internal */
  visitBlocks(visit: BlockVisitor): void {
    this.buckets.visitBlocks(visit);
    this.ranking.visitBlocks(visit);
  }

  private offsetOf(item: Slice, row: number): number {
    return (row * this.width + columnOf(item, row, this.width)) * BUCKET_BYTES;
  }

  /** Gives the item's count in that bucket, which is 0 while the bucket is another's. */
  private countIn(at: number, fingerprint: number, increment: number): number {
    const { buckets } = this;
    let count = buckets.uint32(at + COUNT);
    if (count === 0 || buckets.uint32(at) === fingerprint) count = Math.min(count + increment, MAX_COUNTER);
    else {
      // The attempt that empties the bucket is also the first of the new count.
      let left = increment;
      while (left > 0) {
        left -= this.failuresAgainst(count, left);
        if (left <= 0 || --count === 0) break;
        left--;
      }
      if (count > 0) {
        buckets.setUint32(at + COUNT, count);
        return 0;
      }
      count = left;
    }
    buckets.setUint32(at, fingerprint);
    buckets.setUint32(at + COUNT, count);
    return count;
  }

  /** How many attempts fail before one lowers the count. One draw stands for them all, by the geometric distribution. */
  private failuresAgainst(count: number, attempts: number): number {
    if (this.decay === 1) return 0;
    const chance = this.decay ** count;
    const draw = this.draw();
    if (draw < chance) return 0;
    return attempts === 1 ? 1 : Math.max(1, Math.floor(Math.log1p(-draw) / Math.log1p(-chance)));
  }

  /** Between 0 and 1: a Weyl sequence through the finaliser of MurmurHash3. */
  private draw(): number {
    this.draws = (this.draws + 1) | 0;
    let bits = Math.imul(this.draws, 0x9e3779b9);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }
}
