export { Aggregate, combine, countInAll, type Operand } from './algebra';
export type { SkiplistDescription, SortedSetDescription } from './describe';
export { NOWHERE, type Place, type Ranking } from './ranking';
export { type Scored, SORTED_SET, SortedSet, Update, UpdateOutcome } from './sorted-set';
export { MemberBound, RankSpan } from './span';
