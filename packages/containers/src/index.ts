export * from './cell';
export * from './context';
export * from './dict';
export * from './hash';
export * from './list';
export * from './set';
export * from './sorted-set';
export * from './stream';
