export * from './bitfield';
export * from './bitmap';
export * from './bits';
export * from './combine';
