// Results are new sets, built in the order that gives Redis's encodings.
// An operand may be given twice, even through two wrappers.

import { parseInt64, type Slice } from '@russet/bytes';
import { Encoding, filled, sharesObject } from '../cell';
import type { ReadonlyMemberSet } from '../views';
import { MemberSet } from './member-set';

/** Visits the members that all the sets have, until `visit` returns false. */
export function forEachInAll(sets: ReadonlyMemberSet[], visit: (member: Slice) => boolean): void {
  const [smallest, ...rest] = sets.toSorted((a, b) => a.size - b.size);
  const others = rest.filter((set) => !sharesObject(set, smallest));
  for (const at = smallest.cursor.rewind(); at.next(); ) {
    if (allHave(others, at.member) && !visit(at.member)) return;
  }
}

export function intersectionOf(sets: ReadonlyMemberSet[]): MemberSet {
  const result = emptyResult(sets);
  const { cell } = sets.reduce((smallest, set) => (set.size < smallest.size ? set : smallest));
  if (cell.encoding !== Encoding.SetIntset) result.repack(Encoding.SetListpack);
  let onlyIntegers = true;
  filled(result, () =>
    forEachInAll(sets, (member) => {
      onlyIntegers &&= parseInt64(member) !== undefined;
      return result.add(member);
    }),
  );
  const fitsIntset = onlyIntegers && result.size <= result.cell.context.limits.setMaxIntsetEntries;
  if (fitsIntset && result.cell.encoding !== Encoding.SetIntset) result.repack(Encoding.SetIntset);
  return result;
}

export function unionOf(sets: ReadonlyMemberSet[]): MemberSet {
  return filled(emptyResult(sets), (result) => {
    for (const set of sets) for (const at = set.cursor.rewind(); at.next(); ) result.add(at.member);
  });
}

/** The members of the first set that no other has. */
export function differenceOf(sets: ReadonlyMemberSet[]): MemberSet {
  return filled(emptyResult(sets), (result) => subtract(result, sets[0], sets.slice(1)));
}

function emptyResult([first]: ReadonlyMemberSet[]): MemberSet {
  if (first === undefined) throw new RangeError('At least one set is needed');
  return new MemberSet(first.cell.context.forNewValue());
}

function subtract(result: MemberSet, first: ReadonlyMemberSet, others: ReadonlyMemberSet[]): void {
  if (others.some((set) => sharesObject(set, first))) return;
  // A look-up costs about half of a change, and the largest set is the likeliest to end the search.
  const probeCost = Math.floor((first.size * (others.length + 1)) / 2);
  const removeCost = others.reduce((sum, set) => sum + set.size, first.size);
  if (probeCost <= removeCost) {
    others.sort((a, b) => b.size - a.size);
    for (const at = first.cursor.rewind(); at.next(); ) if (!anyHas(others, at.member)) result.add(at.member);
    return;
  }
  for (const at = first.cursor.rewind(); at.next(); ) result.add(at.member);
  for (const set of others) {
    for (const at = set.cursor.rewind(); result.size > 0 && at.next(); ) result.delete(at.member);
  }
}

function allHave(sets: ReadonlyMemberSet[], member: Slice): boolean {
  for (const set of sets) if (!set.has(member)) return false;
  return true;
}

function anyHas(sets: ReadonlyMemberSet[], member: Slice): boolean {
  for (const set of sets) if (set.has(member)) return true;
  return false;
}
