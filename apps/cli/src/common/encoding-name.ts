import { parseInt64, Slice } from '@russet/bytes';
import { RdbType, type StoredTypeName, type StoredValue } from '@russet/rdb';

const text = new Slice();

const UNPACKED: Record<Exclude<StoredTypeName, 'string' | 'stream' | 'array' | 'module'>, string> = {
  list: 'linkedlist',
  set: 'hashtable',
  hash: 'hashtable',
  zset: 'skiplist',
};

/** The encoding that the file shows. A server that loads it may choose another, by its own settings. */
export function encodingName(value: StoredValue): string {
  const { type, typeName, format } = value;
  if (typeName === 'string') return parseInt64(value.part(0, text)) === undefined ? 'raw' : 'int';
  if (typeName === 'stream') return typeName;
  if (typeName === 'array') return 'sliced-array';
  if (typeName === 'module') return value.module?.name ?? typeName;
  if (value.templateFields) return 'template';
  // A small list is saved as a quicklist of one node.
  if (type === RdbType.ListQuicklist && value.partCount === 1 && value.partFormat(0) === 'listpack')
    return 'listpack';
  if (type === RdbType.ListQuicklist || type === RdbType.ListZiplists) return 'quicklist';
  if (format === 'plain') return UNPACKED[typeName];
  return value.hasDeadlines ? 'listpackex' : format;
}
