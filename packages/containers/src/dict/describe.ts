import { Slice } from '@russet/bytes';
import { readKey, readValue } from './entry';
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
    rehashIndex: table.target === undefined ? -1 : table.rehashIndex,
    tables: table.tables().map((buckets) => ({
      bucketCount: buckets.heads.length,
      buckets: Array.from(buckets.heads.subarray(from, from + count), (_, i) => ({
        index: from + i,
        isTree: buckets.trees?.has(from + i) ?? false,
        entries: buckets.chain(from + i).map((entry) => ({
          key: readKey(table.heap, entry, slice).toBytes(),
          value: readValue(table.heap, entry, slice).toBytes(),
        })),
      })),
    })),
  };
}
