/*
 * The first chunk of BF.SCANDUMP, little-endian:
 *
 *     | items: 8 | layers: 4 | flags: 4 | expansion: 4 | layer | ... |
 *     layer:  | bytes: 8 | bits: 8 | items: 8 | error rate: 8 | bits per item: 8 | hashes: 4 | capacity: 8 | log2: 1 |
 */
import { dataViewOf, Slice } from '@russet/bytes/internals';
import type { BloomFilter, BloomHeader } from '../../bloom/bloom-filter';
import { checkedShape } from '../../bloom/shape';
import { isWithin, MAX_EXPANSION, requireValid } from '../../memory/limits';

const HEAD_BYTES = 20;
const LAYER_BYTES = 53;

/** Each halves the error rate, which a double allows only so often. */
export const MAX_LAYERS = 1100;
const MAX_FLAGS = 15;

export function encodeHeader(filter: BloomFilter): Slice {
  const { layers } = filter;
  const bytes = new Uint8Array(HEAD_BYTES + layers.length * LAYER_BYTES);
  const view = dataViewOf(bytes);
  view.setBigUint64(0, BigInt(filter.size), true);
  view.setUint32(8, layers.length, true);
  view.setUint32(12, filter.flags, true);
  view.setUint32(16, filter.expansion, true);
  for (const [i, { shape, items }] of layers.entries()) {
    const at = HEAD_BYTES + i * LAYER_BYTES;
    view.setBigUint64(at, BigInt(shape.length), true);
    view.setBigUint64(at + 8, BigInt(shape.bits), true);
    view.setBigUint64(at + 16, BigInt(items), true);
    view.setFloat64(at + 24, shape.errorRate, true);
    view.setFloat64(at + 32, shape.bitsPerItem, true);
    view.setUint32(at + 40, shape.hashes, true);
    view.setBigUint64(at + 44, BigInt(shape.capacity), true);
    view.setUint8(at + 52, shape.log2);
  }
  return new Slice(bytes);
}

/** Throws `CorruptDataError`. */
export function decodeHeader(chunk: Slice): BloomHeader {
  const view = dataViewOf(chunk.view());
  const count = (at: number) => Number(view.getBigUint64(at, true));
  const layerCount = chunk.length < HEAD_BYTES ? 0 : view.getUint32(8, true);
  requireValid(
    isWithin(layerCount, 1, MAX_LAYERS) && chunk.length === HEAD_BYTES + layerCount * LAYER_BYTES,
    'its header is not as long as its layers need',
  );
  const layers = Array.from({ length: layerCount }, (_, i) => {
    const at = HEAD_BYTES + i * LAYER_BYTES;
    const shape = checkedShape({
      capacity: count(at + 44),
      errorRate: view.getFloat64(at + 24, true),
      bitsPerItem: view.getFloat64(at + 32, true),
      hashes: view.getUint32(at + 40, true),
      bits: count(at + 8),
      log2: view.getUint8(at + 52),
      length: count(at),
    });
    return { shape, items: count(at + 16) };
  });
  return checkedHeader(
    { flags: view.getUint32(12, true), expansion: view.getUint32(16, true), layers },
    count(0),
  );
}

export function checkedHeader(header: BloomHeader, size: number): BloomHeader {
  const { flags, expansion, layers } = header;
  requireValid(flags <= MAX_FLAGS && expansion <= MAX_EXPANSION, 'its flags or its expansion are impossible');
  requireValid(
    size <= 2 ** 52 && layers.reduce((sum, { items }) => sum + items, 0) === size,
    'the items of its layers do not add up',
  );
  return header;
}
