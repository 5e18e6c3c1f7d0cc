import { HASH, NO_DEADLINE } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

export const hashType = collectionType(HASH, {
  code: 4,
  digest(hash, digest) {
    for (const at = hash.cursor.rewind(); at.next(); ) {
      const pair = digest.group(at.field, at.value);
      digest.addUnordered((at.deadline === NO_DEADLINE ? pair : pair.addUnordered('!!hexpire!!')).bytes);
    }
  },
  describe: (hash) => hash.describe(),
});
