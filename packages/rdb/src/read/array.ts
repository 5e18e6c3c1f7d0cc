/*
 * The sparse array of Redis 8.8:
 *
 *     | count: len | 0, or 1 and the index of the last insert: len | index: len | tag: len | value | ...
 */
import { formatDouble, type Int64, Slice } from '@russet/bytes';
import { corrupt } from '../errors';
import type { Input } from './input';
import { readString } from './string-table';

enum Tag {
  String,
  Integer,
  Double,
  ShortString,
}

export interface StoredArray {
  /** Where ARINSERT or ARRING last wrote. */
  lastInsert: Int64 | undefined;
  elements: [index: Int64, value: Slice][];
}

function readElement(input: Input): Slice {
  const tag = input.length();
  if (tag === Tag.String || tag === Tag.ShortString) return readString(input);
  if (tag === Tag.Integer) return Slice.from(String(input.signed()));
  if (tag !== Tag.Double) corrupt(`unknown tag ${tag} in an array`);
  const double = input.double();
  if (!Number.isFinite(double)) corrupt('an array holds a number that is not finite');
  // Whole numbers get here only if they were written with a fraction.
  return Slice.from(formatDouble(double).replace(/^-?\d+$/, '$&.0'));
}

export function readArray(input: Input): StoredArray {
  const count = input.length();
  const hasInserted = input.length();
  if (hasInserted > 1) corrupt('an array has an unknown flag');
  const array: StoredArray = { lastInsert: hasInserted ? input.unsigned() : undefined, elements: [] };
  for (let previous: Int64 = -1; array.elements.length < count; ) {
    const index = input.unsigned();
    if (index <= previous) corrupt('the indexes of an array do not ascend');
    array.elements.push([index, readElement(input)]);
    previous = index;
  }
  return array;
}
