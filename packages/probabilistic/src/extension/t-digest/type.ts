import type { ExtensionType } from '@russet/keyspace';
import { requireValid } from '../../memory/limits';
import { allocatorOf } from '../../memory/region';
import { TDigest } from '../../t-digest/t-digest';
import { countFrom, typeFrom } from '../shared/type';
import { StoredDigest } from './stored-digest';

/** A mean and a weight, each with its tag. */
const SAVED_CENTROID_BYTES = 18;

export const T_DIGEST: ExtensionType<StoredDigest, StoredDigest> = typeFrom({
  name: 'TDIS-TYPE',
  version: 0,
  heapOf: ({ current }) => current.centroids.heap,
  // With the merged copy that a read may make.
  memory: () => 448,
  check: (stored) => stored.check(),
  describe: ({ current }) => ({
    compression: current.compression,
    centroids: current.entries(0, current.merged),
    waiting: current.entries(current.merged, current.waiting),
  }),

  write(stored, output) {
    const digest = stored.merged();
    const { centroids } = digest;
    // A lone value is still waiting. Redis would leave it out, and lose it.
    const count = digest.merged + digest.waiting;
    output.double(digest.compression);
    output.double(digest.least);
    output.double(digest.greatest);
    output.unsigned(digest.capacity);
    output.unsigned(count);
    output.unsigned(0);
    output.unsigned(digest.merges);
    output.double(digest.size);
    output.double(0);
    for (let i = 0; i < count; i++) output.double(centroids.mean(i));
    for (let i = 0; i < count; i++) output.double(centroids.weight(i));
  },

  load(input, heap) {
    const compression = input.double();
    const least = input.double();
    const greatest = input.double();
    countFrom(input, 'capacity');
    const count = countFrom(input, 'centroids', 0, input.remaining / SAVED_CENTROID_BYTES);
    const waiting = countFrom(input, 'waiting values', 0, count === 0 ? 1 : 0);
    const merges = countFrom(input, 'merges', 0, 2 ** 52);
    const total = input.double();
    requireValid(input.double() === waiting, 'its waiting weight is not that of its waiting values');
    const means = Array.from({ length: count }, () => input.double());
    const weights = Array.from({ length: count }, () => input.double());
    const isEmpty = count + waiting === 0;
    requireValid(
      isEmpty || (Number.isFinite(least) && Number.isFinite(greatest)),
      'its extremes are not finite',
    );
    requireValid(
      means.every((mean, i) => mean >= (means[i - 1] ?? least) && mean <= greatest),
      'its means are out of order',
    );
    requireValid(
      weights.every((weight) => Number.isInteger(weight) && weight > 0) &&
        Number.isSafeInteger(total) &&
        weights.reduce((sum, weight) => sum + weight, 0) === total,
      'its weights do not add up',
    );
    const digest = new TDigest({ compression }, allocatorOf(heap), count);
    digest.merges = merges;
    if (total + waiting === 1) digest.add(means[0] ?? least);
    else if (!isEmpty) {
      for (let i = 0; i < count; i++) digest.centroids.set(i, means[i], weights[i]);
      digest.merged = count;
      digest.mergedWeight = total;
      digest.least = least;
      digest.greatest = greatest;
    }
    return new StoredDigest(digest);
  },

  contents(stored) {
    const digest = stored.merged();
    const { compression, size, min, max } = digest;
    return { compression, observations: size, ...(size > 0 && { min, max }), centroids: digest.list() };
  },
});
