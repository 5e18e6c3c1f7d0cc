import { type Heap, int32At, invariant, type Ref, setInt32At } from '@russet/bytes/internals';
import {
  type Context,
  EntryTable,
  isObjectEncoding,
  type LargeValue,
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
 *     tag:    | last access: 24 | unused: 2 | epoch: 1 | has deadline: 1 | encoding: 4 |
 *     value:  | flat bytes, or the handle of an object: 4 | slot in `Deadlines`, if any: 4 |
 */
export enum Tag {
  Encoding = 0x0f,
  HasDeadline = 0x10,
  Epoch = 0x20,
  AccessShift = 8,
  BelowAccess = 0xff,
}

export const HANDLE_BYTES = 4;
export const SLOT_BYTES = 4;

/** The keys of a database. FLUSHDB and SWAPDB replace it whole, which is why a snapshot can outlive them. */
export class KeyTable {
  readonly heap: Heap;
  readonly dict: EntryTable;
  readonly deadlines: Deadlines;
  /** Kept up to date by the hash commands. */
  readonly hashSchedule: HashSchedule;
  /** Large values, by handle. */
  readonly objects: (LargeValue | undefined)[] = [];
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

  addObject(object: LargeValue): number {
    const handle = this.vacantHandles.pop() ?? this.objects.length;
    this.objects[handle] = object;
    return handle;
  }

  removeObject(handle: number): void {
    this.objects[handle] = undefined;
    this.vacantHandles.push(handle);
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

  /** As `LargeValue.compact`, for the entries alone. */
  compact(budget: number): boolean {
    return this.dict.compact(budget, (_, entry) => {
      if (tagOf(this.heap, entry) & Tag.HasDeadline) this.setSlot(entry, this.slotOf(entry));
    });
  }

  /** Frees one key of a table that is out of use, and returns its object, which is the caller's to release. */
  shed(entry: Ref): LargeValue | undefined {
    const view = this.heap.view(entry);
    let object: LargeValue | undefined;
    if (isObjectEncoding(tagOf(this.heap, entry) & Tag.Encoding)) {
      const handle = int32At(view, valueOffsetIn(view, entry));
      object = this.objects[handle];
      this.objects[handle] = undefined;
    }
    this.dict.removeInPlace(entry);
    return object;
  }

  /** As `LargeValue.release`, but for the objects that `takeOver` takes. A snapshot must have finished with the table. */
  release(budget: number, takeOver: (object: LargeValue) => boolean): boolean {
    const { objects } = this;
    // An object's cost is not known, so each gets a small share.
    for (; objects.length > 0 && budget > 0; budget -= 32) {
      const object = objects.at(-1);
      if (object === undefined || takeOver(object) || object.release(32)) objects.pop();
    }
    if (objects.length > 0 || !this.hashSchedule.release(budget) || !this.dict.release(budget)) return false;
    this.deadlines.release();
    return true;
  }

  check(): void {
    const { deadlines } = this;
    this.dict.check();
    this.hashSchedule.check();
    let deadlineCount = 0;
    let objectCount = 0;
    this.dict.forEach((entry) => {
      const tag = tagOf(this.heap, entry);
      invariant(
        this.snapshot !== undefined || (tag & Tag.Epoch) === this.epoch,
        'keys are owed only to a snapshot',
      );
      if (isObjectEncoding(tag & Tag.Encoding)) objectCount++;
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
    for (const object of this.objects) object?.check();
  }
}

function slotOffset(view: DataView, entry: Ref): number {
  return valueOffsetIn(view, entry) + valueLengthIn(view, entry) - SLOT_BYTES;
}
