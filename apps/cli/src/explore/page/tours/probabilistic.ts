import { step, type Tour } from './tour';

export const BLOOM: Tour = {
  id: 'bloom',
  tab: 'Bloom filter',
  group: 'Redis 8',
  title: 'Probes, and a false positive',
  steps: [
    step(
      'Only bits',
      'A Bloom filter never stores its items. For ten of them, with up to one wrong answer in ten, 64 bits are enough.',
      'BF.RESERVE fruit 0.1 10',
    ),
    step(
      'An item sets five',
      'Two hashes of the item give a start and a stride, and those choose its five bits.',
      'BF.ADD fruit apple',
    ),
    step(
      'Items share bits',
      'Nine more items have 45 bits between them, but some are set already. Nothing says whose a bit is, so no item can be deleted.',
      'BF.MADD fruit pear plum fig lime kiwi mango peach cherry lemon',
    ),
    step(
      'No is certain',
      'Four of the bits of `grape` are set, but bit 10 is not. Adding it would have set all five.',
      'BF.EXISTS fruit grape',
    ),
    step(
      'Yes may be wrong',
      '`banana` was never added, but `pear`, `kiwi`, `apple` and `lemon` have set all its bits. This is a false positive. Redis makes the very same one.',
      'BF.EXISTS fruit banana',
    ),
    step(
      'A full filter grows',
      'More items would make more false positives. So the eleventh opens a layer for twice as many, with half the error rate. A search now probes both.',
      'BF.ADD fruit melon',
    ),
  ],
};

/** Spread over 1 to 100, in no order. */
const TIMES = Array.from({ length: 60 }, (_, i) => 1 + ((i * 37) % 100)).join(' ');

export const SKETCHES: Tour = {
  id: 'sketches',
  tab: 'Sketches',
  group: 'Redis 8',
  title: 'Four more ways to save room',
  part: 'buckets',
  steps: [
    step(
      'A cuckoo filter',
      'It keeps one byte of each item, its fingerprint, in either of two buckets. So an item can be deleted again.',
      'CF.RESERVE seen 8',
      'CF.INSERT seen ITEMS apple pear plum',
      'CF.ADD seen fig',
    ),
    step(
      'Pushed out of the nest',
      'Both buckets of `lime` are full. It pushes 49 out to its other bucket, and 49 pushes out 95, which finds room.',
      'CF.ADD seen lime',
    ),
    step(
      'A count-min sketch',
      'An item adds to one counter in each row. `pear` shares two of its three with `apple`, but the least is still its own.',
      'CMS.INITBYDIM sold 8 3',
      'CMS.INCRBY sold apple 9',
      'CMS.INCRBY sold pear 3',
    ),
    step(
      'Too high, never too low',
      '`kiwi` lands on that one, in row 1. Now `pear` counts 5 instead of 3. More columns make that rarer.',
      'CMS.INCRBY sold kiwi 2',
      'CMS.QUERY sold pear',
    ),
    step(
      'A Top-K list',
      'Here a bucket counts for one item at a time. `pear` gets a free one in row 1, but in row 0 `apple` was first.',
      'TOPK.RESERVE best 2 4 2 0.9',
      'TOPK.INCRBY best apple 50',
      'TOPK.INCRBY best pear 3',
    ),
    step(
      'Small counts wear away',
      "An item lowers another's count with the chance 0.9 to the power of that count. So `kiwi` soon has the bucket of `pear`, and its place in the list.",
      'TOPK.INCRBY best kiwi 12',
    ),
    step(
      'A t-digest',
      'It estimates quantiles, such as of response times. Values first wait in a list.',
      'TDIGEST.CREATE times COMPRESSION 30',
      `TDIGEST.ADD times ${TIMES}`,
    ),
    step(
      'Exact at the ends',
      'A read sorts them, and joins neighbours into centroids: large in the middle, and single values at the ends, where precision matters most.',
      'TDIGEST.QUANTILE times 0.9',
    ),
  ],
};
