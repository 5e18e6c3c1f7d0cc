import type { Extension } from '@russet/keyspace';
import { READING_COMMANDS } from './reading';
import { VSIM } from './searching';
import { VECTOR_SET } from './type';
import { WRITING_COMMANDS } from './writing';

export { describeSet } from '../describe';
export { readSearch } from './searching';
export type { StoredSet } from './stored-set';
export { VECTOR_SET } from './type';

/** The V* commands, as Redis's module `vectorset` has them. */
export const vectorSet: Extension = {
  name: 'vectorset',
  types: [VECTOR_SET],
  commands: [...WRITING_COMMANDS, VSIM, ...READING_COMMANDS],
};
