// What `describe(key)` gives for each type: its numbers, and a copy of the start of its arrays.

import type { BloomFilter } from '../../bloom/bloom-filter';
import type { CountMinSketch } from '../../count-min-sketch';
import type { CuckooFilter } from '../../cuckoo/cuckoo-filter';
import type { TDigest } from '../../t-digest/t-digest';
import type { TopK } from '../../top-k/top-k';

export function describeBloom({ size, expansion, layers }: BloomFilter) {
  return { items: size, expansion, layers: layers.map(({ shape, items }) => ({ ...shape, items })) };
}

export function describeCuckoo({ size, bucketSize, tables }: CuckooFilter) {
  return { items: size, bucketSize, tables: tables.map(({ buckets }) => ({ buckets })) };
}

export function describeCountMin({ width, depth, total }: CountMinSketch) {
  return { width, depth, total };
}

export function describeTopK({ k, width, depth, decay }: TopK) {
  return { k, width, depth, decay };
}

export function describeTDigest({ compression, merged, waiting }: TDigest) {
  return { compression, merged, waiting };
}
