// Memory and plain bytes.

// The encodings, as functions that allocate nothing.
export { addInBitfield, type BitfieldType, bitfieldType, readBitfield, writeBitfield } from './bits/bitfield';
export { byteOf, countBits, findBit, getBit, setBit } from './bits/bits';
export { BIT_OPERATIONS, combineBits, sourcesNeeded } from './bits/combine';
export * from './byte-order';
export { LZF_MAX_EXPANSION } from './codecs/lzf';
// The arithmetic of commands.
export { MAX_DOUBLE_TEXT_LENGTH, wholeDouble, writeDouble } from './float/format-double';
export { formatGeneral } from './float/format-general';
export {
  isFiniteLongDouble,
  isLongDoubleBelow,
  LONG_DOUBLE_MAX,
  LONG_DOUBLE_ZERO,
  negateLongDouble,
} from './float/long-double';
export { parseDoubleLoosely } from './float/parse-double';
export { GeoArea } from './geohash/area';
export { isOnMap } from './geohash/geohash';
export * from './heap';
export { HLL_REGISTERS } from './hyperloglog/hash';
export {
  describeHll,
  hllAdd,
  hllCacheCount,
  hllCachedCount,
  hllEstimate,
  hllEstimateRegisters,
  hllInit,
  hllIsDense,
  hllMergeInto,
  hllStoreUnion,
  hllToDense,
  isHll,
  validateHllRuns,
} from './hyperloglog/sketch';
export { sparseRuns as hllSparseRuns } from './hyperloglog/sparse';
export * from './int64';
export {
  describeIntset,
  INTSET_HEADER_SIZE,
  intsetAdd,
  intsetCount,
  intsetDelete,
  intsetFind,
  intsetGet,
  intsetInit,
  validateIntset,
} from './intset/encoding';
export { invariant, requireWhole } from './invariant';
export { buildZiplist } from './legacy/ziplist-builder';
export { describeZiplist } from './legacy/ziplist-describe';
export { describeListpack } from './listpack/describe';
export type { ListpackValue } from './listpack/element';
export { checkListpack } from './listpack/listpack';
export {
  LISTPACK_EMPTY_SIZE,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  listpackCount,
  listpackEnd,
  listpackFind,
  listpackFirst,
  listpackInteger,
  listpackNext,
  listpackPrevious,
  listpackSeek,
  listpackSize,
  listpackSkip,
} from './listpack/read';
export { isCanonicalListpack, toLegacyListpack, validateListpack } from './listpack/validate';
export {
  listpackAppend,
  listpackDelete,
  listpackElementSize,
  listpackFrame,
  listpackInit,
  listpackInsert,
  listpackInsertPair,
  listpackMerge,
  listpackReplace,
  listpackSplice,
  listpackSplit,
  listpackWrite,
} from './listpack/write';
export { Random } from './random';
export { clearScratch, scratch } from './scratch';
export { MAX_STRING_LENGTH, sdsCapacityFor } from './sds';
export * from './slice';
