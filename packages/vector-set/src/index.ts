export type { VectorSetDescription } from './describe';
export { FilterError } from './filter/tokens';
export {
  type AddOptions,
  type Match,
  type SearchOptions,
  VectorSet,
  type VectorSetOptions,
} from './vector-set';
export type { Quantization } from './vectors/format';
