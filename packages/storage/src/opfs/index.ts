export type { OpenOptions } from '../embedded/opening';
export type { StoredEngine } from '../embedded/stored-engine';
export { openEngine } from './open';
