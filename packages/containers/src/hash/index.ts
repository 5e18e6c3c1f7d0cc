export type { HashCursor } from './cursor';
export { MAX_FIELD_DEADLINE, NO_DEADLINE } from './deadline-queue';
export { FieldTable } from './field-table';
export { HASH, Hash, type HashDescription } from './hash';
