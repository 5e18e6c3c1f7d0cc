export type { ElementCursor } from '../element-cursor';
export { differenceOf, forEachInAll, intersectionOf, unionOf } from './algebra';
export type { SetCursor } from './cursor';
export { MemberSet, SET, type SetDescription } from './member-set';
