import { encodingsOf } from '@russet/containers/internals';
import type { TypeDefinition } from '../../catalog/value-type';

export const stringType: TypeDefinition = {
  name: 'string',
  encodings: encodingsOf('string'),
  code: 0,
  encodingName: (entry) => entry.encodingName(),
  digest: (entry, digest) => digest.add(entry.string()),
  describe: ({ length, spareBytes }) => ({ length, free: spareBytes }),
};
