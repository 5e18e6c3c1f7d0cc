import { type Heap, invariant, murmur32, type Slice } from '@russet/bytes/internals';
import type { Filter } from './filter/filter';
import { checkNames, findName, insertName, moveName, removeName, slotsByName } from './graph/names';
import { Field, NONE, Nodes } from './graph/nodes';
import { flawOfLinks } from './graph/symmetry';
import { type Neighbour, type Walker, type WalkOptions, withWalker } from './graph/walker';
import { Wiring } from './graph/wiring';
import { DEFAULT_SEARCH_EF, FILTER_EF_PER_RESULT, MAX_LINKS, MIN_M } from './limits';
import { decode, encode, isWellFormed, newRow, type Quantization } from './vectors/format';
import { shownDistance } from './vectors/products';
import type { Projection } from './vectors/projection';
import { Rows } from './vectors/rows';

export interface Query {
  /** With as many dimensions as the rows have. */
  vector: Float32Array;
  count: number;
  /** How many candidates the search keeps; at least `count`. */
  ef?: number | undefined;
  /** How far below 1 a score may be. */
  epsilon?: number | undefined;
  filter?: Filter | undefined;
  /** The most nodes whose links a filtered search follows. */
  filterEf?: number | undefined;
  /** Measure every vector. */
  isExact?: boolean | undefined;
  /** Work out the distances of floats to Redis's last digit. */
  withScores?: boolean;
  onVisit?: WalkOptions['onVisit'];
}

/** From 1 for the same direction to 0 for the opposite one. */
export function scoreOf(distance: number): number {
  return 1 - distance / 2;
}

/**
 * Named vectors in an HNSW graph. Nothing in it is left to chance, and a file holds all that decides its next change,
 * so a replica builds the same graph.
 */
export class VectorIndex {
  readonly nodes: Nodes;
  readonly rows: Rows;
  projection: Projection | undefined = undefined;
  /** Where searches begin: the oldest node of the top level. */
  entry: number = NONE;
  lastId = 0;
  /** How many elements have attributes. */
  attributed = 0;
  private nameRoot = NONE;

  constructor(
    heap: Heap,
    quantization: Quantization,
    dimensions: number,
    readonly m: number,
  ) {
    this.nodes = new Nodes(heap);
    this.rows = new Rows(heap, quantization, dimensions);
  }

  get size(): number {
    return this.nodes.count;
  }

  get topLevel(): number {
    return this.entry === NONE ? 0 : this.nodes.level(this.entry);
  }

  get blockBytes(): number {
    return this.nodes.blockBytes + this.rows.blockBytes + (this.projection?.blockBytes ?? 0);
  }

  /** An element's slot, or `NONE`. It holds until an element is removed. */
  find(name: Slice): number {
    return findName(this.nodes, this.nameRoot, name);
  }

  slotsByName(least?: Slice): Iterable<number> {
    return slotsByName(this.nodes, this.nameRoot, least);
  }

  vector(slot: number): Float32Array {
    return decode(this.rows, this.rows.at(slot), this.nodes.magnitude(slot));
  }

  distanceBetween(slot: number, other: number): number {
    return shownDistance(this.rows, this.rows.at(slot), this.rows.at(other));
  }

  /** Adds an element or replaces its vector, which is projected first. Gives its slot. */
  put(name: Slice, vector: Float32Array, ef: number): number {
    const { nodes, rows } = this;
    const projected = this.projection?.apply(vector) ?? vector;
    let slot = this.find(name);
    if (slot === NONE) {
      slot = this.append(name);
      // One node in M reaches each further level, by the hash of its name.
      const draw = (murmur32(name, 0) >>> 0) + 1;
      for (let odds = 2 ** 32; draw <= odds; odds /= this.m) nodes.raise(slot, 0);
    } else this.detach(slot);
    nodes.stamp(slot, ++this.lastId, encode(rows, projected, rows.open(slot)));
    this.attach(slot, Math.max(ef, MIN_M));
    return slot;
  }

  /** Adds a node with a new name, and as yet no vector or level. */
  append(name: Slice): number {
    const { nodes, rows } = this;
    rows.makeRoom();
    const slot = nodes.push();
    rows.push();
    nodes.setText(slot, Field.Name, name);
    this.nameRoot = insertName(nodes, this.nameRoot, slot, name);
    return slot;
  }

  setAttributes(slot: number, attributes: Slice | undefined): void {
    const { nodes } = this;
    const had = nodes.get(slot, Field.Attributes) !== 0;
    nodes.watcher?.preserveElement(slot);
    nodes.setText(slot, Field.Attributes, attributes);
    this.attributed += Number(attributes !== undefined) - Number(had);
  }

  remove(slot: number): void {
    const { nodes, rows } = this;
    const last = nodes.count - 1;
    this.detach(slot);
    this.setAttributes(slot, undefined);
    this.nameRoot = removeName(nodes, this.nameRoot, nodes.name(slot));
    if (slot !== last) this.renumber(last, slot);
    nodes.remove(slot);
    rows.remove(slot);
    nodes.trim();
    rows.trim();
  }

  /** The nearest first. Among equals the newest comes first, and in an exact search the oldest, as in Redis. */
  search(query: Query): Neighbour[] {
    const { nodes, rows } = this;
    const { count, filter, isExact, onVisit, epsilon = Number.POSITIVE_INFINITY } = query;
    const ef = Math.max(query.ef ?? DEFAULT_SEARCH_EF, count);
    const accepts = filter && ((slot: number) => filter.accepts(nodes.attributes(slot)));
    const row = newRow(rows);
    encode(rows, query.vector, row);
    const found = withWalker((walker) => {
      walker.meter.aim(rows, row);
      if (isExact || nodes.count <= ef) return walker.scan(nodes, count, { accepts });
      const maxSteps = filter && (query.filterEf ?? count * FILTER_EF_PER_RESULT);
      return walker.walk(nodes, 0, this.descend(walker, 0, { onVisit }), ef, { accepts, maxSteps, onVisit });
    });
    const order = (a: Neighbour, b: Neighbour) =>
      a.distance - b.distance || (nodes.id(b.slot) - nodes.id(a.slot)) * (isExact ? -1 : 1);
    const best = found.sort(order).slice(0, count);
    if (query.withScores && rows.quantization === 'f32') {
      for (const each of best) each.distance = shownDistance(rows, row, rows.at(each.slot));
      if (!best.some(({ distance }) => Number.isNaN(distance))) best.sort(order);
    }
    return best.filter(({ distance }) => !(distance > Math.fround(epsilon * 2)));
  }

  /** Makes the entry the right one among all nodes but `except`. */
  chooseEntry(except: number = NONE): void {
    this.entry = this.bestEntry(except);
  }

  /** Takes about `budget` steps, and says whether a whole pass has ended. */
  compact(budget: number): boolean {
    this.rows.compact();
    this.projection?.compact();
    return this.nodes.compact(budget);
  }

  /** Takes about `budget` steps, and says whether all is free. */
  release(budget: number): boolean {
    this.rows.release();
    this.projection?.release();
    this.projection = undefined;
    return this.nodes.release(budget);
  }

  check(): void {
    const { nodes, rows } = this;
    invariant(rows.count === nodes.count, 'each node has a row');
    invariant(nodes.blockBytes === nodes.sumOfBlocks(), 'the blocks of the nodes are counted');
    checkNames(nodes, this.nameRoot);
    const flaw = flawOfLinks(nodes);
    invariant(flaw === undefined, `links are sound, but ${flaw}`);
    invariant(this.entry === this.bestEntry(NONE), 'the entry is the oldest node of the top level');
    const slots = Array.from({ length: nodes.count }, (_, slot) => slot);
    const ids = new Set(slots.map((slot) => nodes.id(slot)).filter((id) => id <= this.lastId));
    invariant(ids.size === nodes.count, 'ids differ, and none is above the last');
    invariant(
      slots.filter((slot) => nodes.attributes(slot)).length === this.attributed,
      'attributes are counted',
    );
    withWalker(({ meter }) => {
      for (const slot of slots) {
        invariant(isWellFormed(rows, rows.at(slot)), 'a row is well formed');
        meter.aim(rows, rows.at(slot));
        for (let level = 0; level <= nodes.level(slot); level++) {
          const list = nodes.list(slot, level);
          invariant(nodes.degree(list) <= MAX_LINKS, 'no list is too long for Redis');
          for (const [i, other] of nodes.neighbours(slot, level).entries())
            invariant(nodes.distance(list, i) === meter.distanceTo(other), 'a link knows its length');
        }
      }
    });
  }

  private bestEntry(except: number): number {
    const { nodes } = this;
    let best = NONE;
    for (let slot = 0; slot < nodes.count; slot++) {
      if (slot === except) continue;
      if (best === NONE || (nodes.level(slot) - nodes.level(best) || nodes.id(best) - nodes.id(slot)) > 0)
        best = slot;
    }
    return best;
  }

  /** Goes from the entry toward the meter's query on each level above `floor`, and gives the node that it ends at. */
  private descend(walker: Walker, floor: number, options: WalkOptions): Neighbour[] {
    let nearest = [{ slot: this.entry, distance: walker.meter.distanceTo(this.entry) }];
    for (let level = this.topLevel; level > floor; level--)
      nearest = walker.walk(this.nodes, level, nearest, 1, options);
    return nearest;
  }

  private attach(slot: number, ef: number): void {
    const { nodes, rows, entry, topLevel } = this;
    const ownLevel = nodes.level(slot);
    if (entry !== NONE) {
      withWalker((walker) => {
        walker.meter.aim(rows, rows.at(slot));
        let nearest = this.descend(walker, ownLevel, {});
        for (let level = Math.min(ownLevel, topLevel); level >= 0; level--) {
          walker.meter.aim(rows, rows.at(slot));
          nearest = walker.walk(nodes, level, nearest, ef, {});
          new Wiring(nodes, rows, walker, this.m, level).attach(slot, nearest);
        }
      });
    }
    if (entry === NONE || ownLevel > topLevel) this.entry = slot;
  }

  private detach(slot: number): void {
    const { nodes, rows } = this;
    nodes.watcher?.preserveLinks(slot);
    nodes.watcher?.preserveElement(slot);
    withWalker((walker) => {
      for (let level = nodes.level(slot); level >= 0; level--)
        new Wiring(nodes, rows, walker, this.m, level).detach(slot);
    });
    if (this.entry === slot) this.chooseEntry(slot);
  }

  /** Points all that refers to a node at the slot to which it is about to move. */
  private renumber(from: number, to: number): void {
    const { nodes } = this;
    nodes.watcher?.preserveLinks(from);
    nodes.watcher?.preserveElement(from);
    for (let level = nodes.level(from); level >= 0; level--) {
      for (const other of nodes.neighbours(from, level)) {
        const list = nodes.list(other, level);
        const index = nodes.indexOf(list, from);
        nodes.setLink(list, index, to, nodes.distance(list, index));
      }
    }
    this.nameRoot = moveName(nodes, this.nameRoot, from, to);
    if (this.entry === from) this.entry = to;
  }
}
