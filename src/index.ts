export * from '@russet/keyspace';
export * from '@russet/server';
