import { int32At, offsetOf, type Ref, Slice } from '@russet/bytes/internals';
import { BUCKET_BYTES, findIn } from './buckets';
import { nextOf, readKey } from './entry';
import type { EntryTable } from './entry-table';
import { Side } from './header';

/** Visits the keys of the first dict that all the others have, until `visit` returns false. It hashes each at most once. */
export function forEachCommonKey(tables: EntryTable[], visit: (key: Slice) => boolean): void {
  const first = tables[0];
  const { heap } = first;
  const { storesHashes } = first.kind;
  const key = new Slice();
  for (const side of first.sides()) {
    const heads = first.headsOf(side);
    const buckets = heap.view(heads);
    const mask = first.maskOf(side);
    // A bucket's index is all that a table with no more buckets needs of a hash, unless it compares hashes.
    const isIndexEnough = tables.every(
      (table) => !table.kind.storesHashes && !table.isRehashing && table.maskOf(Side.Main) <= mask,
    );
    for (let at = offsetOf(heads), index = 0; index <= mask; index++, at += BUCKET_BYTES) {
      for (let entry: Ref = int32At(buckets, at); entry !== 0; entry = nextOf(heap, entry)) {
        readKey(heap, entry, key);
        const hash = isIndexEnough ? index : storesHashes ? first.hashOf(entry) : first.hash(key);
        if (isInOthers(tables, key, hash) && !visit(key)) return;
      }
    }
  }
}

/** Whether all but the first have a key. */
export function isInOthers(tables: EntryTable[], key: Slice, hash: number): boolean {
  for (let i = 1; i < tables.length; i++) {
    const table = tables[i];
    if ((table.isRehashing ? table.search(key, hash) : findIn(table, Side.Main, key, hash)) === 0)
      return false;
  }
  return true;
}

/** The dicts of some values, if each has one and they share a context, and so a seed. */
export function tablesOf(values: { cursor: { table: EntryTable | undefined } }[]): EntryTable[] | undefined {
  const tables: EntryTable[] = [];
  for (const {
    cursor: { table },
  } of values) {
    if (table === undefined || (tables.length > 0 && table.context !== tables[0].context)) return undefined;
    tables.push(table);
  }
  return tables;
}
