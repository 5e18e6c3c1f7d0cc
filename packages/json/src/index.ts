export type { JsonDescription } from './describe';
export { JsonError } from './errors';
export type { JsonValue } from './formats/plain';
export { JsonDocument } from './json-document';
