export { StreamCursor } from './cursor';
export {
  describeStreamNode,
  type StreamDescription,
  type StreamLookupDescription,
  type StreamNodeDescription,
} from './describe';
export { MAX_STREAM_NODE_BYTES, type StreamNode, type TrimRule } from './entries';
export type { ConsumerGroup } from './group';
export { MAX_ID_PART, RAW_ID_BYTES, StreamId, type StreamIdLike } from './id';
export { type StreamEntry, StreamNodeReader, streamNodeEntries } from './node-reader';
export type { Consumer, Pending } from './pending';
export { estimateEntriesRead, wrappingAdd } from './progress';
export type { RadixDescription, RadixNodeDescription, RadixStep } from './radix/describe';
export * from './radix/radix-tree';
export {
  type ConsumerState,
  type GroupState,
  type IdempotencyState,
  type PendingState,
  type StreamState,
  validateStreamState,
} from './state';
export * from './stream';
export { type StreamElementRole, type StreamNodeSummary, validateStreamNode } from './validate';
