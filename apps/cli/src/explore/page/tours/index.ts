import { HASH, INTSET, QUICKLIST, REHASH, SKIPLIST } from './collections';
import { LOOKUP, STREAM } from './streams';
import { BITMAP, GEOHASH, HYPERLOGLOG, SDS } from './strings';

export const TOURS = [
  STREAM,
  LOOKUP,
  SDS,
  HASH,
  REHASH,
  INTSET,
  QUICKLIST,
  SKIPLIST,
  BITMAP,
  HYPERLOGLOG,
  GEOHASH,
];
