// Operands are taken smallest first, as in Redis, because the order of a floating-point sum shows in its result.

import type { Slice } from '@russet/bytes';
import { filled, sharesObject } from '../cell';
import type { Context } from '../context';
import type { ReadonlyMemberSet, ReadonlySortedSet } from '../views';
import { NOWHERE } from './ranking';
import { SortedSet, Update } from './sorted-set';

/** In a plain set every score is 1. The same value may be given twice, even through two wrappers. */
export interface Operand {
  set: ReadonlySortedSet | ReadonlyMemberSet;
  weight: number;
}

/** How the weighted scores of one member are merged. `Count` sums the weights alone. */
export enum Aggregate {
  Sum,
  Min,
  Max,
  Count,
}

type Visit = (member: Slice, score: number) => unknown;

const OPERATIONS = { union, intersection, difference };

/** The result is a skiplist, which keeps a score of -0; `pack` it before storing it. */
export function combine(
  context: Context,
  operation: keyof typeof OPERATIONS,
  operands: Operand[],
  aggregate = Aggregate.Sum,
): SortedSet {
  return filled(new SortedSet(context).unpack(), (result) =>
    OPERATIONS[operation](result, operands, aggregate),
  );
}

/** The size of the intersection, counted no further than `limit`. */
export function countInAll(operands: Operand[], limit: number): number {
  let count = 0;
  walkIntersection(operands, Aggregate.Sum, () => ++count < limit);
  return count;
}

function union({ ranking }: SortedSet, operands: Operand[], aggregate: Aggregate): void {
  for (const { set, weight } of smallestFirst(operands)) {
    walk(set, (member, own) => {
      const score = orZero(weigh(own, weight, aggregate));
      const place = ranking.find(member);
      if (place === NOWHERE) ranking.insert(member, score);
      else ranking.rescore(place, member, merge(ranking.scoreAt(place), score, aggregate));
    });
  }
}

function intersection({ ranking }: SortedSet, operands: Operand[], aggregate: Aggregate): void {
  walkIntersection(operands, aggregate, (member, score) => ranking.insert(member, score));
}

function difference(result: SortedSet, [{ set: first }, ...rest]: Operand[]): void {
  const others = smallestFirst(rest).map(({ set }) => set);
  if (others.some((set) => sharesObject(set, first))) return;
  // A look-up costs about half of a change, and the largest set is the likeliest to end the search.
  const probes = (first.size * others.length) / 2 <= others.reduce((sum, set) => sum + set.size, first.size);
  walk(first, (member, score) => {
    if (!probes || !others.findLast((set) => set.has(member))) result.update(member, score, Update.Always);
  });
  if (probes) return;
  for (const set of others) {
    walk(set, (member) => {
      result.delete(member);
      return result.size > 0;
    });
  }
}

function walkIntersection(operands: Operand[], aggregate: Aggregate, visit: Visit): void {
  const [smallest, ...others] = smallestFirst(operands);
  walk(smallest.set, (member, own) => {
    let score = orZero(weigh(own, smallest.weight, aggregate));
    for (const { set, weight } of others) {
      const other = sharesObject(set, smallest.set) ? own : scoreIn(set, member);
      if (other === undefined) return true;
      score = merge(score, weigh(other, weight, aggregate), aggregate);
    }
    return visit(member, score);
  });
}

/** Stops when `visit` returns false. Going from the top down makes each insertion into the result cheap. */
function walk(set: Operand['set'], visit: Visit): void {
  if ('ranking' in set) {
    const { ranking } = set;
    let at = ranking.size === 0 ? NOWHERE : ranking.placeAt(ranking.size - 1);
    while (at !== NOWHERE && visit(ranking.memberAt(at), ranking.scoreAt(at)) !== false)
      at = ranking.step(at, true);
  } else {
    for (const at = set.cursor.rewind(); at.next() && visit(at.member, 1) !== false; );
  }
}

function scoreIn(set: Operand['set'], member: Slice): number | undefined {
  if ('ranking' in set) return set.score(member);
  return set.has(member) ? 1 : undefined;
}

function smallestFirst(operands: Operand[]): Operand[] {
  return operands.toSorted((a, b) => a.set.size - b.set.size);
}

function weigh(score: number, weight: number, aggregate: Aggregate): number {
  return aggregate === Aggregate.Count ? weight : score * weight;
}

function merge(total: number, score: number, aggregate: Aggregate): number {
  if (aggregate === Aggregate.Sum || aggregate === Aggregate.Count) return orZero(total + score);
  // Math.min and Math.max would let NaN win, and tell 0 from -0.
  const wins = aggregate === Aggregate.Min ? score < total : score > total;
  return wins ? score : total;
}

/** Infinity times zero, or less infinity, counts as zero. */
function orZero(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}
