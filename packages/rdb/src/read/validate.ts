import {
  INT64_TEXT_LENGTH,
  intsetCount,
  isCanonicalListpack,
  Listpack,
  ListpackShape,
  listpackCount,
  NO_BYTES,
  readZipmap,
  Slice,
  validateIntset,
  validateListpack,
  vouchForListpack,
  Ziplist,
} from '@russet/bytes/internals';
import { MAX_FIELD_DEADLINE, NO_DEADLINE } from '@russet/containers/internals';
import { corrupt, quote } from '../errors';
import { RepeatFinder } from './repeats';
import { StoredCursor } from './stored-cursor';
import type { StoredTypeName, StoredValue } from './stored-value';
import { StreamValidator } from './validate-stream';

/** Checks a parsed value in depth, converts its outdated parts, and sets its length. */
export class Validator {
  private readonly part = new Slice();
  private readonly cursor = new StoredCursor();
  private readonly repeats = new RepeatFinder();
  private readonly streams = new StreamValidator();
  private readonly previousMember = new Slice();
  private readonly previousDigits = new Uint8Array(INT64_TEXT_LENGTH);
  /** Whether the pass over the latest parts has checked their members too. */
  private areMembersChecked = false;

  /** Of a value that was read whole. */
  validate(value: StoredValue): void {
    this.validateParts(value);
    if (value.typeName === 'stream') this.streams.validate(value);
    else this.validateElements(value);
  }

  /** Checks the packed parts, and counts the elements of any type but a stream. */
  validateParts(value: StoredValue): void {
    this.areMembersChecked = false;
    value.length = this.lengthOf(value);
  }

  /** Follows `validateParts`. Whether a member of one piece is in another too is left to the `PieceLoader`. */
  validateElements(value: StoredValue): void {
    if (this.areMembersChecked || !hasMembers(value.typeName) || value.format === 'intset') return;
    if (!this.areSurelyDistinct(value)) this.validateMembers(value);
  }

  private lengthOf(value: StoredValue): number {
    switch (value.typeName) {
      case 'string':
        return value.part(0, this.part).length;
      case 'module':
        return value.body.length;
      case 'array':
        return value.converted.length;
      case 'list':
      case 'set':
      case 'stream':
        return this.countStrings(value);
      case 'zset':
        return rowsIn(value, this.countStrings(value), value.format === 'plain' ? 1 : 2);
      case 'hash':
        return fieldsIn(value, this.countStrings(value));
    }
  }

  private countStrings(value: StoredValue): number {
    if (value.format === 'plain') return value.partCount;
    let strings = 0;
    for (let index = 0; index < value.partCount; index++) strings += this.validatePart(value, index);
    return strings;
  }

  /** Returns the number of strings in the part. */
  private validatePart(value: StoredValue, index: number): number {
    const part = value.part(index, this.part);
    switch (value.partFormat(index)) {
      case 'plain':
        return 1;
      case 'intset':
        return intsetCount(validateIntset(part.view()), 0);
      case 'listpack':
        return this.validatePacked(value, index, part);
      case 'ziplist':
        return convert(value, index, new Listpack(new Ziplist(part.view())).toBytes());
      case 'zipmap':
        return convert(value, index, new Listpack(readZipmap(part)).toBytes());
    }
  }

  private validatePacked(value: StoredValue, index: number, part: Slice): number {
    const shape = shapeOf(value);
    const count = vouchForListpack(part, shape);
    this.areMembersChecked = count >= 0 && shape !== ListpackShape.List;
    if (count >= 0) return count;
    if (isCanonicalListpack(part.bytes, part.start, part.end)) return listpackCount(part.bytes, part.start);
    return convert(value, index, validateListpack(part.view()));
  }

  /** A quicker look than a cursor's, where the parts are the members and a repeat is the only possible fault. */
  private areSurelyDistinct(value: StoredValue): boolean {
    if (value.format !== 'plain' || value.isPiece) return false;
    const shape = shapeOf(value);
    if (shape !== ListpackShape.Set && shape !== ListpackShape.Hash) return false;
    const { repeats, part } = this;
    repeats.reset(value.length);
    for (let index = 0; index < value.partCount; index += shape === ListpackShape.Hash ? 2 : 1)
      repeats.add(value.part(index, part));
    return repeats.finish();
  }

  private validateMembers(value: StoredValue): void {
    const { cursor, repeats } = this;
    const isOrdered = value.format !== 'plain';
    let previous = Number.NEGATIVE_INFINITY;
    this.previousMember.point(NO_BYTES, 0, 0);
    const { isPiece } = value;
    if (!isPiece) repeats.reset(value.length);
    for (cursor.open(value); cursor.next(); ) {
      if (!isPiece) repeats.add(cursor.member);
      if (value.typeName === 'zset') {
        if (Number.isNaN(cursor.score)) corrupt('a score is not a number');
        if (isOrdered) this.validateRank(previous);
        previous = cursor.score;
      } else if (value.hasDeadlines) {
        const { deadline } = cursor;
        const isInRange = deadline > 0 && deadline <= MAX_FIELD_DEADLINE;
        if (!isInRange && deadline !== NO_DEADLINE) corrupt(`the deadline ${deadline} is out of range`);
        if (isOrdered && deadline < previous) corrupt('the fields are not in the order of their deadlines');
        previous = deadline;
      }
    }
    const repeat = isPiece ? undefined : repeats.findRepeat(cursor.open(value));
    if (repeat !== undefined) refuseRepeat(value, repeat);
  }

  private validateRank(previousScore: number): void {
    const { previousMember, previousDigits } = this;
    const { member, score } = this.cursor;
    if (score < previousScore || (score === previousScore && member.compare(previousMember) < 0)) {
      corrupt('a sorted set is out of order');
    }
    // An integer's text lies in the cursor's own space, which the next member overwrites.
    if (member.length > INT64_TEXT_LENGTH) previousMember.point(member.bytes, member.start, member.end);
    else previousMember.point(previousDigits, 0, member.copyTo(previousDigits, 0));
  }
}

function shapeOf({ typeName, hasDeadlines, templateFields }: StoredValue): ListpackShape {
  if (typeName === 'set') return ListpackShape.Set;
  if (typeName === 'zset') return ListpackShape.SortedSet;
  return typeName === 'hash' && !hasDeadlines && templateFields === undefined
    ? ListpackShape.Hash
    : ListpackShape.List;
}

/** Whether a type's elements are distinct names, which may have scores or deadlines. */
function hasMembers(typeName: StoredTypeName): boolean {
  switch (typeName) {
    case 'string':
    case 'list':
    case 'stream':
    case 'array':
    case 'module':
      return false;
    case 'hash':
    case 'set':
    case 'zset':
      return true;
  }
}

export function refuseRepeat({ typeName }: StoredValue, member: Slice): never {
  return corrupt(`${quote(member)} is in the ${typeName} twice`);
}

/** Notes a part's modern form, and returns the number of strings in it. */
function convert({ converted }: StoredValue, index: number, listpack: Uint8Array): number {
  while (converted.length < index) converted.push(new Slice());
  converted.push(new Slice(listpack));
  return listpackCount(listpack, 0);
}

function rowsIn({ typeName }: StoredValue, strings: number, stride: number): number {
  if (strings % stride !== 0) corrupt(`the last element of a ${typeName} is incomplete`);
  return strings / stride;
}

function fieldsIn(value: StoredValue, strings: number): number {
  const { templateFields } = value;
  const isPacked = value.format !== 'plain';
  if (templateFields === undefined) return rowsIn(value, strings, isPacked && value.hasDeadlines ? 3 : 2);
  if (strings - (isPacked ? 1 : 0) !== templateFields.length) corrupt('a hash does not fit its template');
  return templateFields.length;
}
