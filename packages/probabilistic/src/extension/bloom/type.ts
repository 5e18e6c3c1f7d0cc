import type { Slice } from '@russet/bytes/internals';
import type { ExtensionType } from '@russet/keyspace';
import { BloomFilter } from '../../bloom/bloom-filter';
import { checkedShape } from '../../bloom/shape';
import { requireValid } from '../../memory/limits';
import { allocatorOf } from '../../memory/region';
import { countFrom, typeFrom } from '../shared/type';
import { checkedHeader, MAX_LAYERS } from './header';

const VERSION = 4;

export const BLOOM: ExtensionType<BloomFilter, BloomFilter> = typeFrom({
  name: 'MBbloom--',
  version: VERSION,
  heapOf: (filter) => filter.layers[0].heap,
  memory: (filter) => 48 + 80 * filter.layerCount,
  check: (filter) => filter.check(),
  describe: ({ size, isScaling, expansion, layers }) => ({
    items: size,
    expansion: isScaling ? expansion : null,
    layers: layers.map(({ items, shape: { capacity, errorRate, hashes, bits } }) => ({
      items,
      capacity,
      errorRate,
      hashes,
      bits,
    })),
  }),

  write(filter, output, long) {
    const { layers } = filter;
    output.unsigned(filter.size);
    output.unsigned(layers.length);
    output.unsigned(filter.flags);
    output.unsigned(filter.expansion);
    for (const layer of layers) {
      const { shape } = layer;
      output.unsigned(shape.capacity);
      output.double(shape.errorRate);
      output.unsigned(shape.hashes);
      output.double(shape.bitsPerItem);
      output.unsigned(shape.bits);
      output.unsigned(shape.log2);
      long.region(layer);
      output.unsigned(layer.items);
    }
  },

  load(input, heap) {
    requireValid(input.version === VERSION, `its version ${input.version} is older than ${VERSION}`);
    const size = countFrom(input, 'items');
    const layerCount = countFrom(input, 'layers', 1, MAX_LAYERS);
    const flags = countFrom(input, 'flags');
    const expansion = countFrom(input, 'expansion');
    const arrays: Slice[] = [];
    const layers = Array.from({ length: layerCount }, (_, i) => {
      const capacity = countFrom(input, 'capacity');
      const errorRate = input.double();
      const hashes = countFrom(input, 'hashes');
      const bitsPerItem = input.double();
      const bits = countFrom(input, 'bits');
      const log2 = countFrom(input, 'logarithm');
      arrays.push(input.view());
      const { length } = arrays[i];
      const shape = checkedShape({ capacity, errorRate, bitsPerItem, hashes, bits, log2, length });
      return { shape, items: countFrom(input, 'items') };
    });
    const filter = new BloomFilter(checkedHeader({ flags, expansion, layers }, size), allocatorOf(heap));
    for (const [i, layer] of filter.layers.entries()) layer.write(0, arrays[i]);
    return filter;
  },

  contents: ({ isScaling, expansion, layers }) => ({
    expansion: isScaling ? expansion : null,
    layers: layers.map((layer) => {
      const { capacity, errorRate, hashes } = layer.shape;
      return { capacity, errorRate, hashes, items: layer.items, bits: layer.slice().view() };
    }),
  }),
});
