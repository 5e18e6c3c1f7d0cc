export type { Sample } from './chunks/chunk';
export {
  type ChunkDescription,
  describeSamples,
  type SampleCoding,
  type SampleDescription,
  type TimeSeriesDescription,
} from './describe';
export type { Aggregator } from './query/tally';
export type { DuplicatePolicy } from './series';
export { type BucketOptions, type RangeOptions, TimeSeries, type TimeSeriesOptions } from './time-series';
