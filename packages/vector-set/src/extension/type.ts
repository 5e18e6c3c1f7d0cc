import type { ExtensionType } from '@russet/keyspace';
import { describeSet } from '../describe';
import { rangeOf } from '../vectors/format';
import { loadSet } from './load';
import { elementAt, SetImage } from './save';
import type { StoredSet } from './stored-set';

/** What V8 takes for a set's three objects. */
const OBJECT_BYTES = 304;

class Uids {
  next = 0;
}

function* elementsOf(set: StoredSet) {
  for (const slot of set.slotsByName()) {
    const { name, attributes } = elementAt(set, slot);
    yield {
      element: name.toBytes(),
      vector: Array.from(set.vector(slot)),
      attributes: attributes?.length ? attributes.toBytes() : null,
    };
  }
}

export const VECTOR_SET: ExtensionType<StoredSet, StoredSet> = {
  name: 'vectorset',
  version: 0,
  copy: false,
  load: loadSet,
  save: (set, output) => new SetImage(set).writeAtOnce(output),
  image(set) {
    const image = new SetImage(set);
    set.nodes.watcher = image;
    return image;
  },
  memory: () => OBJECT_BYTES,
  buffers: (set) => set.rows.stationBytes,
  blocks: {
    bytes: (set) => set.blockBytes,
    release: (set, budget) => set.release(budget),
    compact: (set, budget) => set.compact(budget),
  },
  placed(set, _key, host) {
    set.uid ??= host.use(Uids).next++;
  },
  /** Of the elements, and not of the graph, which depends on the order in which they came. */
  digest(set, digest) {
    const { nodes, rows, m, projection } = set;
    digest.add(`${rows.quantization} ${rows.dimensions} ${m}`, projection?.matrix ?? '');
    for (let slot = 0; slot < set.size; slot++) {
      const { name, attributes = '', vector } = elementAt(set, slot);
      const scales = `${nodes.magnitude(slot)} ${rangeOf(rows, rows.at(slot))}`;
      digest.addUnordered(digest.group(name, attributes, vector, scales).bytes);
    }
  },
  contents: (set) => ({
    quantization: set.rows.quantization,
    dimensions: set.rows.dimensions,
    inputDimensions: set.projection?.inputs ?? null,
    m: set.m,
    elements: elementsOf(set),
  }),
  describe: describeSet,
  check: (set) => set.check(),
};
