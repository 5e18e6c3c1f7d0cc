// The structures.

// What they take and return.
export type { Cell } from './cell';
export { Context, type ContextOptions, DEFAULT_LIMITS, type Limits } from './context';
// What `describe()` returns.
export type { DictDescription } from './dict/describe';
export { Dict, type DictOptions } from './dict/dict';
export type { HashFunction } from './dict/hash-function';
export { NO_DEADLINE } from './hash/deadline-queue';
export { Hash, type HashDescription } from './hash/hash';
// What the other Russet packages build on. It may change in any release.
export * from './internals';
export type { ListDescription, QuicklistDescription } from './list/describe';
export { List } from './list/list';
export { Quicklist } from './list/quicklist';
export { differenceOf, intersectionOf, unionOf } from './set/algebra';
export { MemberSet, type SetDescription } from './set/member-set';
export type { SortedSetDescription } from './sorted-set/describe';
export { type Scored, SortedSet } from './sorted-set/sorted-set';
export type { StreamDescription, StreamLookupDescription, StreamNodeDescription } from './stream/describe';
export type { ConsumerGroup } from './stream/group';
export { StreamId, type StreamIdLike } from './stream/id';
export type { StreamEntry } from './stream/node-reader';
export type { Consumer } from './stream/pending';
export type { RadixDescription, RadixNodeDescription } from './stream/radix/describe';
export { RadixTree, type RadixWalk } from './stream/radix/radix-tree';
export type { StreamState } from './stream/state';
export { type ReferencePolicy, Stream, type StreamFields } from './stream/stream';
export type { StreamElementRole } from './stream/validate';
