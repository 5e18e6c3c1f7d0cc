export { BloomFilter, type BloomOptions } from './bloom/bloom-filter';
export { CountMinSketch, type SketchAccuracy, type SketchSize } from './count-min-sketch';
export { CuckooFilter, type CuckooOptions } from './cuckoo/cuckoo-filter';
export { LimitError } from './memory/limits';
export { TDigest, type TDigestOptions } from './t-digest/t-digest';
export { TopK, type TopKOptions } from './top-k/top-k';
