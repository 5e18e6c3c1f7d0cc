// The structures.

// What they take, return and throw.
export type { Overflow } from './bits/bitfield';
export { type BitfieldName, Bitmap } from './bits/bitmap';
export type { BitOperation } from './bits/combine';
// Geohashes, checksums, compression and patterns.
export { Crc64, crc64 } from './codecs/crc64';
export { lzfCompress, lzfDecompress } from './codecs/lzf';
// Numbers as text.
export { formatDouble } from './float/format-double';
export { addLongDoubles, formatLongDouble, type LongDouble, parseLongDouble } from './float/long-double';
export { parseDouble } from './float/parse-double';
export { distanceBetween } from './geohash/distance';
export { encodeGeohash, GeoPoint, geohashText } from './geohash/geohash';
export { globMatches } from './glob';
export { OutOfMemoryError } from './heap/page';
export { HyperLogLog } from './hyperloglog/hyperloglog';
export type { HyperLogLogDescription } from './hyperloglog/sketch';
export { type Int64, parseInt64 } from './int64';
// What the other Russet packages build on. It may change in any release.
export * from './internals';
export type { IntsetDescription } from './intset/encoding';
export { Intset } from './intset/intset';
export { CorruptDataError } from './invariant';
export { Ziplist } from './legacy/ziplist';
export type { ZiplistDescription } from './legacy/ziplist-describe';
export { readZipmap } from './legacy/zipmap';
export type { ListpackDescription, ListpackElementDescription } from './listpack/describe';
export { Listpack } from './listpack/listpack';
export { Sds } from './sds';
export { type BytesLike, Slice } from './slice';
export { xxh3, xxh128 } from './xxh3';
