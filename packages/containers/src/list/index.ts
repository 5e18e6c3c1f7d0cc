export type { ListCursor } from './cursor';
export type { ListDescription, QuicklistDescription, QuicklistNodeDescription } from './describe';
export { byteLimitOf } from './fill';
export { LIST, List } from './list';
export type { QuicklistNode } from './node';
export { Quicklist } from './quicklist';
export { rangeEnd, rangeStart } from './sequence';
