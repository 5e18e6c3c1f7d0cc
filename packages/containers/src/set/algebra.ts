// Results are new sets, built in the order that gives Redis's encodings.
// An operand may be given twice, even through two wrappers.

import {
  INT64_TEXT_LENGTH,
  intsetFind,
  intsetGet,
  listpackAppend,
  MAX_STRING_LENGTH,
  parseInt64,
  Slice,
  StringList,
  wordAddressable,
  writeDecimal,
} from '@russet/bytes/internals';
import { Encoding, filled, holdEmptyListpack, sharesObject } from '../cell';
import { forEachCommonKey, tablesOf } from '../dict/common-keys';
import type { ReadonlyMemberSet } from '../views';
import { type Finder, findersFor } from './finders';
import { MemberSet } from './member-set';

/** Up to this many operands, asking the earlier ones about a member is quicker than searching a listpack of all. */
const FEW_SETS = 4;

const gathered = new StringList();
const digits = new Slice(wordAddressable(INT64_TEXT_LENGTH));

export function intersectionOf(sets: ReadonlyMemberSet[]): MemberSet {
  return fillIntersection(emptyResult(sets), sets);
}

export function unionOf(sets: ReadonlyMemberSet[]): MemberSet {
  return fillUnion(emptyResult(sets), sets);
}

/** The members of the first set that no other has. */
export function differenceOf(sets: ReadonlyMemberSet[]): MemberSet {
  return fillDifference(emptyResult(sets), sets);
}

/** Visits the members that all the sets have, until `visit` returns false. It must call nobody's code. */
export function forEachInAll(sets: ReadonlyMemberSet[], visit: (member: Slice) => boolean): void {
  const smallest = smallestOf(sets);
  const others = sets.filter((set) => set !== smallest && !sharesObject(set, smallest));
  if (others.length > 1) others.sort((a, b) => a.size - b.size);
  const tables = smallest.cursor.table && tablesOf([smallest, ...others]);
  if (tables !== undefined) {
    forEachCommonKey(tables, visit);
  } else if (sets.every(({ cell }) => cell.encoding === Encoding.SetIntset)) {
    forEachCommonInteger(smallest, others, visit);
  } else {
    const finders = findersFor(others, smallest.size);
    for (const at = smallest.cursor.rewind(); at.next(); ) {
      if (allHave(finders, at.member) && !visit(at.member)) return;
    }
  }
}

/** Only the common ones become text. */
function forEachCommonInteger(
  { cell, size }: ReadonlyMemberSet,
  others: ReadonlyMemberSet[],
  visit: (member: Slice) => boolean,
): void {
  for (let index = 0; index < size; index++) {
    const value = intsetGet(cell.bytes, cell.start, index);
    let i = 0;
    while (i < others.length && intsetFind(others[i].cell.bytes, others[i].cell.start, value) >= 0) i++;
    if (i < others.length) continue;
    digits.end = writeDecimal(digits.bytes, 0, value);
    if (!visit(digits)) return;
  }
}

// Each of the next three takes a new, empty set for the result.

export function fillIntersection(result: MemberSet, sets: ReadonlyMemberSet[]): MemberSet {
  if (smallestOf(sets).cell.encoding !== Encoding.SetIntset)
    holdEmptyListpack(result.cell, Encoding.SetListpack);
  let onlyIntegers = true;
  filled(result, () =>
    fillWithDistinct(result, smallestOf(sets), (add) =>
      forEachInAll(sets, (member) => {
        onlyIntegers &&= parseInt64(member) !== undefined;
        add(member);
        return true;
      }),
    ),
  );
  const fitsIntset = onlyIntegers && result.size <= result.cell.context.limits.setMaxIntsetEntries;
  if (fitsIntset && result.cell.encoding !== Encoding.SetIntset) result.repack(Encoding.SetIntset);
  return result;
}

export function fillUnion(result: MemberSet, sets: ReadonlyMemberSet[]): MemberSet {
  const { setMaxIntsetEntries, setMaxListpackEntries } = result.cell.context.limits;
  const largest = sets.reduce((size, set) => Math.max(size, set.size), 0);
  const isLarge = largest > Math.max(setMaxIntsetEntries, setMaxListpackEntries);
  const areFew = sets.length <= FEW_SETS && sets.every(({ cell }) => cell.encoding === Encoding.SetListpack);
  const finders = areFew ? findersFor(sets.slice(0, -1), largest) : [];
  return filled(result, () => {
    if (isLarge) result.reserve(largest);
    for (let i = 0; i < sets.length; i++) {
      for (const at = sets[i].cursor.rewind(); at.next(); ) {
        if (!areFew && i > 0) result.add(at.member);
        else if (!anyHas(finders, i, at.member)) addNew(result, at.member);
      }
    }
  });
}

export function fillDifference(result: MemberSet, sets: ReadonlyMemberSet[]): MemberSet {
  return filled(result, () => subtract(result, sets[0], sets.slice(1)));
}

function emptyResult([first]: ReadonlyMemberSet[]): MemberSet {
  if (first === undefined) throw new RangeError('At least one set is needed');
  return new MemberSet(first.cell.context.forNewValue());
}

function smallestOf(sets: ReadonlyMemberSet[]): ReadonlyMemberSet {
  return sets.reduce((smallest, set) => (set.size < smallest.size ? set : smallest));
}

function subtract(result: MemberSet, first: ReadonlyMemberSet, others: ReadonlyMemberSet[]): void {
  if (others.some((set) => sharesObject(set, first))) return;
  // A look-up costs about half of a change, and the largest set is the likeliest to end the search.
  const probeCost = Math.floor((first.size * (others.length + 1)) / 2);
  const removeCost = others.reduce((sum, set) => sum + set.size, first.size);
  if (probeCost <= removeCost) {
    if (others.length > 1) others.sort((a, b) => b.size - a.size);
    const finders = findersFor(others, first.size);
    fillWithDistinct(result, first, (add) => {
      for (const at = first.cursor.rewind(); at.next(); )
        if (!anyHas(finders, finders.length, at.member)) add(at.member);
    });
    return;
  }
  for (const at = first.cursor.rewind(); at.next(); ) addNew(result, at.member);
  for (const set of others) {
    for (const at = set.cursor.rewind(); result.size > 0 && at.next(); ) result.delete(at.member);
  }
}

/** Members that may be many are gathered first, so that their dict is made once, at its final size. */
function fillWithDistinct(
  result: MemberSet,
  source: ReadonlyMemberSet,
  produce: (add: (member: Slice) => void) => void,
): void {
  if (source.cell.object === undefined) {
    produce((member) => addNew(result, member));
    return;
  }
  try {
    produce((member) => gathered.push(member));
    const member = new Slice();
    const { limits } = result.cell.context;
    const mayStayIntset =
      result.cell.encoding === Encoding.SetIntset && gathered.length <= limits.setMaxIntsetEntries;
    if (
      gathered.length > limits.setMaxListpackEntries &&
      !(mayStayIntset && parseInt64(gathered.read(0, member) as Slice) !== undefined)
    ) {
      holdEmptyListpack(result.cell, Encoding.SetListpack);
      result.reserve(gathered.length);
    }
    for (let i = 0; i < gathered.length; i++) addNew(result, gathered.read(i, member) as Slice);
  } finally {
    gathered.clear();
  }
}

/** For a member that the set lacks, which spares the search of a listpack. */
function addNew(set: MemberSet, member: Slice): void {
  const { cell } = set;
  const { setMaxListpackEntries, setMaxListpackValue } = cell.context.limits;
  const staysPacked =
    cell.encoding === Encoding.SetListpack &&
    set.size < setMaxListpackEntries &&
    member.length <= setMaxListpackValue &&
    cell.end - cell.start + member.length < MAX_STRING_LENGTH;
  if (staysPacked) listpackAppend(cell, member);
  else set.add(member);
}

function allHave(finders: Finder[], member: Slice): boolean {
  for (let i = 0; i < finders.length; i++) if (!finders[i].has(member)) return false;
  return true;
}

/** Asks the first `count`. */
function anyHas(finders: Finder[], count: number, member: Slice): boolean {
  for (let i = 0; i < count; i++) if (finders[i].has(member)) return true;
  return false;
}
