import type { Ref } from '@russet/bytes/internals';
import { headAt } from './buckets';
import { nextOf } from './entry';
import { Side, type TableHeader } from './header';

/** Every entry is equally likely: draw a bucket and a depth until they name one. There must be one. */
export function drawEntry(table: TableHeader): Ref {
  const { random } = table.context;
  const unmoved = table.maskOf(Side.Main) + 1 - table.rehashIndex;
  const buckets = unmoved + (table.isRehashing ? table.maskOf(Side.Target) + 1 : 0);
  const depths = Math.max(table.longestChainOf(Side.Main), table.longestChainOf(Side.Target));
  for (;;) {
    let entry = headAmong(table, random.below(buckets), unmoved);
    if (entry === 0) continue;
    for (let depth = random.below(depths); depth > 0 && entry !== 0; depth--)
      entry = nextOf(table.heap, entry);
    if (entry !== 0) return entry;
  }
}

/**
 * Fills `into` with the entries of consecutive buckets from a random one on, and returns their number. It is not
 * fair as `drawEntry` is, but much quicker: it takes several buckets at once, so that their cache misses overlap.
 */
export function sampleEntries(table: TableHeader, into: Int32Array): number {
  const wanted = Math.min(table.size, into.length);
  const unmoved = table.maskOf(Side.Main) + 1 - table.rehashIndex;
  const buckets = unmoved + (table.isRehashing ? table.maskOf(Side.Target) + 1 : 0);
  let bucket = table.context.random.below(buckets);
  let count = 0;
  for (let followed = 0, left = buckets; count < wanted; ) {
    // Most are left to the chains, or the keys behind a head would never be met.
    for (const end = count + ((wanted - count + 3) >> 2); count < end && left > 0; left--) {
      const entry = headAmong(table, bucket, unmoved);
      if (entry !== 0) into[count++] = entry;
      if (++bucket === buckets) bucket = 0;
    }
    for (; followed < count && count < wanted; followed++) {
      const next = nextOf(table.heap, into[followed]);
      if (next !== 0) into[count++] = next;
    }
  }
  return count;
}

/** Counts through the `unmoved` buckets of the main table, and on through those of the target. */
function headAmong(table: TableHeader, bucket: number, unmoved: number): Ref {
  return bucket < unmoved
    ? headAt(table, Side.Main, table.rehashIndex + bucket)
    : headAt(table, Side.Target, bucket - unmoved);
}
