/*
 * A vector is scaled to length 1 and kept as a row, whose size is a multiple of 16 bytes:
 *
 *     f32:   | a float for each dimension       | zeros                |
 *     int8:  | a signed byte for each dimension | zeros | range: float |   127 stands for the range
 *     bin:   | a bit for each: is it positive?  | zeros                |
 *
 * The arithmetic is in single precision and in Redis's order, so that replies agree to the last digit.
 */

const { fround } = Math;

export type Quantization = 'f32' | 'int8' | 'bin';

export interface Format {
  readonly quantization: Quantization;
  readonly dimensions: number;
  /** The bytes of a row. */
  readonly stride: number;
}

/** Where a row is. */
export interface Row {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly at: number;
}

/** The bytes of a row that Redis has too. */
export function dataBytesOf(quantization: Quantization, dimensions: number): number {
  if (quantization === 'bin') return ((dimensions + 63) >> 6) * 8;
  return quantization === 'f32' ? dimensions * 4 : dimensions;
}

export function strideOf(quantization: Quantization, dimensions: number): number {
  return (dataBytesOf(quantization, dimensions) + (quantization === 'int8' ? 4 : 0) + 15) & -16;
}

export function rangeOf({ quantization, stride }: Format, { view, at }: Row): number {
  return quantization === 'int8' ? view.getFloat32(at + stride - 4, true) : 0;
}

export function setRange({ quantization, stride }: Format, { view, at }: Row, range: number): void {
  if (quantization === 'int8') view.setFloat32(at + stride - 4, range, true);
}

export function newRow({ stride }: Format): Row {
  const buffer = new ArrayBuffer(stride);
  return { bytes: new Uint8Array(buffer), view: new DataView(buffer), at: 0 };
}

/** 1 for a vector of zeros, which stays as it is. */
function magnitudeOf(vector: Float32Array): number {
  const square = (i: number) => fround(vector[i] * vector[i]);
  let sum = 0;
  let i = 0;
  for (; i + 4 <= vector.length; i += 4)
    sum = fround(sum + fround(fround(fround(square(i) + square(i + 1)) + square(i + 2)) + square(i + 3)));
  for (; i < vector.length; i++) sum = fround(sum + square(i));
  return sum === 0 ? 1 : fround(Math.sqrt(sum));
}

/** Fills a row, and gives the vector's length. */
export function encode(format: Format, vector: Float32Array, row: Row): number {
  const { quantization, dimensions, stride } = format;
  const { bytes, view, at } = row;
  const magnitude = magnitudeOf(vector);
  bytes.fill(0, at, at + stride);
  if (quantization === 'f32') {
    for (let i = 0; i < dimensions; i++) view.setFloat32(at + i * 4, vector[i] / magnitude, true);
  } else if (quantization === 'bin') {
    for (let i = 0; i < dimensions; i++)
      if (fround(vector[i] / magnitude) > 0) bytes[at + (i >> 3)] |= 1 << (i & 7);
  } else {
    let range = 0;
    for (let i = 0; i < dimensions; i++) {
      const size = Math.abs(fround(vector[i] / magnitude));
      if (size > range) range = size;
    }
    const scale = fround(127 / range);
    for (let i = 0; i < dimensions; i++) {
      const scaled = fround(fround(vector[i] / magnitude) * scale);
      // Halves round away from zero, and what is not finite is stored as 0.
      bytes[at + i] = scaled + Math.sign(scaled) * 0.5;
    }
    setRange(format, row, range);
  }
  return magnitude;
}

/** About the vector that was encoded. Bits come back as 1 and -1. */
export function decode(format: Format, row: Row, magnitude: number): Float32Array {
  const { quantization, dimensions } = format;
  const { bytes, view, at } = row;
  const range = rangeOf(format, row);
  const vector = new Float32Array(dimensions);
  for (let i = 0; i < dimensions; i++) {
    if (quantization === 'bin') vector[i] = (bytes[at + (i >> 3)] >> (i & 7)) & 1 ? 1 : -1;
    else if (quantization === 'f32') vector[i] = view.getFloat32(at + i * 4, true) * magnitude;
    else vector[i] = fround(fround(view.getInt8(at + i) * range) / 127) * magnitude;
  }
  return vector;
}

/** Whether the kernels can take a row that came from outside. */
export function isWellFormed({ quantization, dimensions, stride }: Format, { bytes, at }: Row): boolean {
  if (quantization === 'f32') return true;
  if (quantization === 'int8') return !bytes.subarray(at, at + dimensions).includes(0x80);
  const rest = bytes.subarray(at + (dimensions >> 3), at + stride);
  return rest.every((byte, i) => byte >> (i === 0 ? dimensions & 7 : 0) === 0);
}
