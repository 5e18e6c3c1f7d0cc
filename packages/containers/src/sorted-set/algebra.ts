// Operands are taken smallest first, as in Redis, because the order of a floating-point sum shows in its result.

import type { Slice } from '@russet/bytes';
import { sharesObject } from '../cell';
import { EntryTable, setTag, tagOf } from '../dict';
import { isInOthers, tablesOf } from '../dict/common-keys';
import type { ReadonlyRanking } from '../views';
import { type Operand, Probe, Walk } from './operand';
import { NOWHERE } from './ranking';
import type { ScoredList } from './scored-list';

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
  const sorted = smallestFirst(operands);
  const { set: smallest } = sorted[0];
  const tables = smallest.cursor.table && tablesOf(sorted.map(({ set }) => set));
  if (tables !== undefined && 'ranking' in smallest) return countInTables(smallest.ranking, tables, limit);
  const others = sorted.slice(1).map((operand) => new Probe(operand, smallest));
  let count = 0;
  for (const at = new Walk(smallest); count < limit && at.next(); ) {
    let found = 0;
    while (found < others.length && others[found].finds(at)) found++;
    if (found === others.length) count++;
  }
  return count;
}

/** The first dict is the skiplist's, whose nodes are its entries and are quicker to walk. */
function countInTables(skiplist: ReadonlyRanking, tables: EntryTable[], limit: number): number {
  let count = 0;
  let node = skiplist.size === 0 ? NOWHERE : skiplist.placeAt(0);
  for (; node !== NOWHERE && count < limit; node = skiplist.step(node, false)) {
    if (isInOthers(tables, skiplist.memberAt(node), tables[0].hashOf(node))) count++;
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
      for (const at = new Walk(operand.set); at.next(); ) {
        const score = orZero(weigh(at.score, operand.weight, aggregate));
        const place = index.find(at.member);
        if (place >= 0) result.scores[place] = merge(result.scores[place], score, aggregate);
        else if (isLast) result.push(at.member, score);
        else index.add(at.member, result.push(at.member, score));
      }
    }
  });
}

function intersection(result: ScoredList, operands: Operand[], aggregate: Aggregate): void {
  const sorted = smallestFirst(operands);
  const { set: smallest, weight } = sorted[0];
  const others = sorted.slice(1).map((operand) => new Probe(operand, smallest));
  for (const at = new Walk(smallest); at.next(); ) {
    let found = 0;
    while (found < others.length && others[found].finds(at)) found++;
    if (found < others.length) continue;
    let score = orZero(weigh(at.score, weight, aggregate));
    for (const other of others) score = merge(score, weigh(other.score, other.weight, aggregate), aggregate);
    result.push(at.member, score);
  }
}

function difference(result: ScoredList, operands: Operand[]): void {
  const first = operands[0].set;
  const others = smallestFirst(operands.slice(1));
  if (first.size === 0 || others.some(({ set }) => sharesObject(set, first))) return;
  // A look-up costs about half of a change, and the largest set is the likeliest to end the search.
  if ((first.size * others.length) / 2 <= others.reduce((sum, { set }) => sum + set.size, first.size)) {
    const probes = others.map((operand) => new Probe(operand, first));
    for (const at = new Walk(first); at.next(); ) {
      let left = probes.length;
      while (left > 0 && !probes[left - 1].finds(at)) left--;
      if (left === 0) result.push(at.member, at.score);
    }
    return;
  }
  withIndex(first, (index) => {
    for (const at = new Walk(first); at.next(); ) index.add(at.member, result.push(at.member, at.score));
    for (const { set } of others) {
      for (const at = new Walk(set); at.next(); ) {
        const place = index.find(at.member);
        if (place >= 0) result.scores[place] = Number.NaN;
      }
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
