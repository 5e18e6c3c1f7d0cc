import { formatDouble, wholeDouble } from '@russet/bytes/internals';
import { SORTED_SET } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

export const sortedSetType = collectionType(SORTED_SET, {
  code: 3,
  digest(set, digest) {
    for (const at = set.cursor.rewind(); at.next(); )
      digest.addUnordered(digest.group(at.member, scoreText(at.score)).bytes);
  },
  describe: (set) => set.describe(),
});

/** Unlike a reply, a digest gives a whole number its shortest digits, and an exponent in place of eight zeros. */
function scoreText(score: number): string {
  if (!wholeDouble(score)) return formatDouble(score);
  return /0{8}$/.test(String(score)) ? score.toExponential() : String(score);
}
