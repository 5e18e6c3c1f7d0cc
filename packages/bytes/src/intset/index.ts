export * from './encoding';
export * from './intset';
