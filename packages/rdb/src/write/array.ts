// The layout is in ../read/array.ts.
import { type Int64, parseInt64, type Slice } from '@russet/bytes';
import {
  type ArrayCursor,
  type ArrayImage,
  doubleOfElement,
  indexPlus,
  type SparseArray,
} from '@russet/containers/internals';
import { ArrayTag, MAX_SHORT_ELEMENT } from '../read/array';
import type { Backlog, Slices } from './backlog';
import type { Output } from './output';

/** Redis keeps an integer in a pointer, beside a tag of two bits. */
const INTEGER_BOUND = 2 ** 61;

function writeHead(output: Output, { size, nextIndex }: SparseArray | ArrayImage): void {
  output.length(size);
  output.length(nextIndex === 0 ? 0 : 1);
  if (nextIndex !== 0) output.length(indexPlus(nextIndex, -1));
}

function writeElement(output: Output, index: Int64, text: Slice): void {
  output.length(index);
  const integer = parseInt64(text);
  const double = integer === undefined ? doubleOfElement(text) : undefined;
  if (integer !== undefined && integer >= -INTEGER_BOUND && integer < INTEGER_BOUND) {
    output.byte(ArrayTag.Integer);
    output.integer(integer, 8);
  } else if (double !== undefined) {
    output.byte(ArrayTag.Double);
    output.double(double);
  } else {
    output.byte(text.length > MAX_SHORT_ELEMENT ? ArrayTag.String : ArrayTag.ShortString);
    output.string(text);
  }
}

export function writeArray(output: Output, array: SparseArray, cursor: ArrayCursor): void {
  writeHead(output, array);
  for (cursor.open(array, 0, array.length); cursor.next(); ) writeElement(output, cursor.index, cursor.value);
}

export function* writeArrayImage(output: Backlog, image: ArrayImage): Slices {
  writeHead(output, image);
  while (image.read((index, text) => writeElement(output, index, text), output.isDue)) yield;
}
