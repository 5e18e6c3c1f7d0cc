import type { Extension } from '@russet/keyspace';

export const probabilistic: Extension = { name: 'bf' };
