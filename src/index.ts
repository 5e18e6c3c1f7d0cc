export * from '@russet/keyspace';
export * from '@russet/server';
// Of the two, the one that knows Node's heap.
export { createEngine } from '@russet/server';
