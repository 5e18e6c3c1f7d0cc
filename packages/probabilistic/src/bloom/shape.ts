import { roundedLog } from '@russet/bytes/internals';
import { isProbability, isWithin, LimitError, MAX_BYTES, requireValid } from '../memory/limits';

/** What is fixed about a layer. */
export interface LayerShape {
  readonly capacity: number;
  readonly errorRate: number;
  readonly bitsPerItem: number;
  readonly hashes: number;
  readonly bits: number;
  /** Of `bits`, in old filters that were rounded up to a power of two; else 0. */
  readonly log2: number;
  /** In bytes. */
  readonly length: number;
}

// Redis's spellings, whose last digits show in its files.
// biome-ignore lint/suspicious/noApproximativeNumericConstant: Math.LN2 gives other counts
const LN2_ROUNDED = 0.693147180559945;
const LN2_SQUARED = 0.480453013918201;

/** More than the least error rate that a double can hold needs. */
const MAX_HASHES = 1100;
const REMEMBERED = 16;

/** Filters that are alike share their shapes, which would otherwise outweigh a small filter's bits. */
const planned: LayerShape[] = [];
const loaded: LayerShape[] = [];

function remember(shapes: LayerShape[], shape: LayerShape): LayerShape {
  if (shapes.unshift(shape) > REMEMBERED) shapes.pop();
  return shape;
}

export function shapeFor(capacity: number, errorRate: number): LayerShape {
  for (const shape of planned) if (shape.capacity === capacity && shape.errorRate === errorRate) return shape;
  if (errorRate === 0) throw new LimitError('the error rate is too small for another layer');
  const bitsPerItem = -roundedLog(errorRate) / LN2_SQUARED;
  const hashes = Math.ceil(LN2_ROUNDED * bitsPerItem);
  const length = Math.ceil(Math.max(1, Math.trunc(capacity * bitsPerItem)) / 64) * 8;
  return remember(planned, { capacity, errorRate, bitsPerItem, hashes, bits: length * 8, log2: 0, length });
}

/** For a shape from outside. Throws `CorruptDataError`. */
export function checkedShape(shape: LayerShape): LayerShape {
  const { capacity, errorRate, bitsPerItem, hashes, bits, log2, length } = shape;
  requireValid(isWithin(capacity, 1, Number.MAX_SAFE_INTEGER), "a layer's capacity is impossible");
  requireValid(isProbability(errorRate), "a layer's error rate is not between 0 and 1");
  requireValid(
    bitsPerItem > 0 && isWithin(hashes, 1, MAX_HASHES),
    "a layer's number of hashes is impossible",
  );
  requireValid(
    isWithin(length, 1, MAX_BYTES) && isWithin(bits, 1, length * 8) && (log2 === 0 || bits === 2 ** log2),
    "a layer's bits do not fit its bytes",
  );
  const fields = Object.keys(shape) as (keyof LayerShape)[];
  return (
    loaded.find((known) => fields.every((field) => known[field] === shape[field])) ?? remember(loaded, shape)
  );
}
