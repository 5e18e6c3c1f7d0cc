import { ARRAY } from './array';
import { HASH, INTSET, QUICKLIST, REHASH, SKIPLIST, TREE, ZIPLIST } from './collections';
import { JSON_TREE } from './json';
import { BLOOM, SKETCHES } from './probabilistic';
import { GROUPS, LOOKUP, STREAM } from './streams';
import { BITMAP, GEOHASH, HYPERLOGLOG, SDS } from './strings';
import { TIME_SERIES } from './time-series';
import { VECTOR_SET } from './vector-set';

export const TOURS = [
  STREAM,
  LOOKUP,
  GROUPS,
  SDS,
  BITMAP,
  HYPERLOGLOG,
  HASH,
  REHASH,
  TREE,
  INTSET,
  ZIPLIST,
  QUICKLIST,
  SKIPLIST,
  GEOHASH,
  JSON_TREE,
  ARRAY,
  BLOOM,
  SKETCHES,
  TIME_SERIES,
  VECTOR_SET,
];
