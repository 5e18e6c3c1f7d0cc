export * from '@russet/keyspace';
export { createEngine } from '@russet/keyspace/node';
export * from '@russet/server';
