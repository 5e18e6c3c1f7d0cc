import type { Extension } from '@russet/keyspace';

export const json: Extension = { name: 'ReJSON' };
