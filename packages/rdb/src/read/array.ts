/*
 * The sparse array of Redis 8.8:
 *
 *     | count: len | 0, or 1 and the index of the last insert: len | index: len | tag: len | value | ...
 */
import { INT64_TEXT_LENGTH, type Int64, Slice, writeDecimal } from '@russet/bytes/internals';
import {
  elementOfDouble,
  highHalf,
  indexFromHalves,
  lowHalf,
  MAX_ARRAY_INDEX,
} from '@russet/containers/internals';
import { corrupt } from '../errors';
import type { Input } from './input';
import type { StoredValue } from './stored-value';
import { peekString } from './string-table';

export enum ArrayTag {
  String,
  Integer,
  Double,
  ShortString,
}

export const MAX_SHORT_ELEMENT = 7;

/** The elements are the value's: see `arrayElements`. */
export interface StoredArray {
  /** Where ARINSERT or ARRING last wrote. */
  lastInsert: Int64 | undefined;
  /** Of the elements read so far; -1 before the first. */
  lastIndex: Int64;
}

const digits = new Slice(new Uint8Array(INT64_TEXT_LENGTH));

function readIndex(input: Input): Int64 {
  const index = input.unsigned();
  return typeof index === 'bigint' && index > MAX_ARRAY_INDEX ? corrupt('an index is out of range') : index;
}

function readText(input: Input): Slice {
  const tag = input.length();
  if (tag === ArrayTag.Integer)
    return digits.point(digits.bytes, 0, writeDecimal(digits.bytes, 0, input.signed()));
  if (tag === ArrayTag.Double) {
    const double = input.double();
    return Number.isFinite(double)
      ? elementOfDouble(double)
      : corrupt('an array holds a number that is not finite');
  }
  if (tag !== ArrayTag.String && tag !== ArrayTag.ShortString) corrupt(`unknown tag ${tag} in an array`);
  const text = peekString(input);
  if (tag === ArrayTag.ShortString && text.length > MAX_SHORT_ELEMENT) corrupt('a short element is too long');
  return text;
}

export function readArrayHead(input: Input, value: StoredValue): number {
  const count = input.length();
  const hasInserted = input.length();
  if (hasInserted > 1) corrupt('an array has an unknown flag');
  value.array = { lastInsert: hasInserted ? readIndex(input) : undefined, lastIndex: -1 };
  return count;
}

/** Notes its text among the converted parts, and the halves of its index among the numbers. */
export function readArrayElement(input: Input, value: StoredValue): void {
  const array = value.array as StoredArray;
  const index = readIndex(input);
  if (index <= array.lastIndex) corrupt('the indexes of an array do not ascend');
  value.converted.push(readText(input));
  value.numbers.push(highHalf(index));
  value.numbers.push(lowHalf(index));
  array.lastIndex = index;
}

export function arrayIndexAt({ numbers }: StoredValue, rank: number): Int64 {
  return indexFromHalves(numbers.at(rank * 2), numbers.at(rank * 2 + 1));
}

/** Those of a stored array, by ascending index. The texts are valid while the value is. */
export function* arrayElements(value: StoredValue): Generator<[index: Int64, value: Slice]> {
  for (let rank = 0; rank < value.length; rank++)
    yield [arrayIndexAt(value, rank), value.converted.at(rank, new Slice())];
}
