export * from './raw-connection';
export * from './real-redis';
