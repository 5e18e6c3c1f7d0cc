// The main entry, and what the other Russet packages build on. The latter may change in any release.

export { ArrayCursor } from './array/cursor';
export type { ArraySliceDescription, SparseArrayDescription } from './array/describe';
export { doubleOfElement, elementOfDouble } from './array/doubles';
export { ArrayImage } from './array/image';
export * from './array/indexes';
export { powerOfTwoFrom } from './array/shaping';
export { ARRAY, SparseArray } from './array/sparse-array';
export { backedSize } from './backed-size';
export { BytesImage } from './bytes-image';
export type { Cell } from './cell';
export {
  Encoding,
  encodingNameOf,
  encodingsOf,
  filled,
  isObjectEncoding,
  type LargeValue,
  LooseCell,
  moduleObjectOf,
  sharesObject,
  type TypeName,
  typeNameOf,
  type ValueType,
} from './cell';
export { Context, type ContextOptions, DEFAULT_LIMITS, type Limits } from './context';
export * from './dict';
export { TableImage } from './dict/table-image';
export type { ElementCursor } from './element-cursor';
export { MAX_FIELD_DEADLINE, NO_DEADLINE } from './hash/deadline-queue';
export type { FieldTable } from './hash/field-table';
export { HASH, Hash, type HashDescription } from './hash/hash';
export { Instant } from './instant';
export type { ListDescription, QuicklistDescription } from './list/describe';
export { byteLimitOf } from './list/fill';
export { ChainImage } from './list/image';
export { LIST, List } from './list/list';
export type { QuicklistNode } from './list/node';
export { Quicklist } from './list/quicklist';
export { rangeEnd, rangeStart } from './list/sequence';
export {
  differenceOf,
  fillDifference,
  fillIntersection,
  fillUnion,
  forEachInAll,
  intersectionOf,
  unionOf,
} from './set/algebra';
export { MemberSet, SET, type SetDescription } from './set/member-set';
export { Aggregate, combine, countInAll } from './sorted-set/algebra';
export type { SortedSetDescription } from './sorted-set/describe';
export { SkiplistImage } from './sorted-set/image';
export type { Operand } from './sorted-set/operand';
export { prefetchSearches, willSearch } from './sorted-set/prefetch';
export { NOWHERE, type Place, type Ranking } from './sorted-set/ranking';
export { ScoredList } from './sorted-set/scored-list';
export type { Skiplist } from './sorted-set/skiplist';
export { type Scored, SORTED_SET, SortedSet, Update, UpdateOutcome } from './sorted-set/sorted-set';
export { MemberBound, RankSpan } from './sorted-set/span';
export { StreamBuilder } from './stream/builder';
export type { Consumer } from './stream/consumer';
export { StreamCursor } from './stream/cursor';
export type { StreamDescription, StreamLookupDescription, StreamNodeDescription } from './stream/describe';
export { describeStreamNode } from './stream/describe';
export { MAX_STREAM_NODE_BYTES, type StreamNode, type TrimRule } from './stream/entries';
export type { ConsumerGroup } from './stream/group';
export { MAX_ID_PART, parseUnsigned, RAW_ID_BYTES, StreamId, type StreamIdLike } from './stream/id';
export { type ConsumerImage, type GroupImage, StreamImage } from './stream/image';
export type { StreamEntry } from './stream/node-reader';
export { streamNodeEntries } from './stream/node-reader';
export { deliveredAtIn, deliveriesIn, type Pending, PendingWalk } from './stream/pending';
export { estimateEntriesRead, type StreamCounters, wrappingAdd } from './stream/progress';
export type { RadixDescription, RadixNodeDescription } from './stream/radix/describe';
export { RadixTree, type RadixWalk } from './stream/radix/radix-tree';
export * from './stream/state';
export { type ReferencePolicy, STREAM, Stream, type StreamFields } from './stream/stream';
export type { StreamElementRole } from './stream/validate';
export { validateStreamNode } from './stream/validate';
export { TableOpener } from './table-opener';
export { TimedRefs } from './timed-refs';
export * from './views';
