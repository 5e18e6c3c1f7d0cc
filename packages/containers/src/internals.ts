// Values inside a keyspace.
export {
  Encoding,
  encodingNameOf,
  filled,
  isObjectEncoding,
  type LargeValue,
  LooseCell,
  type TypeName,
  typeNameOf,
  type ValueType,
} from './cell';
export * from './dict';
// What commands need to copy nothing.
export type { ElementCursor } from './element-cursor';
export { MAX_FIELD_DEADLINE } from './hash/deadline-queue';
export { HASH } from './hash/hash';
export { byteLimitOf } from './list/fill';
export { LIST } from './list/list';
export type { QuicklistNode } from './list/node';
export { rangeEnd, rangeStart } from './list/sequence';
export { forEachInAll } from './set/algebra';
export { SET } from './set/member-set';
export { Aggregate, combine, countInAll, type Operand } from './sorted-set/algebra';
export { NOWHERE, type Place, type Ranking } from './sorted-set/ranking';
export { SORTED_SET, Update, UpdateOutcome } from './sorted-set/sorted-set';
export { MemberBound, RankSpan } from './sorted-set/span';
export { StreamCursor } from './stream/cursor';
// The stored form of a stream.
export { describeStreamNode } from './stream/describe';
export { MAX_STREAM_NODE_BYTES, type StreamNode, type TrimRule } from './stream/entries';
export { MAX_ID_PART, RAW_ID_BYTES } from './stream/id';
export { streamNodeEntries } from './stream/node-reader';
export type { Pending } from './stream/pending';
export { estimateEntriesRead, wrappingAdd } from './stream/progress';
export {
  type ConsumerState,
  type GroupState,
  type IdempotencyState,
  type PendingState,
  validateStreamState,
} from './stream/state';
export { STREAM } from './stream/stream';
export { validateStreamNode } from './stream/validate';
