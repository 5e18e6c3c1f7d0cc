import {
  INT64_TEXT_LENGTH,
  intsetCount,
  isCanonicalListpack,
  Listpack,
  listpackCount,
  NO_BYTES,
  readZipmap,
  Slice,
  validateIntset,
  validateListpack,
  Ziplist,
} from '@russet/bytes/internals';
import { MAX_FIELD_DEADLINE, NO_DEADLINE } from '@russet/containers/internals';
import { corrupt, quote } from '../errors';
import { RepeatFinder } from './repeats';
import { StoredCursor } from './stored-cursor';
import type { StoredValue } from './stored-value';
import { validateStream } from './stream';

/** Checks a parsed value in depth, converts its outdated parts, and sets its length. */
export class Validator {
  private readonly part = new Slice();
  private readonly cursor = new StoredCursor();
  private readonly repeats = new RepeatFinder();
  private readonly previousMember = new Slice();
  private readonly previousDigits = new Uint8Array(INT64_TEXT_LENGTH);

  validate(value: StoredValue): void {
    if (value.typeName === 'string') value.length = value.part(0, this.part).length;
    else if (value.typeName === 'module') value.length = value.body.length;
    else if (value.array !== undefined) value.length = value.array.elements.length;
    else this.validateCollection(value);
  }

  private validateCollection(value: StoredValue): void {
    let strings = 0;
    if (value.format === 'plain') strings = value.partCount;
    else for (let index = 0; index < value.partCount; index++) strings += this.validatePart(value, index);
    if (value.stream !== undefined) {
      value.length = validateStream(value, value.stream);
      return;
    }
    value.length = lengthOf(value, strings);
    if (value.typeName !== 'list' && value.format !== 'intset') this.validateMembers(value);
  }

  /** Returns the number of strings in the part. */
  private validatePart(value: StoredValue, index: number): number {
    const part = value.part(index, this.part);
    const format = value.partFormat(index);
    if (format === 'plain') return 1;
    if (format === 'intset') return intsetCount(validateIntset(part.view()), 0);
    if (format === 'listpack' && isCanonicalListpack(part.bytes, part.start, part.end)) {
      return listpackCount(part.bytes, part.start);
    }
    const listpack =
      format === 'listpack'
        ? validateListpack(part.view())
        : new Listpack(format === 'zipmap' ? readZipmap(part) : new Ziplist(part.view())).toBytes();
    value.converted[index] = new Slice(listpack);
    return listpackCount(listpack, 0);
  }

  private validateMembers(value: StoredValue): void {
    const { cursor, repeats } = this;
    const isOrdered = value.format !== 'plain';
    let previous = Number.NEGATIVE_INFINITY;
    this.previousMember.point(NO_BYTES, 0, 0);
    repeats.reset(value.length);
    for (cursor.open(value); cursor.next(); ) {
      repeats.add(cursor.member);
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
    const repeat = repeats.findRepeat(cursor.open(value));
    if (repeat !== undefined) corrupt(`${quote(repeat)} is in the ${value.typeName} twice`);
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

function lengthOf(value: StoredValue, strings: number): number {
  const { typeName, templateFields } = value;
  const isPacked = value.format !== 'plain';
  if (templateFields !== undefined) {
    if (strings - (isPacked ? 1 : 0) !== templateFields.length) corrupt('a hash does not fit its template');
    return templateFields.length;
  }
  const hasPackedNumber = isPacked && (typeName === 'zset' || value.hasDeadlines);
  const stride = (typeName === 'hash' ? 2 : 1) + (hasPackedNumber ? 1 : 0);
  if (strings % stride !== 0) corrupt(`the last element of a ${typeName} is incomplete`);
  return strings / stride;
}
