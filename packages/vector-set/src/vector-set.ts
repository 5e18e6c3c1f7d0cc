import { type BytesLike, Heap, Slice } from '@russet/bytes/internals';
import { describeSet, type VectorSetDescription } from './describe';
import { Filter } from './filter/filter';
import { NONE } from './graph/nodes';
import {
  DEFAULT_ADDING_EF,
  DEFAULT_COUNT,
  DEFAULT_M,
  MAX_DIMENSIONS,
  MAX_EF,
  MAX_M,
  MAX_PROJECTION_CELLS,
  MIN_M,
} from './limits';
import { scoreOf, VectorIndex } from './vector-index';
import type { Quantization } from './vectors/format';
import { Projection } from './vectors/projection';

export interface VectorSetOptions {
  dimensions: number;
  /** A byte for each dimension (the default), a float, or a bit. */
  quantization?: Quantization;
  /** The links of a node on each upper level, and half of those on level 0. By default 16. */
  m?: number;
  /** Keep vectors projected to this many dimensions. */
  reduceTo?: number;
}

export interface AddOptions {
  /** Anything that JSON can hold. A filter sees the members of an object. */
  attributes?: unknown;
  /** How many candidates are considered as neighbours. By default 200. */
  ef?: number;
}

export interface SearchOptions {
  /** By default 10. */
  count?: number;
  /** How many candidates the search keeps: more are slower, and miss less. By default 100. */
  ef?: number;
  /** An expression over the attributes, such as `.year > 1980 and "drama" in .genres`. */
  filter?: string;
  /** The most nodes whose links a filtered search follows. By default 100 for each result. */
  filterEf?: number;
  /** Measure every vector, and use no graph. */
  exact?: boolean;
}

export interface Match {
  name: string;
  /** From 1 for the same direction to 0 for the opposite one. */
  score: number;
}

function within(value: number, name: string, min: number, max = Number.POSITIVE_INFINITY): number {
  if (Math.trunc(value) === value && value >= min && value <= max) return value;
  throw new RangeError(`${name} must be a whole number from ${min} to ${max}, not ${value}`);
}

/** Named vectors, searched by cosine similarity. */
export class VectorSet {
  readonly dimensions: number;
  private readonly index: VectorIndex;

  constructor({ dimensions, quantization = 'int8', m = DEFAULT_M, reduceTo }: VectorSetOptions) {
    this.dimensions = within(dimensions, 'dimensions', 1, MAX_DIMENSIONS);
    if (!['int8', 'f32', 'bin'].includes(quantization))
      throw new RangeError(`quantization must be int8, f32 or bin, not ${quantization}`);
    if (reduceTo !== undefined)
      within(reduceTo, 'reduceTo', 1, Math.min(dimensions, Math.floor(MAX_PROJECTION_CELLS / dimensions)));
    const heap = new Heap();
    this.index = new VectorIndex(heap, quantization, reduceTo ?? dimensions, within(m, 'm', MIN_M, MAX_M));
    if (reduceTo !== undefined) this.index.projection = new Projection(heap, dimensions, reduceTo);
  }

  get size(): number {
    return this.index.size;
  }

  /** Says whether the element is new. One that is not gets the vector, and keeps its attributes unless others are given. */
  add(
    name: BytesLike,
    vector: ArrayLike<number>,
    { attributes, ef = DEFAULT_ADDING_EF }: AddOptions = {},
  ): boolean {
    const { index, size } = this;
    const json = JSON.stringify(attributes);
    const slot = index.put(Slice.from(name), this.checked(vector), within(ef, 'ef', 1, MAX_EF));
    if (json !== undefined) index.setAttributes(slot, Slice.from(json));
    return index.size > size;
  }

  has(name: BytesLike): boolean {
    return this.slotOf(name) !== undefined;
  }

  delete(name: BytesLike): boolean {
    const slot = this.slotOf(name);
    if (slot !== undefined) this.index.remove(slot);
    return slot !== undefined;
  }

  /** As nearly as it was kept, and after any projection. */
  vector(name: BytesLike): Float32Array | undefined {
    const slot = this.slotOf(name);
    return slot === undefined ? undefined : this.index.vector(slot);
  }

  attributes(name: BytesLike): unknown {
    const slot = this.slotOf(name);
    const json = slot === undefined ? undefined : this.index.nodes.attributes(slot);
    return json && JSON.parse(json.toString());
  }

  /** Says whether there is such an element. `undefined` removes its attributes. */
  setAttributes(name: BytesLike, attributes: unknown): boolean {
    const json = JSON.stringify(attributes);
    const slot = this.slotOf(name);
    if (slot !== undefined) this.index.setAttributes(slot, json === undefined ? undefined : Slice.from(json));
    return slot !== undefined;
  }

  /** The best match first. Throws `FilterError` for a malformed filter. */
  search(
    vector: ArrayLike<number>,
    { count = DEFAULT_COUNT, ef, filter, filterEf, exact }: SearchOptions = {},
  ): Match[] {
    const { index } = this;
    const given = this.checked(vector);
    const found = index.search({
      vector: index.projection?.apply(given) ?? given,
      count: within(count, 'count', 1),
      ef: ef === undefined ? undefined : within(ef, 'ef', 1, MAX_EF),
      filter: filter === undefined ? undefined : new Filter(Slice.from(filter)),
      filterEf: filterEf === undefined ? undefined : within(filterEf, 'filterEf', 1),
      isExact: exact,
    });
    return found.map(({ slot, distance }) => ({
      name: index.nodes.name(slot).toString(),
      score: scoreOf(distance),
    }));
  }

  /** In the order of their bytes. */
  names(): string[] {
    return Array.from(this.index.slotsByName(), (slot) => this.index.nodes.name(slot).toString());
  }

  describe(): VectorSetDescription {
    return describeSet(this.index);
  }

  /** Throws if an invariant is broken. */
  check(): void {
    this.index.check();
  }

  private slotOf(name: BytesLike): number | undefined {
    const slot = this.index.find(Slice.from(name));
    return slot === NONE ? undefined : slot;
  }

  private checked(vector: ArrayLike<number>): Float32Array {
    if (vector.length !== this.dimensions)
      throw new RangeError(`The vector has ${vector.length} dimensions, and the set ${this.dimensions}`);
    const floats = new Float32Array(vector);
    for (let i = 0; i < floats.length; i++)
      if (!Number.isFinite(floats[i])) throw new RangeError(`A vector cannot hold ${vector[i]}`);
    return floats;
  }
}
