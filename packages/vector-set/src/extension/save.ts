/*
 * Redis's format. After a header, each element is its name, its attributes if any element has some, its vector, and a
 * counted list of numbers:
 *
 *     | id | level + 2^24 | for each level: count, limit, the linked ids, worst link | magnitude and range |
 *
 * Elements are written in the order of their slots, which a load keeps.
 */

import { type Int64, MAX_SLAB_BLOCK, Slice } from '@russet/bytes/internals';
import { BytesImage } from '@russet/containers/internals';
import type { ImageWriter, ModuleImage, ModuleWriter } from '@russet/rdb';
import type { Watcher } from '../graph/nodes';
import { linkLimit } from '../graph/wiring';
import type { VectorIndex } from '../vector-index';
import { dataBytesOf, type Quantization, rangeOf } from '../vectors/format';

export const QUANTIZATIONS: readonly Quantization[] = ['f32', 'int8', 'bin'];
export const HAS_PROJECTION = 1;
export const HAS_ATTRIBUTES = 2;
/** Added to a node's level if its lists end with their worst link. */
export const HAS_WORST_LINKS = 2 ** 24;
const SLICE_BYTES = 32 * 1024;

/** Where a number's two halves are put together or taken apart. */
export function newWord(): DataView {
  return new DataView(new ArrayBuffer(8));
}

interface Element {
  name: Slice;
  attributes: Slice | undefined;
  vector: Slice;
}

export function elementAt({ nodes, rows }: VectorIndex, slot: number): Element {
  const { bytes, at } = rows.at(slot);
  const vector = new Slice(bytes, at, at + dataBytesOf(rows.quantization, rows.dimensions));
  return { name: nodes.name(slot), attributes: nodes.attributes(slot), vector };
}

function numbersAt({ nodes, rows, m }: VectorIndex, slot: number, word: DataView): Int64[] {
  const numbers: Int64[] = [nodes.id(slot), nodes.level(slot) + HAS_WORST_LINKS];
  for (let level = 0; level <= nodes.level(slot); level++) {
    const list = nodes.list(slot, level);
    const degree = nodes.degree(list);
    numbers.push(degree, Math.max(degree, linkLimit(m, level)));
    let worst = 0;
    for (let i = 0; i < degree; i++) {
      numbers.push(nodes.id(nodes.target(list, i)));
      if (nodes.distance(list, i) > nodes.distance(list, worst)) worst = i;
    }
    word.setUint32(0, worst, true);
    word.setFloat32(4, degree === 0 ? 0 : nodes.distance(list, worst), true);
    numbers.push(word.getBigUint64(0, true));
  }
  word.setFloat32(0, nodes.magnitude(slot), true);
  word.setFloat32(4, rangeOf(rows, rows.at(slot)), true);
  numbers.push(word.getBigUint64(0, true));
  return numbers;
}

/** A set as it was. A node that is about to change, and has not been written, is copied first. */
export class SetImage implements ModuleImage, Watcher {
  private readonly count: number;
  private readonly hasAttributes: boolean;
  private readonly elements = new Map<number, Element>();
  private readonly numbers = new Map<number, Int64[]>();
  private readonly word = newWord();
  private next = 0;

  constructor(private readonly set: VectorIndex) {
    this.count = set.size;
    this.hasAttributes = set.attributed > 0;
  }

  preserveLinks(slot: number): void {
    if (slot >= this.next && slot < this.count && !this.numbers.has(slot))
      this.numbers.set(slot, numbersAt(this.set, slot, this.word));
  }

  preserveElement(slot: number): void {
    if (slot < this.next || slot >= this.count || this.elements.has(slot)) return;
    const { name, attributes, vector } = elementAt(this.set, slot);
    this.elements.set(slot, { name: name.clone(), attributes: attributes?.clone(), vector: vector.clone() });
  }

  writeAtOnce(output: ModuleWriter): void {
    const matrix = this.writeHeader(output);
    if (matrix !== undefined) output.string(matrix);
    while (this.next < this.count) this.writeNext(output);
  }

  *write(output: ImageWriter): Iterable<void> {
    const matrix = this.writeHeader(output);
    if (matrix !== undefined && matrix.length > MAX_SLAB_BLOCK) {
      output.longString(new BytesImage(matrix, SLICE_BYTES));
      yield;
    } else if (matrix !== undefined) output.string(matrix);
    while (this.next < this.count) {
      for (let work = 0; work < SLICE_BYTES && this.next < this.count; ) work += this.writeNext(output);
      yield;
    }
  }

  close(): void {
    this.set.nodes.watcher = undefined;
  }

  /** Gives the matrix, if one is to follow. */
  private writeHeader(output: ModuleWriter): Slice | undefined {
    const { rows, m, projection } = this.set;
    output.unsigned(rows.dimensions);
    output.unsigned(this.count);
    output.unsigned(m * 256 + QUANTIZATIONS.indexOf(rows.quantization));
    output.unsigned((projection ? HAS_PROJECTION : 0) | (this.hasAttributes ? HAS_ATTRIBUTES : 0));
    if (projection !== undefined) output.unsigned(projection.inputs);
    return projection?.matrix;
  }

  /** Gives about how many bytes that was. */
  private writeNext(output: ModuleWriter): number {
    const slot = this.next++;
    const { name, attributes, vector } = this.elements.get(slot) ?? elementAt(this.set, slot);
    const numbers = this.numbers.get(slot) ?? numbersAt(this.set, slot, this.word);
    this.elements.delete(slot);
    this.numbers.delete(slot);
    output.string(name);
    if (this.hasAttributes) output.string(attributes ?? '');
    output.string(vector);
    output.unsigned(numbers.length);
    for (const number of numbers) output.unsigned(number);
    return name.length + (attributes?.length ?? 0) + vector.length + numbers.length * 8;
  }
}
