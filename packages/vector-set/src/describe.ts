import type { VectorIndex } from './vector-index';
import type { Quantization } from './vectors/format';

export interface VectorSetDescription {
  quantization: Quantization;
  dimensions: number;
  /** The dimensions before the projection, if there is one. */
  inputDimensions: number | undefined;
  m: number;
  size: number;
  /** Of each vector, with its padding. */
  rowBytes: number;
  /** Whether the vectors lie in the slab heap, or in memory of their own that the SIMD kernels read in place. */
  storage: 'heap' | 'own memory';
  /** The element at which searches begin. */
  entry: string | undefined;
  /** From level 0, which has every element. A link joins two nodes, and counts once. */
  levels: { nodes: number; links: number }[];
}

export function describeSet({ nodes, rows, projection, m, size, entry }: VectorIndex): VectorSetDescription {
  const levels: VectorSetDescription['levels'] = [];
  for (let slot = 0; slot < size; slot++) {
    for (let level = 0; level <= nodes.level(slot); level++) {
      levels[level] ??= { nodes: 0, links: 0 };
      levels[level].nodes++;
      levels[level].links += nodes.degree(nodes.list(slot, level)) / 2;
    }
  }
  return {
    quantization: rows.quantization,
    dimensions: rows.dimensions,
    inputDimensions: projection?.inputs,
    m,
    size,
    rowBytes: rows.stride,
    storage: rows.stations === undefined ? 'heap' : 'own memory',
    entry: size === 0 ? undefined : nodes.name(entry).toString(),
    levels,
  };
}
