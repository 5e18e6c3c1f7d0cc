import { Slice } from '@russet/bytes';
import { Encoding, EntryTable, prefetchLookUps, willLookUp } from '@russet/containers';
import type { RequestBatch } from '@russet/resp';
import type { Database } from '../data/database';

/** Smaller tables stay in the processor's cache by themselves. */
const MIN_ENTRIES = 20_000;
const MIN_HEAP_BYTES = 1024 * 1024;

const key = new Slice();
const previousKey = new Slice();
const member = new Slice();

/**
 * Warms the cache for a batch of pipelined requests, which takes most of the cost out of a large table. It guesses
 * that the first argument is a key and that a member follows; a wrong guess costs only time.
 */
export function lookAhead(db: Database, batch: RequestBatch, bytes: Uint8Array): void {
  const { dict, heap, objects } = db.table;
  if (batch.size < 2 || heap.usedBytes < MIN_HEAP_BYTES) return;
  if (dict.size >= MIN_ENTRIES) {
    for (let i = 0; i < batch.size; i++) {
      if (batch.argumentCount(i) > 1) willLookUp(dict, dict.hash(batch.argument(bytes, i, 1, key)));
    }
    prefetchLookUps(heap);
  }
  if (objects.length > 0) prefetchMembers(db, batch, bytes);
}

function prefetchMembers(db: Database, batch: RequestBatch, bytes: Uint8Array): void {
  const { entries } = db.core;
  const { used } = entries;
  let table: EntryTable | undefined;
  let isSorted = false;
  previousKey.point(bytes, 0, 0);
  for (let i = 0; i < batch.size; i++) {
    const count = batch.argumentCount(i);
    if (count < 3) continue;
    if (!batch.argument(bytes, i, 1, key).equals(previousKey)) {
      previousKey.point(bytes, key.start, key.end);
      const entry = db.findStored(key);
      table = entry?.object instanceof EntryTable ? entry.object : entry?.object?.table;
      isSorted = entry?.encoding === Encoding.SortedSetSkiplist;
      entries.used = used;
    }
    // After one small value, looking up more keys would seldom pay.
    if (table === undefined || table.size < MIN_ENTRIES) break;
    // In ZADD and ZINCRBY a score comes before the member.
    willLookUp(table, table.hash(batch.argument(bytes, i, isSorted ? count - 1 : 2, member)));
  }
  prefetchLookUps(db.table.heap);
}
