export * from './long-double';
