/*
 * The ranking is saved as C holds it, and then the names, each with a zero byte at its end:
 *
 *     entry:  | fingerprint: 4 | the name's length: 4 | an address, unused: 8 | count: 4 | padding: 4 |
 *
 * The first entry's padding, which Redis ignores, holds how many numbers have been drawn.
 */

import { dataViewOf, Slice } from '@russet/bytes/internals';
import type { ExtensionType } from '@russet/keyspace';
import { requireValid } from '../../memory/limits';
import { allocatorOf, release } from '../../memory/region';
import { BUCKET_BYTES, MAX_K, TopK } from '../../top-k/top-k';
import { bytesFrom, countFrom, typeFrom } from '../shared/type';

const ENTRY_BYTES = 24;
const NAME_LENGTH = 4;
const COUNT = 16;
const DRAWS = 20;

function* namesIn(text: Uint8Array, entries: DataView): Generator<Slice> {
  for (let entry = 0, at = 0; entry < entries.byteLength; entry += ENTRY_BYTES) {
    const start = at;
    at += entries.getUint32(entry + NAME_LENGTH, true) + 1;
    yield new Slice(text, start, at);
  }
}

export const TOP_K: ExtensionType<TopK, TopK> = typeFrom({
  name: 'TopK-TYPE',
  version: 0,
  heapOf: ({ buckets }) => buckets.heap,
  memory: () => 216,
  check: (topK) => topK.check(),
  describe: (topK) => ({
    k: topK.k,
    width: topK.width,
    depth: topK.depth,
    decay: topK.decay,
    top: topK.list(),
  }),

  write(topK, output, long) {
    const { k, ranking } = topK;
    output.unsigned(k);
    output.unsigned(topK.width);
    output.unsigned(topK.depth);
    output.double(topK.decay);
    long.region(topK.buckets);
    const entries = new Uint8Array(k * ENTRY_BYTES);
    const view = dataViewOf(entries);
    view.setInt32(DRAWS, topK.draws, true);
    let textLength = 0;
    for (let i = 0; i < k; i++) {
      const length = ranking.nameAt(i)?.length ?? 0;
      view.setUint32(i * ENTRY_BYTES, ranking.fingerprintAt(i), true);
      view.setUint32(i * ENTRY_BYTES + NAME_LENGTH, length, true);
      view.setUint32(i * ENTRY_BYTES + COUNT, ranking.countAt(i), true);
      textLength += length + 1;
    }
    const text = new Uint8Array(textLength);
    for (let i = 0, at = 0; i < k; i++) at = (ranking.nameAt(i)?.copyTo(text, at) ?? at) + 1;
    output.string(entries);
    long.strings(namesIn(text, view));
  },

  load(input, heap) {
    const k = countFrom(input, 'k', 1, MAX_K);
    const width = countFrom(input, 'width');
    const depth = countFrom(input, 'depth');
    const decay = input.double();
    const buckets = bytesFrom(input, 'buckets', width * depth * BUCKET_BYTES);
    const view = dataViewOf(bytesFrom(input, 'entries', k * ENTRY_BYTES).view());
    const topK = new TopK({ k, width, depth, decay }, allocatorOf(heap));
    try {
      topK.buckets.write(0, buckets);
      topK.draws = view.getInt32(DRAWS, true);
      for (let i = 0; i < k; i++) {
        const { bytes, start, end } = input.view();
        requireValid(end > start && bytes[end - 1] === 0, 'a name does not end in a zero byte');
        const fingerprint = view.getUint32(i * ENTRY_BYTES, true);
        const count = view.getUint32(i * ENTRY_BYTES + COUNT, true);
        const isUsed = end - start > 1 || fingerprint !== 0 || count !== 0;
        if (isUsed) topK.ranking.put(i, new Slice(bytes, start, end - 1), fingerprint, count);
      }
    } catch (error) {
      release(topK, heap);
      throw error;
    }
    return topK;
  },

  contents: (topK) => ({
    k: topK.k,
    width: topK.width,
    depth: topK.depth,
    decay: topK.decay,
    top: topK.ranked().map(({ name, count }) => ({ item: name.view(), count })),
    buckets: topK.buckets.slice().view(),
  }),
});
