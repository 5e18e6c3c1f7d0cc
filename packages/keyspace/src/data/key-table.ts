import { type Heap, int32At, invariant, type Ref, setInt32At } from '@russet/bytes/internals';
import {
  type Context,
  EntryTable,
  isObjectEncoding,
  type LargeValue,
  prefetchedEntries,
  prefetchTables,
  TableOpener,
  tagIn,
  tagOf,
  valueLengthIn,
  valueOffsetIn,
} from '@russet/containers/internals';
import { Deadlines } from './deadlines';
import { HashSchedule } from './hash-schedule';
import type { SnapshotPart } from './snapshot';

/*
 * A key is a dict entry whose tag and value are:
 *
 *     tag:    | last access: 24 | unused: 1 | counted: 1 | epoch: 1 | has deadline: 1 | encoding: 4 |
 *     value:  | flat bytes, or the handle of a large value: 4 | slot in `Deadlines`, if any: 4 |
 *
 * A handle is the address of a dict's header, or the complement of an index in `objects`.
 */
export enum Tag {
  Encoding = 0x0f,
  HasDeadline = 0x10,
  Epoch = 0x20,
  /** Only in a flushed table: its snapshot has counted the value's bytes. */
  Counted = 0x40,
  AccessShift = 8,
  BelowAccess = 0xff,
}

export const HANDLE_BYTES = 4;
export const SLOT_BYTES = 4;

/** The buckets of a value that are freed along with its key. Any more wait their turn among the objects. */
const RELEASED_WITH_KEY = 8;

/** Fewer dicts stay in the processor's cache by themselves. */
const MANY_HEADERS = 1000;

/** Takes prefetched values, or their loads would be optimised away. */
const loaded = new Int32Array(prefetchedEntries.length);

export function isHeader(handle: number): boolean {
  return handle > 0;
}

/** The keys of a database. FLUSHDB and SWAPDB replace it whole, which is why a snapshot can outlive them. */
export class KeyTable {
  readonly heap: Heap;
  readonly dict: EntryTable;
  readonly deadlines: Deadlines;
  /** Kept up to date by the hash commands. */
  readonly hashSchedule: HashSchedule;
  /** The large values that have an object of their own. */
  readonly objects: (LargeValue | undefined)[] = [];
  /** The number of the others. */
  headerCount = 0;
  /** 0 or `Tag.Epoch`. Entries with the other value are still owed to the snapshot. */
  epoch = 0;
  snapshot: SnapshotPart | undefined = undefined;

  private readonly vacantHandles: number[] = [];

  constructor(readonly context: Context) {
    this.heap = context.heap;
    this.dict = new EntryTable(context);
    this.deadlines = new Deadlines(this.heap);
    this.hashSchedule = new HashSchedule(context);
  }

  get size(): number {
    return this.dict.size;
  }

  /** Returns its handle. */
  addObject(object: LargeValue): number {
    const { table } = object;
    if (table !== undefined && !table.isKept) {
      this.headerCount++;
      return table.ref;
    }
    const index = this.vacantHandles.pop() ?? this.objects.length;
    this.objects[index] = object;
    return ~index;
  }

  removeObject(handle: number): void {
    if (isHeader(handle)) {
      this.headerCount--;
    } else {
      this.objects[~handle] = undefined;
      this.vacantHandles.push(~handle);
    }
  }

  slotOf(entry: Ref): number {
    const view = this.heap.view(entry);
    return int32At(view, slotOffset(view, entry));
  }

  setSlot(entry: Ref, slot: number): void {
    const view = this.heap.view(entry);
    setInt32At(view, slotOffset(view, entry), slot);
    this.deadlines.slots.setRef(slot, entry);
  }

  removeSlot(slot: number): void {
    const moved = this.deadlines.remove(slot);
    if (moved !== 0) this.setSlot(moved, slot);
  }

  /** Follows `prefetchLookUps`, for the `count` keys that it met: pulls in the ends of their values, then what those point at. */
  prefetchValues(count: number): void {
    for (let i = 0; i < count; i++) loaded[i] = this.slotOf(prefetchedEntries[i]);
    if (this.deadlines.count > 0) this.prefetchDeadlines(count);
    if (this.headerCount >= MANY_HEADERS) this.prefetchHeaders(count);
  }

  private prefetchDeadlines(count: number): void {
    const { heap } = this;
    const { slots } = this.deadlines;
    for (let i = 0; i < count; i++)
      if (tagOf(heap, prefetchedEntries[i]) & Tag.HasDeadline) loaded[i] = slots.timeAt(loaded[i]);
  }

  private prefetchHeaders(count: number): void {
    let headers = 0;
    for (let i = 0; i < count; i++) {
      const handle = this.handleOf(prefetchedEntries[i]);
      if (isHeader(handle)) loaded[headers++] = handle;
    }
    prefetchTables(this.heap, loaded, headers);
  }

  /** As `LargeValue.compact`, for the entries alone. */
  compact(budget: number): boolean {
    return this.dict.compact(budget, (_, entry) => {
      if (tagOf(this.heap, entry) & Tag.HasDeadline) this.setSlot(entry, this.slotOf(entry));
    });
  }

  /** Frees one key of a table that is out of use. A large value is the caller's to release. */
  shed(entry: Ref): void {
    const handle = this.handleOf(entry);
    if (handle !== 0) this.removeObject(handle);
    this.dict.removeInPlace(entry);
  }

  /** As `LargeValue.release`, but for the objects that `takeOver` takes. A snapshot must have finished with the table. */
  release(budget: number, takeOver: (object: LargeValue) => boolean): boolean {
    const { objects } = this;
    // An object's cost is not known, so each gets a small share.
    for (; objects.length > 0 && budget > 0; budget -= 32) {
      const object = objects.at(-1);
      if (object === undefined || takeOver(object) || object.release(32)) objects.pop();
    }
    if (objects.length > 0 || !this.hashSchedule.release(budget)) return false;
    if (!this.releaseKeys(budget) || objects.length > 0) return false;
    this.deadlines.release();
    return true;
  }

  check(): void {
    const { deadlines } = this;
    this.dict.check();
    this.hashSchedule.check();
    let deadlineCount = 0;
    let objectCount = 0;
    let headerCount = 0;
    const opener = new TableOpener(this.context);
    this.dict.forEach((entry) => {
      const tag = tagOf(this.heap, entry);
      invariant(
        this.snapshot !== undefined || (tag & Tag.Epoch) === this.epoch,
        'keys are owed only to a snapshot',
      );
      const handle = this.handleOf(entry);
      if (isHeader(handle)) {
        headerCount++;
        opener.open(tag & Tag.Encoding, handle).check();
      } else if (handle !== 0) {
        objectCount++;
      }
      if (!(tag & Tag.HasDeadline)) return;
      deadlineCount++;
      invariant(
        deadlines.slots.refAt(this.slotOf(entry)) === entry,
        'a key and its deadline point at each other',
      );
    });
    deadlines.slots.check();
    invariant(deadlineCount === deadlines.count, 'every deadline has a key');
    invariant(objectCount === this.objects.length - this.vacantHandles.length, 'every object has a key');
    invariant(headerCount === this.headerCount, 'the values without an object are counted');
    for (const object of this.objects) object?.check();
  }

  /** 0 for a flat value. */
  private handleOf(entry: Ref): number {
    const view = this.heap.view(entry);
    return isObjectEncoding(tagIn(view, entry) & Tag.Encoding)
      ? int32At(view, valueOffsetIn(view, entry))
      : 0;
  }

  private releaseKeys(budget: number): boolean {
    if (this.headerCount === 0) return this.dict.release(budget);
    const opener = new TableOpener(this.context);
    return this.dict.release(budget, (entry) => {
      const handle = this.handleOf(entry);
      if (!isHeader(handle)) return;
      const value = opener.open(tagOf(this.heap, entry) & Tag.Encoding, handle);
      if (value.release(RELEASED_WITH_KEY)) return;
      value.table?.keep();
      this.objects.push(value);
    });
  }
}

function slotOffset(view: DataView, entry: Ref): number {
  return valueOffsetIn(view, entry) + valueLengthIn(view, entry) - SLOT_BYTES;
}
