export * from '@russet/keyspace';
export { createEngine } from '@russet/keyspace/node';
export * from '@russet/server';
export { type OpenOptions, openEngine, type StoredEngine } from '@russet/storage/node';
