// The package's main entry, as Node gets it.

export * from '../index';
export { createEngine } from './index';
