import { SET } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

export const setType = collectionType(SET, {
  code: 2,
  digest(set, digest) {
    for (const at = set.cursor.rewind(); at.next(); ) digest.addUnordered(at.member);
  },
  describe: (set) => set.describe(),
});
