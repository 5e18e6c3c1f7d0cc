import type { Extension } from '@russet/keyspace';

export const vectorSet: Extension = { name: 'vectorset' };
