import { Slice } from '@russet/bytes';
import { chainAt, treeAt } from './buckets';
import { readKey } from './entry';
import type { EntryTable } from './entry-table';

export interface BucketDescription {
  index: number;
  isTree: boolean;
  entries: { key: Uint8Array; value: Uint8Array }[];
}

export interface DictDescription {
  size: number;
  /** The next bucket of the first table to move, or -1 when no resize is under way. */
  rehashIndex: number;
  tables: { bucketCount: number; buckets: BucketDescription[] }[];
}

/** What is in buckets `from` to `from + count` of each table, without disturbing a rehash. */
export function describeDict(table: EntryTable, from = 0, count = 64): DictDescription {
  const slice = new Slice();
  return {
    size: table.size,
    rehashIndex: table.isRehashing ? table.rehashIndex : -1,
    tables: table.sides().map((side) => {
      const bucketCount = table.maskOf(side) + 1;
      return {
        bucketCount,
        buckets: Array.from({ length: Math.min(count, bucketCount - from) }, (_, i) => ({
          index: from + i,
          isTree: treeAt(table, side, from + i) !== undefined,
          entries: chainAt(table, side, from + i).map((entry) => ({
            key: readKey(table.heap, entry, slice).toBytes(),
            value: table.readValue(entry, slice).toBytes(),
          })),
        })),
      };
    }),
  };
}
