// Cosine distances, from 0 to 2, in plain JavaScript. The kernels of assembly/ give the same products to the bit.

import { popcount } from '@russet/bytes/internals';
import { type Format, type Row, rangeOf } from './format';

const { fround } = Math;

function dotOfBytes(a: Row, b: Row, dimensions: number): number {
  let sum = 0;
  for (let i = 0; i < dimensions; i++) sum = (sum + a.view.getInt8(a.at + i) * b.view.getInt8(b.at + i)) | 0;
  return fround(sum);
}

function differingBits(a: Row, b: Row, dimensions: number): number {
  let count = 0;
  for (let i = 0; i * 8 < dimensions; i += 4)
    count += popcount(a.view.getInt32(a.at + i, true) ^ b.view.getInt32(b.at + i, true));
  return count;
}

/** Adds the products of every `step`th dimension to `sum`. If `isFused`, they are not rounded first. */
function addProducts(
  sum: number,
  a: Row,
  b: Row,
  from: number,
  to: number,
  step: number,
  isFused: boolean,
): number {
  let total = sum;
  for (let i = from; i < to; i += step) {
    const product = a.view.getFloat32(a.at + i * 4, true) * b.view.getFloat32(b.at + i * 4, true);
    total = fround(total + (isFused ? product : fround(product)));
  }
  return total;
}

/** Sixteen sums side by side, as SIMD registers hold them, and then the dimensions that are left. */
function dotOfFloats(a: Row, b: Row, dimensions: number, isFused: boolean): number {
  const whole = dimensions & -16;
  let sum = 0;
  if (whole > 0) {
    const lane = (i: number) => addProducts(0, a, b, i, whole, 16, isFused);
    const column = (i: number) => fround(fround(lane(i) + lane(i + 8)) + fround(lane(i + 4) + lane(i + 12)));
    sum = fround(fround(column(0) + column(1)) + fround(column(2) + column(3)));
  }
  sum = addProducts(sum, a, b, whole, dimensions & -4, 1, false);
  return addProducts(sum, a, b, dimensions & -4, dimensions, 1, isFused);
}

/** What Redis computes with AVX2. WebAssembly cannot fuse a multiplication and an addition, so this is for replies. */
function dotAsInRedis(a: Row, b: Row, dimensions: number): number {
  if (dimensions >= 16) return dotOfFloats(a, b, dimensions, true);
  const second = dimensions >= 8 ? addProducts(0, a, b, 4, 8, 1, false) : 0;
  const first = addProducts(0, a, b, 0, dimensions >= 8 ? 4 : dimensions, 1, false);
  return fround(addProducts(first, a, b, 8, dimensions, 1, false) + second);
}

export function productOf({ quantization, dimensions }: Format, a: Row, b: Row): number {
  if (quantization === 'int8') return dotOfBytes(a, b, dimensions);
  return quantization === 'bin' ? differingBits(a, b, dimensions) : dotOfFloats(a, b, dimensions, false);
}

export function distanceFrom(format: Format, product: number, range: number, otherRange: number): number {
  const { quantization, dimensions } = format;
  if (quantization === 'f32') return fround(1 - product);
  if (quantization === 'bin') return fround((product * 2) / dimensions);
  const cosine = product * fround(fround(range / 127) * fround(otherRange / 127));
  // From 32 dimensions on, Redis fuses this multiplication too.
  const distance = fround(1 - (dimensions < 32 ? fround(cosine) : cosine));
  return Math.min(Math.max(distance, 0), 2);
}

/** The distance that a reply shows. For floats its last digit may differ from the one that the graph goes by. */
export function shownDistance(format: Format, a: Row, b: Row): number {
  const product =
    format.quantization === 'f32' ? dotAsInRedis(a, b, format.dimensions) : productOf(format, a, b);
  return distanceFrom(format, product, rangeOf(format, a), rangeOf(format, b));
}
