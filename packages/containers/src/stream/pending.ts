import {
  float64At,
  type Heap,
  type Int64,
  int32At,
  invariant,
  offsetOf,
  type Ref,
  readInt64,
  type Slice,
  setFloat64At,
  setInt32At,
  writeInteger,
} from '@russet/bytes/internals';
import type { Consumer } from './consumer';
import type { Footprint } from './footprint';
import { keyOf, RAW_ID_BYTES, StreamId } from './id';
import type { GroupImage } from './image';
import { RadixCursor } from './radix/cursor';
import { RadixIndex } from './radix/radix-index';
import type { Roster } from './roster';

/**
 * An entry that was delivered and not yet acknowledged, as a heap block:
 *
 *     | raw ID: 16 bytes | delivered at: f64 | deliveries: i64 | owner: i32 | older: ref | newer: ref |
 */
export type Pending = Ref;

const DELIVERED_AT = 16;
const DELIVERIES = 24;
const OWNER = 32;
const OLDER = 36;
const NEWER = 40;
const PENDING_BYTES = 44;
/** The owner of an entry being loaded, until its consumer or its release has been read. */
const UNCLAIMED = -1;

/** The ID, time and count. */
export const PENDING_DATA_BYTES = OWNER;

const scratchId = new StreamId();

export function deliveredAtIn(heap: Heap, entry: Pending): number {
  return float64At(heap.view(entry), offsetOf(entry) + DELIVERED_AT);
}

export function deliveriesIn(heap: Heap, entry: Pending): Int64 {
  return readInt64(heap.bytes(entry), offsetOf(entry) + DELIVERIES);
}

/** Pending entries in ID order. */
export class PendingWalk {
  private readonly cursor = new RadixCursor();
  private index: RadixIndex | undefined = undefined;
  private upcoming: Pending = 0;

  open(index: RadixIndex, from: StreamId): this {
    this.index = index;
    this.upcoming = this.cursor.ceiling(index, keyOf(from));
    return this;
  }

  /** 0 at the end. */
  next(): Pending {
    const entry = this.upcoming;
    if (entry !== 0) this.upcoming = this.cursor.next(this.index as RadixIndex);
    return entry;
  }

  *[Symbol.iterator](): Generator<Pending> {
    for (let entry = this.next(); entry !== 0; entry = this.next()) yield entry;
  }
}

/**
 * A group's pending entries, by ID and in a list by age. The list opens with the released ones, which
 * have no owner, in the order of their release; the others follow by delivery time.
 */
export class PendingList {
  readonly byId: RadixIndex;
  oldest: Pending = 0;
  newest: Pending = 0;
  releasedCount = 0;
  image: GroupImage | undefined = undefined;
  private lastReleased: Pending = 0;
  private readonly heap: Heap;

  constructor(
    private readonly footprint: Footprint,
    private readonly consumers: Roster<Consumer>,
  ) {
    this.heap = footprint.heap;
    this.byId = new RadixIndex(footprint);
  }

  get size(): number {
    return this.byId.size;
  }

  /** 0 if the ID is not pending. */
  find(id: StreamId): Pending {
    return this.byId.get(keyOf(id));
  }

  readId(entry: Pending, into: StreamId): StreamId {
    return into.load(this.heap.view(entry), offsetOf(entry));
  }

  hasId(entry: Pending, id: StreamId): boolean {
    return this.readId(entry, scratchId).compare(id) === 0;
  }

  rawId(entry: Pending, into: Slice): Slice {
    return into.point(this.heap.bytes(entry), offsetOf(entry), offsetOf(entry) + RAW_ID_BYTES);
  }

  deliveredAt(entry: Pending): number {
    return deliveredAtIn(this.heap, entry);
  }

  deliveries(entry: Pending): Int64 {
    return deliveriesIn(this.heap, entry);
  }

  owner(entry: Pending): Consumer | undefined {
    const slot = this.field(entry, OWNER);
    return slot > 0 ? this.consumers.inSlot(slot) : undefined;
  }

  older(entry: Pending): Pending {
    return this.field(entry, OLDER);
  }

  newer(entry: Pending): Pending {
    return this.field(entry, NEWER);
  }

  /** Makes an ID pending, if it is not yet, with this owner, time and count. No owner means released. */
  assign(id: StreamId, owner: Consumer | undefined, time: number, deliveries: Int64): void {
    const key = keyOf(id);
    this.image?.preserve(key, this.byId.get(key), owner);
    const entry = this.createEntry(id);
    const present = this.byId.add(key, entry);
    if (present !== 0) {
      this.footprint.free(entry);
      this.reassign(present, owner, time, deliveries);
      return;
    }
    owner?.pending.add(key, entry);
    this.stamp(entry, owner?.slot ?? 0, time, deliveries);
    this.link(entry);
  }

  /** As `assign`, for an entry that is pending. */
  reassign(entry: Pending, owner: Consumer | undefined, time: number, deliveries: Int64): void {
    const key = keyOf(this.readId(entry, scratchId));
    const previousOwner = this.owner(entry);
    this.image?.preserve(key, entry, owner);
    if (previousOwner !== owner) {
      owner?.pending.add(key, entry);
      previousOwner?.pending.delete(key);
    }
    this.unlink(entry);
    this.stamp(entry, owner?.slot ?? 0, time, deliveries);
    this.link(entry);
  }

  delete(id: StreamId): boolean {
    const key = keyOf(id);
    this.image?.preserve(key, this.byId.get(key));
    const entry = this.byId.delete(key);
    if (entry === 0) return false;
    this.owner(entry)?.pending.delete(key);
    this.unlink(entry);
    this.footprint.free(entry);
    return true;
  }

  /**
   * For `StreamBuilder`: adds a new ID with no owner and no place by age. `claim` and `enlist` follow, in either order.
   * The indexes that it and `claim` add to must be settled afterwards.
   */
  addUnclaimed(id: StreamId, time: number, deliveries: Int64): Pending {
    const entry = this.createEntry(id);
    this.stamp(entry, UNCLAIMED, time, deliveries);
    this.setField(entry, OLDER, 0);
    this.byId.append(keyOf(id), entry);
    return entry;
  }

  isUnclaimed(entry: Pending): boolean {
    return this.field(entry, OWNER) === UNCLAIMED;
  }

  /** Gives an unclaimed entry its owner, or releases it. */
  claim(entry: Pending, owner: Consumer | undefined): void {
    if (owner === undefined && (entry === this.oldest || this.field(entry, OLDER) !== 0)) this.unlink(entry);
    this.setField(entry, OWNER, owner?.slot ?? 0);
    if (owner === undefined) this.link(entry);
    else owner.pending.append(keyOf(this.readId(entry, scratchId)), entry);
  }

  /** Gives an entry from `addUnclaimed` its place by age, unless its release has. O(1) if the oldest come first. */
  enlist(entry: Pending): void {
    if (this.field(entry, OWNER) !== 0) this.link(entry);
  }

  /** The least and the greatest pending ID. There must be some. */
  idRange(): StreamId[] {
    return [this.readId(this.byId.first(), new StreamId()), this.readId(this.byId.last(), new StreamId())];
  }

  /** Those of one consumer, or all, in ID order. None may come, go or change owner during the walk. */
  inIdOrder(consumer?: Consumer, from = StreamId.MIN, walk = new PendingWalk()): PendingWalk {
    return walk.open(consumer?.pending ?? this.byId, from);
  }

  compact(budget: number): boolean {
    return this.byId.compact(budget, (entry) => {
      const moved = this.footprint.relocate(entry);
      if (moved === entry) return entry;
      this.join(this.field(moved, OLDER), moved);
      this.join(moved, this.newer(moved));
      if (this.lastReleased === entry) this.lastReleased = moved;
      this.owner(moved)?.pending.set(keyOf(this.readId(moved, scratchId)), moved);
      return moved;
    });
  }

  check(): void {
    this.byId.check();
    let count = 0;
    let older: Pending = 0;
    for (let entry = this.oldest; entry !== 0; older = entry, entry = this.newer(entry), count++) {
      const owner = this.owner(entry);
      const id = this.readId(entry, scratchId);
      invariant(this.field(entry, OLDER) === older && this.find(id) === entry, 'a pending entry is linked');
      invariant((owner === undefined) === count < this.releasedCount, 'released entries come first');
      invariant((entry === this.lastReleased) === (count + 1 === this.releasedCount), 'their end is known');
      invariant(owner === undefined || owner.pending.get(keyOf(id)) === entry, 'an owner lists its entries');
      const isInOrder = count <= this.releasedCount || this.deliveredAt(older) <= this.deliveredAt(entry);
      invariant(isInOrder, 'owned entries are in order of delivery');
    }
    let owned = 0;
    for (const { pending } of this.consumers.values()) {
      pending.check();
      owned += pending.size;
    }
    invariant(older === this.newest && count === this.size, 'the list by age has every pending entry');
    invariant(owned + this.releasedCount === count, 'consumers list no other entries');
  }

  private createEntry(id: StreamId): Pending {
    const entry = this.footprint.allocate(PENDING_BYTES);
    id.store(this.heap.view(entry), offsetOf(entry));
    return entry;
  }

  private stamp(entry: Pending, owner: number, time: number, deliveries: Int64): void {
    const view = this.heap.view(entry);
    const start = offsetOf(entry);
    setInt32At(view, start + OWNER, owner);
    setFloat64At(view, start + DELIVERED_AT, time);
    writeInteger(this.heap.bytes(entry), start + DELIVERIES, 8, deliveries);
  }

  private link(entry: Pending): void {
    let older = this.lastReleased;
    if (this.field(entry, OWNER) === 0) {
      this.lastReleased = entry;
      this.releasedCount++;
    } else {
      const time = this.deliveredAt(entry);
      older = this.newest;
      while (older !== this.lastReleased && this.deliveredAt(older) > time) older = this.field(older, OLDER);
    }
    this.join(entry, older === 0 ? this.oldest : this.newer(older));
    this.join(older, entry);
  }

  private unlink(entry: Pending): void {
    const older = this.field(entry, OLDER);
    if (this.field(entry, OWNER) === 0) this.releasedCount--;
    if (entry === this.lastReleased) this.lastReleased = older;
    this.join(older, this.newer(entry));
  }

  private join(older: Pending, newer: Pending): void {
    if (older === 0) this.oldest = newer;
    else this.setField(older, NEWER, newer);
    if (newer === 0) this.newest = older;
    else this.setField(newer, OLDER, older);
  }

  private field(entry: Pending, offset: number): number {
    return int32At(this.heap.view(entry), offsetOf(entry) + offset);
  }

  private setField(entry: Pending, offset: number, value: number): void {
    setInt32At(this.heap.view(entry), offsetOf(entry) + offset, value);
  }
}
