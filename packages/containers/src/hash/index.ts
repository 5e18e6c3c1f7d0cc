export type { HashCursor } from './cursor';
export { MAX_FIELD_DEADLINE, NO_DEADLINE } from './deadline-queue';
export { HASH, Hash, type HashDescription } from './hash';
