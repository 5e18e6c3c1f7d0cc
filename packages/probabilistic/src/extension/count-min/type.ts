import { addInt64, INT64_MAX } from '@russet/bytes/internals';
import type { ExtensionType } from '@russet/keyspace';
import { COUNTER_BYTES, CountMinSketch } from '../../count-min-sketch';
import { allocatorOf } from '../../memory/region';
import { bytesFrom, countFrom, typeFrom } from '../shared/type';

export const COUNT_MIN: ExtensionType<CountMinSketch, CountMinSketch> = typeFrom({
  name: 'CMSk-TYPE',
  version: 0,
  heapOf: ({ counters }) => counters.heap,
  memory: () => 112,
  check: (sketch) => sketch.check(),
  describe: ({ width, depth, total }) => ({ width, depth, total }),

  write(sketch, output, long) {
    output.unsigned(sketch.width);
    output.unsigned(sketch.depth);
    output.unsigned(sketch.total);
    long.region(sketch.counters);
  },

  load(input, heap) {
    const width = countFrom(input, 'width');
    const depth = countFrom(input, 'depth');
    const total = input.unsigned();
    const counters = bytesFrom(input, 'counters', width * depth * COUNTER_BYTES);
    const sketch = new CountMinSketch({ width, depth }, allocatorOf(heap));
    sketch.counters.write(0, counters);
    sketch.sum = addInt64(total, 0) ?? INT64_MAX;
    return sketch;
  },

  contents: ({ width, depth, total, counters }) => ({
    width,
    depth,
    total,
    counters: counters.slice().view(),
  }),
});
