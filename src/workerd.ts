export { createEngine } from '../packages/keyspace/src/workerd';
export * from './browser';
