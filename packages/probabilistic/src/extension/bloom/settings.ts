import { formatDouble, parseDouble, Slice } from '@russet/bytes/internals';
import type { ExtensionSetting } from '@russet/keyspace';
import { DEFAULT_BLOOM } from '../../bloom/bloom-filter';
import { isProbability, MAX_CAPACITY, MAX_EXPANSION } from '../../memory/limits';
import { ranged } from '../shared/settings';

export const RATE_RANGE = 'must be in the range (0.000000, 1.000000)';

export const errorRate: ExtensionSetting<number> = {
  name: 'bf-error-rate',
  default: DEFAULT_BLOOM.errorRate,
  summary: 'The error rate of a Bloom filter that is made without one. Above 0.25 it counts as 0.25.',
  parse(text) {
    const rate = parseDouble(Slice.from(text));
    if (!isProbability(rate)) throw new Error(`Value for \`bf-error-rate\` ${RATE_RANGE}`);
    return rate;
  },
  format: formatDouble,
};

export const initialSize = ranged({
  name: 'bf-initial-size',
  default: DEFAULT_BLOOM.capacity,
  min: 1,
  max: MAX_CAPACITY,
  summary: 'The capacity of a Bloom filter that is made without one.',
});

export const expansionFactor = ranged({
  name: 'bf-expansion-factor',
  default: DEFAULT_BLOOM.expansion,
  min: 0,
  max: MAX_EXPANSION,
  summary: 'How many times larger each further layer of a new Bloom filter is. With 0 it does not grow.',
});

export const BLOOM_SETTINGS = [errorRate, initialSize, expansionFactor];
