import { STREAM, StreamCursor, StreamId } from '@russet/containers/internals';
import { collectionType } from '../../catalog/value-type';

export const streamType = collectionType(STREAM, {
  code: 6,
  digest({ stream }, digest) {
    for (
      const at = new StreamCursor().open(stream.entries.nodes, StreamId.MIN, StreamId.MAX);
      at.advance();
    ) {
      digest.add(String(at.id).replace('-', '.'));
      for (let left = at.fieldCount; left > 0; left--) digest.add(at.nextField()).add(at.nextValue());
    }
  },
  describe: ({ stream }) => stream.describe(),
});
