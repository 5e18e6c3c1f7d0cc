export type { OpenOptions } from '../embedded/opening';
export type { StoredEngine } from '../embedded/stored-engine';
export { nodeDisk } from './disk';
export { openEngine } from './open';
