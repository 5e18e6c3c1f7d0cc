import { LIST } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

export const listType = collectionType(LIST, {
  code: 1,
  digest(list, digest) {
    for (let left = list.length, at = list.seek(0, false); left > 0; left--) digest.add(at.next());
  },
  describe: (list) => list.describe(),
});
