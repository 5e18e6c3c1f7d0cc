export * from './describe';
export * from './dict';
export {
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
export { EntryTable, KEYS_ONLY, WITH_VALUES } from './entry-table';
export { type HashFunction, hashBytes } from './hash-function';
export { prefetchedEntries, prefetchLookUps, willLookUp } from './prefetch';
