// Reads the format that save.ts draws. Memory is taken only for what has been read.

import { CorruptDataError, type Heap, offsetOf } from '@russet/bytes/internals';
import type { ModuleReader } from '@russet/rdb';
import { LINK_BYTES, NONE } from '../graph/nodes';
import { flawOfLinks } from '../graph/symmetry';
import { withWalker } from '../graph/walker';
import { MAX_DIMENSIONS, MAX_LINKS, MAX_M, MAX_PROJECTION_CELLS, MIN_M } from '../limits';
import type { VectorIndex } from '../vector-index';
import { dataBytesOf, isWellFormed, setRange } from '../vectors/format';
import { Projection } from '../vectors/projection';
import { BATCH } from '../vectors/station';
import { HAS_ATTRIBUTES, HAS_PROJECTION, HAS_WORST_LINKS, newWord, QUANTIZATIONS } from './save';
import { StoredSet } from './stored-set';

/** It leaves room for more ids than anybody can add. */
const MAX_ID = 2 ** 52;
const MAX_LEVEL = 63;

function refuse(reason: string): never {
  throw new CorruptDataError(reason);
}

function within(value: number | bigint, name: string, min: number, max: number): number {
  return value >= min && value <= max ? Number(value) : refuse(`its ${name} cannot be ${value}`);
}

export function loadSet(input: ModuleReader, heap: Heap): StoredSet {
  const dimensions = within(input.unsigned(), 'dimensions', 1, MAX_DIMENSIONS);
  const count = within(input.unsigned(), 'number of elements', 1, input.remaining);
  const shape = within(input.unsigned(), 'M and quantization', MIN_M * 256, MAX_M * 256 + 255);
  const flags = within(input.unsigned(), 'flags', 0, HAS_PROJECTION | HAS_ATTRIBUTES);
  const quantization = QUANTIZATIONS[within(shape & 255, 'quantization', 0, QUANTIZATIONS.length - 1)];
  const set = new StoredSet(heap, quantization, dimensions, shape >> 8);
  try {
    if (flags & HAS_PROJECTION) set.projection = readProjection(input, heap, dimensions);
    const slots = new Map<number, number>();
    const word = newWord();
    while (set.size < count) {
      const slot = readElement(input, set, (flags & HAS_ATTRIBUTES) !== 0);
      readNumbers(input, set, slot, word);
      if (slots.set(set.nodes.id(slot), slot).size < set.size) refuse('two of its nodes have one id');
    }
    resolveLinks(set, slots);
    const flaw = flawOfLinks(set.nodes);
    if (flaw !== undefined) refuse(flaw);
    measureLinks(set);
    set.chooseEntry();
    return set;
  } catch (error) {
    set.release(Number.POSITIVE_INFINITY);
    throw error;
  }
}

function readProjection(input: ModuleReader, heap: Heap, outputs: number): Projection {
  const inputs = within(
    input.unsigned(),
    'input dimensions',
    1,
    Math.min(MAX_DIMENSIONS, MAX_PROJECTION_CELLS / outputs),
  );
  const matrix = input.view();
  if (matrix.length !== inputs * outputs * 4) refuse(`its matrix cannot take ${matrix.length} bytes`);
  return new Projection(heap, inputs, outputs, matrix);
}

function readElement(input: ModuleReader, set: VectorIndex, hasAttributes: boolean): number {
  const { rows } = set;
  const name = input.view();
  if (set.find(name) !== NONE) refuse('two of its elements have one name');
  const attributes = hasAttributes ? input.view() : undefined;
  const vector = input.view();
  if (vector.length !== dataBytesOf(rows.quantization, rows.dimensions))
    refuse(`a vector cannot take ${vector.length} bytes`);
  const slot = set.append(name);
  if (attributes?.length) set.setAttributes(slot, attributes);
  const row = rows.open(slot);
  row.bytes.fill(0, vector.copyTo(row.bytes, row.at), row.at + rows.stride);
  if (!isWellFormed(rows, row)) refuse('a vector is out of range');
  return slot;
}

/** Leaves each link as an id, in the place of its slot and distance. */
function readNumbers(input: ModuleReader, set: VectorIndex, slot: number, word: DataView): void {
  const { nodes, rows } = set;
  let left = within(input.unsigned(), 'count of numbers', 0, input.remaining);
  const next = () => (left-- > 0 ? input.unsigned() : refuse('a node has too few numbers'));
  const id = within(next(), 'id', 0, MAX_ID);
  const levelWord = within(next(), 'level', 0, HAS_WORST_LINKS + MAX_LEVEL);
  const topLevel = within(levelWord % HAS_WORST_LINKS, 'level', 0, MAX_LEVEL);
  for (let level = 0; level <= topLevel; level++) {
    const degree = within(next(), 'number of links', 0, Math.min(left, MAX_LINKS));
    within(next(), 'limit on links', degree, MAX_LINKS);
    const list = nodes.raise(slot, degree);
    const view = nodes.heap.view(list);
    for (let i = 1; i <= degree; i++)
      view.setFloat64(offsetOf(list) + i * LINK_BYTES, within(next(), 'id', 0, MAX_ID), true);
    nodes.setDegree(list, degree);
    if (levelWord < HAS_WORST_LINKS) continue;
    word.setBigUint64(0, BigInt(next()), true);
    if (degree > 0) within(word.getUint32(0, true), 'worst link', 0, degree - 1);
  }
  word.setBigUint64(0, BigInt(next()), true);
  if (left > 0) refuse('a node has too many numbers');
  nodes.stamp(slot, id, word.getFloat32(0, true));
  setRange(rows, rows.open(slot), word.getFloat32(4, true));
  set.lastId = Math.max(set.lastId, id);
}

function resolveLinks({ nodes }: VectorIndex, slots: ReadonlyMap<number, number>): void {
  for (let slot = 0; slot < nodes.count; slot++) {
    for (let level = nodes.level(slot); level >= 0; level--) {
      const list = nodes.list(slot, level);
      const view = nodes.heap.view(list);
      for (let i = nodes.degree(list); i > 0; i--)
        nodes.setLink(
          list,
          i - 1,
          slots.get(view.getFloat64(offsetOf(list) + i * LINK_BYTES, true)) ?? NONE,
          0,
        );
    }
  }
}

function measureLinks({ nodes, rows }: VectorIndex): void {
  withWalker(({ meter }) => {
    for (let slot = 0; slot < nodes.count; slot++) {
      meter.aim(rows, rows.at(slot));
      for (let level = nodes.level(slot); level >= 0; level--) {
        const list = nodes.list(slot, level);
        for (let first = 0; first < nodes.degree(list); first += BATCH) {
          const count = Math.min(BATCH, nodes.degree(list) - first);
          for (let i = 0; i < count; i++) meter.slots[i] = nodes.target(list, first + i);
          meter.measure(count);
          for (let i = 0; i < count; i++) nodes.setLink(list, first + i, meter.slots[i], meter.distances[i]);
        }
      }
    }
  });
}
