import type { Addition } from '../../catalog/additions';
import { failure } from '../../errors';

export const UPPER_CASE_UNITS: Addition = {
  since: '7.0.0',
  isUsed: (_, named) => ['M', 'KM', 'FT', 'MI'].some((unit) => /[A-Z]/.test(named.get(unit)?.latin1() ?? '')),
  refusal: () => failure('unsupported unit provided. please use m, km, ft, mi'),
};
