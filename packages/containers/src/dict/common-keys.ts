import { type Ref, Slice } from '@russet/bytes/internals';
import { headAt } from './buckets';
import { nextOf, readKey } from './entry';
import type { EntryTable } from './entry-table';

/** Visits the keys of the first dict that all the others have, until `visit` returns false. It hashes each at most once. */
export function forEachCommonKey(tables: EntryTable[], visit: (key: Slice) => boolean): void {
  const first = tables[0];
  const { heap } = first;
  const key = new Slice();
  for (const side of first.sides()) {
    for (let index = 0, mask = first.maskOf(side); index <= mask; index++) {
      for (let entry: Ref = headAt(first, side, index); entry !== 0; entry = nextOf(heap, entry)) {
        const hash = first.hashOf(entry);
        readKey(heap, entry, key);
        let i = 1;
        while (i < tables.length && tables[i].search(key, hash) !== 0) i++;
        if (i === tables.length && !visit(key)) return;
      }
    }
  }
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
