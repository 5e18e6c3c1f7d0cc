import { Slice, scratch } from '@russet/bytes/internals';
import { Encoding, prefetchLookUps, willLookUp } from '@russet/containers/internals';
import type { RequestBatch } from '@russet/resp';
import type { Database } from '../data/database';

/** Smaller tables stay in the processor's cache by themselves. */
const MIN_ENTRIES = 20_000;
const MIN_HEAP_BYTES = 1024 * 1024;

// In use only inside `lookAhead`, which calls nobody's code.
const key = scratch(() => new Slice());
const argument = scratch(() => new Slice());

/**
 * Warms the cache for a batch of pipelined requests, which takes most of the cost out of a large table. It guesses
 * that the first argument is a key and that a member follows; a wrong guess costs only time.
 */
export function lookAhead(db: Database, batch: RequestBatch, bytes: Uint8Array): void {
  const { dict, heap, objects, headerCount } = db.table;
  if (batch.size < 2 || heap.usedBytes < MIN_HEAP_BYTES) return;
  if (dict.size >= MIN_ENTRIES) {
    for (let i = 0; i < batch.size; i++) {
      if (batch.argumentCount(i) > 1) willLookUp(dict, dict.hash(batch.argument(bytes, i, 1, key)));
    }
    prefetchLookUps(heap);
  }
  if (objects.length + headerCount > 0 && batch.argumentCount(0) > 2) prefetchInValue(db, batch, bytes);
}

/** For the requests on the first one's key. Looking up every key, only to find most values small, would not pay. */
function prefetchInValue(db: Database, batch: RequestBatch, bytes: Uint8Array): void {
  const { entries } = db.core;
  const mark = entries.mark();
  const entry = db.findStored(batch.argument(bytes, 0, 1, key));
  const table = entry?.object?.table;
  entries.unwind(mark);
  if (table === undefined || table.size < MIN_ENTRIES) return;
  for (let i = 0; i < batch.size; i++) {
    if (batch.argumentCount(i) < 3 || !batch.argument(bytes, i, 1, argument).equals(key)) continue;
    // In ZADD and ZINCRBY a score comes before the member.
    const index = entry?.encoding === Encoding.SortedSetSkiplist ? batch.argumentCount(i) - 1 : 2;
    willLookUp(table, table.hash(batch.argument(bytes, i, index, argument)));
  }
  prefetchLookUps(table.heap);
}
