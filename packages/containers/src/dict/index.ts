export { MAX_PLAIN_CHAIN, treeAt } from './buckets';
export type { ChainTreeNode } from './chain-tree';
export * from './describe';
export * from './dict';
export {
  hasTag,
  nextOf,
  readKey,
  readValue,
  setTag,
  setTagIn,
  setValueLength,
  tagIn,
  tagOf,
  valueCapacityOf,
  valueLengthIn,
  valueOffsetIn,
} from './entry';
export { EntryTable } from './entry-table';
export { type HashFunction, hashBytes } from './hash-function';
export { KEYS_ONLY, WITH_VALUES } from './header';
export { prefetchedEntries, prefetchLookUps, prefetchTables, willLookUp } from './prefetch';
