// Hashes, sets and sorted sets, each of which has several encodings.
import { Slice } from '@russet/bytes';
import { Encoding, SORTED_SET } from '@russet/containers/internals';
import type { ReadonlyEntry } from '@russet/keyspace/host';
import { StoredItems } from './items';
import type { CollectionType } from './members';
import { Packed, storedPart } from './packed';
import { PackedCollection } from './packed-collection';
import { Skiplist } from './skiplist';
import type { Anatomist, Specimen } from './specimen';
import { Table } from './table';

function collection(type: CollectionType, large: (entry: ReadonlyEntry) => Specimen): Anatomist {
  return {
    type,
    live(entry) {
      const { object, encoding, bytes, start, end, context } = entry;
      if (object) return large(entry);
      const format = encoding === Encoding.SetIntset ? 'intset' : 'listpack';
      const packed = new Packed(format, new Slice(bytes, start, end).view());
      return new PackedCollection(type, packed, encoding === Encoding.HashListpackEx, context.hashSeed);
    },
    stored(value) {
      const { format, templateFields, isEmpty, hasDeadlines } = value;
      if (format === 'plain' || templateFields || isEmpty) return new StoredItems(value, type);
      return new PackedCollection(type, new Packed(format, storedPart(value, 0)), hasDeadlines);
    },
  };
}

export const HASHES = collection('hash', (entry) => new Table('hash', entry));
export const SETS = collection('set', (entry) => new Table('set', entry));
export const SORTED_SETS = collection('zset', (entry) => new Skiplist(entry.as(SORTED_SET)));
