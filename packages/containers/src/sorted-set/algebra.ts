// Operands are taken smallest first, as in Redis, because the order of a floating-point sum shows in its result.

import type { Slice } from '@russet/bytes';
import { sharesObject } from '../cell';
import { EntryTable, setTag, tagOf } from '../dict';
import { isInOthers, tablesOf } from '../dict/common-keys';
import type { ReadonlyMemberSet, ReadonlySortedSet } from '../views';
import { NOWHERE } from './ranking';
import type { ScoredList } from './scored-list';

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

const OPERATIONS = { union, intersection, difference };

/** Fills an empty list with the result, and sorts it. */
export function combine(
  result: ScoredList,
  operation: keyof typeof OPERATIONS,
  operands: Operand[],
  aggregate = Aggregate.Sum,
): ScoredList {
  OPERATIONS[operation](result, operands, aggregate);
  return result.sort();
}

/** The size of the intersection, counted no further than `limit`. */
export function countInAll(operands: Operand[], limit: number): number {
  const [{ set: smallest }, ...rest] = smallestFirst(operands);
  const others = rest.filter(({ set }) => !sharesObject(set, smallest));
  let count = 0;
  const tables = smallest.cursor.table && tablesOf([smallest, ...others.map(({ set }) => set)]);
  if (tables !== undefined && 'ranking' in smallest) {
    // A skiplist is quicker to walk than its dict, and its nodes are that dict's entries.
    const { ranking } = smallest;
    let node = smallest.size === 0 ? NOWHERE : ranking.placeAt(0);
    for (; node !== NOWHERE && count < limit; node = ranking.step(node, false)) {
      if (isInOthers(tables, ranking.memberAt(node), tables[0].hashOf(node))) count++;
    }
    return count;
  }
  for (const at = smallest.cursor.rewind(); count < limit && at.next(); ) {
    let i = 0;
    while (i < others.length && others[i].set.has(at.member)) i++;
    if (i === others.length) count++;
  }
  return count;
}

function union(result: ScoredList, operands: Operand[], aggregate: Aggregate): void {
  const sorted = smallestFirst(operands);
  withIndex(sorted[sorted.length - 1].set, (index) => {
    for (let i = 0; i < sorted.length; i++) {
      const operand = sorted[i];
      // No later operand will look for a member that the last one brings.
      const isLast = i === sorted.length - 1;
      walk(operand.set, (member, own) => {
        const score = orZero(weigh(own, operand.weight, aggregate));
        const at = index.find(member);
        if (at >= 0) result.scores[at] = merge(result.scores[at], score, aggregate);
        else if (isLast) result.push(member, score);
        else index.add(member, result.push(member, score));
      });
    }
  });
}

function intersection(result: ScoredList, operands: Operand[], aggregate: Aggregate): void {
  const sorted = smallestFirst(operands);
  const smallest = sorted[0];
  walk(smallest.set, (member, own) => {
    let score = orZero(weigh(own, smallest.weight, aggregate));
    for (let i = 1; i < sorted.length; i++) {
      const { set, weight } = sorted[i];
      const other = sharesObject(set, smallest.set) ? own : scoreIn(set, member);
      if (other === undefined) return;
      score = merge(score, weigh(other, weight, aggregate), aggregate);
    }
    result.push(member, score);
  });
}

function difference(result: ScoredList, operands: Operand[]): void {
  const first = operands[0].set;
  const others = smallestFirst(operands.slice(1)).map(({ set }) => set);
  if (first.size === 0 || others.some((set) => sharesObject(set, first))) return;
  // A look-up costs about half of a change, and the largest set is the likeliest to end the search.
  if ((first.size * others.length) / 2 <= others.reduce((sum, set) => sum + set.size, first.size)) {
    walk(first, (member, score) => {
      for (let i = others.length - 1; i >= 0; i--) if (others[i].has(member)) return;
      result.push(member, score);
    });
    return;
  }
  withIndex(first, (index) => {
    walk(first, (member, score) => index.add(member, result.push(member, score)));
    for (const set of others) {
      walk(set, (member) => {
        const at = index.find(member);
        if (at >= 0) result.scores[at] = Number.NaN;
      });
    }
  });
}

/** Where each member lies in a result. */
class Index {
  constructor(private readonly table: EntryTable) {}

  /** -1 if it is not there. */
  find(member: Slice): number {
    const entry = this.table.find(member);
    return entry === 0 ? -1 : tagOf(this.table.heap, entry);
  }

  add(member: Slice, at: number): void {
    setTag(this.table.heap, this.table.insert(member, 0), at);
  }
}

function withIndex({ cell, size }: Operand['set'], use: (index: Index) => void): void {
  const table = new EntryTable(cell.context, size);
  try {
    use(new Index(table));
  } finally {
    table.release(Number.POSITIVE_INFINITY);
  }
}

/** A sorted set goes in order, which leaves the sort little to do. */
function walk(set: Operand['set'], visit: (member: Slice, score: number) => void): void {
  if ('ranking' in set) {
    const { ranking } = set;
    for (
      let at = ranking.size === 0 ? NOWHERE : ranking.placeAt(0);
      at !== NOWHERE;
      at = ranking.step(at, false)
    )
      visit(ranking.memberAt(at), ranking.scoreAt(at));
  } else {
    for (const at = set.cursor.rewind(); at.next(); ) visit(at.member, 1);
  }
}

function scoreIn(set: Operand['set'], member: Slice): number | undefined {
  if ('ranking' in set) return set.score(member);
  return set.has(member) ? 1 : undefined;
}

function smallestFirst(operands: Operand[]): Operand[] {
  // The built-in sort is slow to start, and nearly every command has two operands.
  if (operands.length === 2)
    return operands[0].set.size > operands[1].set.size ? [operands[1], operands[0]] : operands;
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
