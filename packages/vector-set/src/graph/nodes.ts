/*
 * The elements of a set are numbered without gaps, by slot. A table has a record for each:
 *
 *     | links | name | its length | attributes | their length | left | right | magnitude | id | level | height |
 *     0       4      8            12           16             20     24      28          32   40      44       48
 *
 * `left`, `right` and `height` belong to the tree of names. `links` is the list of level 0, which leads to the others:
 *
 *     | count: 2 | capacity: 2 | the next level's list: 4 | slot: 4, distance: 4 | ...
 */

import { type Heap, int32At, NO_VIEW, offsetOf, type Ref, Slice, setInt32At } from '@russet/bytes/internals';

export const NONE = -1;

export enum Field {
  Links = 0,
  Name = 4,
  Attributes = 12,
  Left = 20,
  Right = 24,
  Level = 40,
  Height = 44,
}
const MAGNITUDE = 28;
const ID = 32;
const RECORD_BYTES = 48;

const CAPACITY = 2;
const NEXT = 4;
/** The size of a list's header too. */
export const LINK_BYTES = 8;

/** What a running save is told, before each change. */
export interface Watcher {
  preserveLinks(slot: number): void;
  preserveElement(slot: number): void;
}

/** The records and their blocks. It knows nothing of what links mean. */
export class Nodes {
  count = 0;
  blockBytes = 0;
  watcher: Watcher | undefined = undefined;
  private capacity = 0;
  private table: Ref = 0;
  private view: DataView = NO_VIEW;
  private start = 0;
  /** Where compaction goes on. */
  private compacted = 0;

  constructor(readonly heap: Heap) {}

  get(slot: number, field: Field): number {
    return int32At(this.view, this.start + slot * RECORD_BYTES + field);
  }

  set(slot: number, field: Field, value: number): void {
    setInt32At(this.view, this.start + slot * RECORD_BYTES + field, value);
  }

  /** Ids rise with each vector that is added, and name the nodes in a file. */
  id(slot: number): number {
    return this.view.getFloat64(this.start + slot * RECORD_BYTES + ID, true);
  }

  /** The length that the vector had. */
  magnitude(slot: number): number {
    return this.view.getFloat32(this.start + slot * RECORD_BYTES + MAGNITUDE, true);
  }

  stamp(slot: number, id: number, magnitude: number): void {
    this.view.setFloat64(this.start + slot * RECORD_BYTES + ID, id, true);
    this.view.setFloat32(this.start + slot * RECORD_BYTES + MAGNITUDE, magnitude, true);
  }

  level(slot: number): number {
    return this.get(slot, Field.Level);
  }

  name(slot: number): Slice {
    return this.text(slot, Field.Name) as Slice;
  }

  attributes(slot: number): Slice | undefined {
    return this.text(slot, Field.Attributes);
  }

  setText(slot: number, field: Field.Name | Field.Attributes, text: Slice | undefined): void {
    const ref = text === undefined ? 0 : this.allocate(text.length || 1);
    text?.copyTo(this.heap.bytes(ref), offsetOf(ref));
    this.free(this.get(slot, field));
    this.set(slot, field, ref);
    this.set(slot, field + 4, text?.length ?? 0);
  }

  /** Adds a record with nothing in it, and gives its slot. */
  push(): number {
    if (this.count === this.capacity) this.moveTable(Math.max(1, this.count * 2));
    for (let field = 0; field < RECORD_BYTES; field += 4) this.set(this.count, field, 0);
    this.set(this.count, Field.Level, NONE);
    return this.count++;
  }

  /** Frees a node's blocks. The last record takes its place. */
  remove(slot: number): void {
    this.replaceBlocks(slot, (ref) => this.free(ref));
    const last = --this.count;
    for (let field = 0; field < RECORD_BYTES; field += 4) this.set(slot, field, this.get(last, field));
  }

  trim(): void {
    if (this.count > 0 && this.count * 4 <= this.capacity) this.moveTable(this.count * 2);
  }

  /** Gives a node one more level, with an empty list. */
  raise(slot: number, capacity: number): Ref {
    const level = this.level(slot) + 1;
    const list = this.allocate((capacity + 1) * LINK_BYTES);
    this.heap.view(list).setFloat64(offsetOf(list), 0);
    this.heap.view(list).setUint16(offsetOf(list) + CAPACITY, capacity, true);
    this.setList(slot, level, list);
    this.set(slot, Field.Level, level);
    return list;
  }

  list(slot: number, level: number): Ref {
    let list = this.get(slot, Field.Links);
    for (let i = 0; i < level; i++) list = this.nextOf(list);
    return list;
  }

  degree(list: Ref): number {
    return this.heap.view(list).getUint16(offsetOf(list), true);
  }

  setDegree(list: Ref, degree: number): void {
    this.heap.view(list).setUint16(offsetOf(list), degree, true);
  }

  target(list: Ref, index: number): number {
    return int32At(this.heap.view(list), offsetOf(list) + (index + 1) * LINK_BYTES);
  }

  distance(list: Ref, index: number): number {
    return this.heap.view(list).getFloat32(offsetOf(list) + (index + 1) * LINK_BYTES + 4, true);
  }

  setLink(list: Ref, index: number, target: number, distance: number): void {
    const view = this.heap.view(list);
    const at = offsetOf(list) + (index + 1) * LINK_BYTES;
    setInt32At(view, at, target);
    view.setFloat32(at + 4, distance, true);
  }

  indexOf(list: Ref, target: number): number {
    for (let i = this.degree(list) - 1; i >= 0; i--) if (this.target(list, i) === target) return i;
    return NONE;
  }

  /** The slots that a node links to. */
  neighbours(slot: number, level: number): number[] {
    const list = this.list(slot, level);
    const targets: number[] = [];
    for (let i = 0; i < this.degree(list); i++) targets.push(this.target(list, i));
    return targets;
  }

  append(slot: number, level: number, target: number, distance: number): void {
    this.watcher?.preserveLinks(slot);
    let list = this.list(slot, level);
    const degree = this.degree(list);
    if (degree === this.heap.view(list).getUint16(offsetOf(list) + CAPACITY, true)) {
      const capacity = (degree + Math.max(8, degree >> 2)) & -8;
      list = this.reallocate(list, (capacity + 1) * LINK_BYTES, (degree + 1) * LINK_BYTES);
      this.heap.view(list).setUint16(offsetOf(list) + CAPACITY, capacity, true);
      this.setList(slot, level, list);
    }
    this.setLink(list, degree, target, distance);
    this.setDegree(list, degree + 1);
  }

  drop(slot: number, level: number, target: number): void {
    this.watcher?.preserveLinks(slot);
    const list = this.list(slot, level);
    const last = this.degree(list) - 1;
    this.setLink(list, this.indexOf(list, target), this.target(list, last), this.distance(list, last));
    this.setDegree(list, last);
  }

  /** Takes about `budget` steps, and says whether a whole pass has ended. */
  compact(budget: number): boolean {
    const { heap } = this;
    if (heap.shouldMove(this.table)) this.moveTable(this.capacity);
    for (let steps = 0; steps < budget && this.compacted < this.count; steps += 3)
      this.replaceBlocks(this.compacted++, (ref) => (heap.shouldMove(ref) ? heap.relocate(ref) : ref));
    if (this.compacted < this.count) return false;
    this.compacted = 0;
    return true;
  }

  /** Takes about `budget` steps, and says whether all is free. */
  release(budget: number): boolean {
    for (let steps = 0; steps < budget && this.count > 0; steps += 3) this.remove(this.count - 1);
    if (this.count === 0) this.table = this.free(this.table);
    return this.count === 0;
  }

  /** What `blockBytes` should be. */
  sumOfBlocks(): number {
    let sum = this.table === 0 ? 0 : this.heap.capacity(this.table);
    for (let slot = 0; slot < this.count; slot++) {
      this.replaceBlocks(slot, (ref) => {
        sum += this.heap.capacity(ref);
        return ref;
      });
    }
    return sum;
  }

  private text(slot: number, field: Field): Slice | undefined {
    const ref = this.get(slot, field);
    if (ref === 0) return undefined;
    return new Slice(this.heap.bytes(ref), offsetOf(ref), offsetOf(ref) + this.get(slot, field + 4));
  }

  private nextOf(list: Ref): Ref {
    return int32At(this.heap.view(list), offsetOf(list) + NEXT);
  }

  private setList(slot: number, level: number, list: Ref): void {
    const below = level === 0 ? 0 : this.list(slot, level - 1);
    if (below === 0) this.set(slot, Field.Links, list);
    else setInt32At(this.heap.view(below), offsetOf(below) + NEXT, list);
  }

  private replaceBlocks(slot: number, replace: (ref: Ref) => Ref): void {
    for (let level = this.level(slot); level >= 0; level--)
      this.setList(slot, level, replace(this.list(slot, level)));
    for (const field of [Field.Name, Field.Attributes])
      if (this.get(slot, field) !== 0) this.set(slot, field, replace(this.get(slot, field)));
  }

  private moveTable(capacity: number): void {
    const size = capacity * RECORD_BYTES;
    this.table =
      this.table === 0 ? this.allocate(size) : this.reallocate(this.table, size, this.count * RECORD_BYTES);
    this.view = this.heap.view(this.table);
    this.start = offsetOf(this.table);
    this.capacity = capacity;
  }

  private allocate(size: number): Ref {
    const ref = this.heap.allocate(size);
    this.blockBytes += this.heap.capacity(ref);
    return ref;
  }

  private reallocate(ref: Ref, size: number, keep: number): Ref {
    const before = this.heap.capacity(ref);
    const moved = this.heap.reallocate(ref, size, keep);
    this.blockBytes += this.heap.capacity(moved) - before;
    return moved;
  }

  private free(ref: Ref): Ref {
    if (ref !== 0) this.blockBytes -= this.heap.free(ref);
    return 0;
  }
}
