import type { ExtensionSetting } from '@russet/keyspace';
import { DEFAULT_CUCKOO, MAX_BUCKET_SIZE, MAX_ITERATIONS, MAX_TABLES } from '../../cuckoo/cuckoo-filter';
import { MAX_CAPACITY, MAX_EXPANSION } from '../../memory/limits';
import { ranged, requireRange, wholeNumber } from '../shared/settings';

export const bucketSize: ExtensionSetting<number> = {
  name: 'cf-bucket-size',
  default: DEFAULT_CUCKOO.bucketSize,
  summary: 'The slots in each bucket of a new cuckoo filter: at most 255, and half of `cf-initial-size`.',
  parse: wholeNumber,
  verify: (size, host) =>
    requireRange(
      bucketSize.name,
      size,
      1,
      Math.min(MAX_BUCKET_SIZE, Math.floor(host.setting(initialSize) / 2)),
    ),
};

export const initialSize: ExtensionSetting<number> = {
  name: 'cf-initial-size',
  default: DEFAULT_CUCKOO.capacity,
  summary: 'The capacity of a cuckoo filter that is made without one: at least twice `cf-bucket-size`.',
  parse: wholeNumber,
  verify: (size, host) => requireRange(initialSize.name, size, 2 * host.setting(bucketSize), MAX_CAPACITY),
};

export const maxIterations = ranged({
  name: 'cf-max-iterations',
  default: DEFAULT_CUCKOO.maxIterations,
  min: 1,
  max: MAX_ITERATIONS,
  summary: 'How many fingerprints a new cuckoo filter moves to make room, before it adds a table.',
});

export const expansionFactor = ranged({
  name: 'cf-expansion-factor',
  default: DEFAULT_CUCKOO.expansion,
  min: 0,
  max: MAX_EXPANSION,
  summary: 'How many times larger each further table of a new cuckoo filter is. With 0 it does not grow.',
});

export const maxExpansions = ranged({
  name: 'cf-max-expansions',
  default: 32,
  min: 1,
  max: MAX_TABLES,
  summary: 'A cuckoo filter with so many tables takes no more commands that add.',
});

export const CUCKOO_SETTINGS = [bucketSize, initialSize, maxIterations, expansionFactor, maxExpansions];
