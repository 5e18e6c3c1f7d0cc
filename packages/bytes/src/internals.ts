// The main entry, and what the other Russet packages build on. The latter may change in any release.

export type { Overflow } from './bits/bitfield';
export { addInBitfield, type BitfieldType, bitfieldType, readBitfield, writeBitfield } from './bits/bitfield';
export { type BitfieldName, Bitmap } from './bits/bitmap';
export { byteOf, countBits, findBit, getBit, setBit } from './bits/bits';
export type { BitOperation } from './bits/combine';
export { BIT_OPERATIONS, combineBits, combinedLength, sourcesNeeded } from './bits/combine';
export { popcount } from './bits/kernels';
export * from './byte-order';
export { Crc64, crc64 } from './codecs/crc64';
export { LZF_MAX_EXPANSION, lzfCompress, lzfDecompress, lzfExpand, lzfPeek } from './codecs/lzf';
export { DoubleDouble } from './float/double-double';
export { FloatIncrement } from './float/float-increment';
export { formatDouble, MAX_DOUBLE_TEXT_LENGTH, wholeDouble, writeDouble } from './float/format-double';
export { formatGeneral, layOutGeneral, writeSeventeenDigits } from './float/format-general';
export {
  addLongDoubles,
  formatLongDouble,
  isFiniteLongDouble,
  isLongDoubleBelow,
  LONG_DOUBLE_MAX,
  LONG_DOUBLE_ZERO,
  type LongDouble,
  negateLongDouble,
  parseLongDouble,
} from './float/long-double';
export { addOrdinary, parseOrdinary } from './float/ordinary-long-double';
export { parseDouble, parseDoubleLoosely } from './float/parse-double';
export { roundedLog } from './float/rounded-log';
export { GeoArea } from './geohash/area';
export { distanceBetween } from './geohash/distance';
export { encodeGeohash, GeoPoint, geohashText, isOnMap } from './geohash/geohash';
export { globMatches } from './glob';
export * from './heap';
export { OutOfMemoryError } from './heap/page';
export { HLL_REGISTERS } from './hyperloglog/hash';
export { HyperLogLog } from './hyperloglog/hyperloglog';
export { Registers as HllRegisters } from './hyperloglog/registers';
export type { HyperLogLogDescription } from './hyperloglog/sketch';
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
  hllRegistersOf,
  hllStoreUnion,
  hllToDense,
  isHll,
  validateHllRuns,
} from './hyperloglog/sketch';
export { sparseRuns as hllSparseRuns } from './hyperloglog/sparse';
export * from './int64';
export type { IntsetDescription } from './intset/encoding';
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
export { Intset } from './intset/intset';
export { CorruptDataError, invariant, requireWhole } from './invariant';
export { Ziplist } from './legacy/ziplist';
export { buildZiplist } from './legacy/ziplist-builder';
export type { ZiplistDescription } from './legacy/ziplist-describe';
export { describeZiplist } from './legacy/ziplist-describe';
export { readZipmap } from './legacy/zipmap';
export type { ListpackDescription, ListpackElementDescription } from './listpack/describe';
export { describeListpack } from './listpack/describe';
export type { ListpackValue } from './listpack/element';
export { integerAt, sizeAt, sizeBefore, stringHeadSize, stringLengthAt } from './listpack/element';
export { checkListpack, Listpack } from './listpack/listpack';
export {
  headerCount,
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
export { ListpackShape, vouchForListpack } from './listpack/vouch';
export {
  listpackAppend,
  listpackDelete,
  listpackElementSize,
  listpackFrame,
  listpackInit,
  listpackInsert,
  listpackInsertPair,
  listpackMerge,
  listpackRelocate,
  listpackReplace,
  listpackSplice,
  listpackSplit,
  listpackWrite,
} from './listpack/write';
export { type Comparison, mergeSort, sortFirst } from './merge-sort';
export { MURMUR_HIGH, MURMUR_LOW, murmur32, murmur64 } from './murmur';
export { builtinModule, decodeValidUtf8, utf8Encoder } from './platform';
export { Random } from './random';
export { RegexError } from './regex/parser';
export { Regex, type RegexOptions } from './regex/regex';
export { clearScratch, scratch } from './scratch';
export { MAX_STRING_LENGTH, Sds, sdsCapacityFor } from './sds';
export * from './slice';
export { KEPT_BYTES, type Spare, spareBytes, spareDoubles, spareInts } from './spare';
export { StringList } from './string-list';
export * from './words';
export { xxh3, xxh128 } from './xxh3';
