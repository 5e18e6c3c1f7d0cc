export { HLL_REGISTERS } from './hash';
export * from './hyperloglog';
export * from './sketch';
export { sparseRuns as hllSparseRuns } from './sparse';
