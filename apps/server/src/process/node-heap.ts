export { createEngine, nodeHeap } from '@russet/keyspace/node';
