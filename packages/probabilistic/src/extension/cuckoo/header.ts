/*
 * The first chunk of CF.SCANDUMP, little-endian:
 *
 *     | items: 8 | buckets: 8 | deletions: 8 | tables: 8 | bucket size: 2 | most moves: 2 | expansion: 2 |
 */
import { dataViewOf, Slice } from '@russet/bytes/internals';
import {
  type CuckooFilter,
  type CuckooHeader,
  MAX_BUCKET_SIZE,
  MAX_ITERATIONS,
  MAX_TABLES,
  powerOfTwoFrom,
} from '../../cuckoo/cuckoo-filter';
import { isWithin, MAX_CAPACITY, MAX_EXPANSION, requireValid } from '../../memory/limits';

const HEADER_BYTES = 38;

export function encodeHeader(filter: CuckooFilter): Slice {
  const bytes = new Uint8Array(HEADER_BYTES);
  const view = dataViewOf(bytes);
  const counts = [filter.size, filter.tables[0].buckets, filter.deletions, filter.tables.length];
  for (const [i, count] of counts.entries()) view.setBigUint64(i * 8, BigInt(count), true);
  view.setUint16(32, filter.bucketSize, true);
  view.setUint16(34, filter.maxIterations, true);
  view.setUint16(36, filter.expansion, true);
  return new Slice(bytes);
}

/** Throws `CorruptDataError`. */
export function decodeHeader(chunk: Slice): CuckooHeader {
  requireValid(chunk.length === HEADER_BYTES, 'its header has another length');
  const view = dataViewOf(chunk.view());
  const count = (at: number) => Number(view.getBigUint64(at, true));
  return checkedHeader({
    tableCount: count(24),
    buckets: count(8),
    size: count(0),
    deletions: count(16),
    bucketSize: view.getUint16(32, true),
    maxIterations: view.getUint16(34, true),
    expansion: view.getUint16(36, true),
  });
}

export function checkedHeader(header: CuckooHeader): CuckooHeader {
  const { tableCount, buckets, size, deletions, bucketSize, maxIterations, expansion } = header;
  const isPowerOfTwo = (value: number, max: number) => value <= max && value === powerOfTwoFrom(value);
  requireValid(
    isWithin(tableCount, 1, expansion === 0 ? 1 : MAX_TABLES),
    'its number of tables is impossible',
  );
  requireValid(buckets > 0 && isPowerOfTwo(buckets, MAX_CAPACITY), 'its buckets are not a power of two');
  requireValid(isPowerOfTwo(expansion, MAX_EXPANSION), 'its expansion is not a power of two');
  requireValid(isWithin(bucketSize, 1, MAX_BUCKET_SIZE), 'its bucket size is impossible');
  requireValid(isWithin(maxIterations, 1, MAX_ITERATIONS), 'its limit on moves is impossible');
  requireValid(Math.max(size, deletions) <= 2 ** 52, 'its counts are impossible');
  return header;
}
