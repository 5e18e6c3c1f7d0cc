export * from './describe';
export * from './dict';
export {
  keyLengthIn,
  readKey,
  readValue,
  setLengths,
  setTag,
  tagIn,
  tagOf,
  valueCapacityOf,
  valueLengthIn,
  valueOffsetIn,
} from './entry';
export { EntryTable } from './entry-table';
export { type HashFunction, hashBytes } from './hash-function';
export { prefetchLookUps, willLookUp } from './prefetch';
