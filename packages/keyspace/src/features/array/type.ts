import type { Int64 } from '@russet/bytes';
import { ARRAY, ArrayCursor, indexDistance, indexPlus } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

/** Redis digests every hole, and so never ends on a vast array. With more than these, each element's index stands in. */
const MAX_DIGESTED_HOLES = 100_000;

export const arrayType = collectionType(ARRAY, {
  code: 7,
  digest({ array }, digest) {
    const isVast = array.length > array.size + MAX_DIGESTED_HOLES;
    let next: Int64 = 0;
    for (
      const at = new ArrayCursor().open(array, 0, array.length);
      at.next();
      next = indexPlus(at.index, 1)
    ) {
      if (isVast) digest.add(String(at.index));
      else for (let holes = indexDistance(next, at.index); holes > 0; holes--) digest.add('(null)');
      digest.add(at.value);
    }
  },
  describe: ({ array }) => array.describe(),
});
