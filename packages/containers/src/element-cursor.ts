import { allocating, int32At, offsetOf, type Ref } from '@russet/bytes/internals';
import type { Cell } from './cell';
import type { EntryTable } from './dict';
import { BUCKET_BYTES } from './dict/buckets';
import { nextOf } from './dict/entry';
import { Side } from './dict/header';

/** Drawing until enough differ beats a walk while a sample is at most this part of a table. */
const SPARSE_SAMPLE = 1 / 3;

/**
 * Visits the elements of a hash or a set, whatever its encoding. Each move loads an element into
 * the subclass's fields, which are valid until the next move or the value's next change.
 */
export abstract class ElementCursor {
  /** The next element of a walk: a place in flat bytes (-1 at the end), or a table entry (0 between chains). */
  private upcoming = -1;
  /** Counts through the buckets of the main table, and on through those of a resize's target. */
  private bucket = 0;

  constructor(protected readonly cell: Cell) {}

  abstract get size(): number;
  abstract get table(): EntryTable | undefined;
  /** Where an element lies in the flat bytes, or -1 past the last. */
  protected abstract placeOf(index: number): number;
  /** Returns the place of the next element, or -1. */
  protected abstract loadFlat(place: number): number;
  protected abstract loadEntry(entry: Ref): void;

  /** Starts a walk. Until it ends the value must not be changed, or searched: a search rehashes. */
  rewind(): this {
    this.upcoming = this.table === undefined ? this.placeOf(0) : 0;
    this.bucket = 0;
    return this;
  }

  next(): boolean {
    const { table } = this;
    if (table !== undefined) return this.nextEntry(table);
    if (this.upcoming < 0) return false;
    this.upcoming = this.loadFlat(this.upcoming);
    return true;
  }

  /** Moves to an entry of `table`. */
  moveTo(entry: Ref): void {
    this.loadEntry(entry);
  }

  /** Moves to any element, each as likely as another. There must be one. */
  random(): this {
    const { table } = this;
    if (table === undefined) this.loadFlat(this.placeOf(this.cell.context.random.below(this.size)));
    else this.loadEntry(table.randomEntry());
    return this;
  }

  /** Visits `count` different elements, or all if there are no more. */
  sample(count: number, visit: () => void): void {
    const { table, size } = this;
    if (table !== undefined && count <= size * SPARSE_SAMPLE) {
      // An open-addressed set, since a `Set` of millions would fill the JavaScript heap.
      const shift = Math.clz32(count) - 1;
      const drawn = allocating(() => new Int32Array(2 ** (32 - shift)));
      while (count > 0) {
        const entry = table.randomEntry();
        let slot = Math.imul(entry, 0x9e3779b1) >>> shift;
        while (drawn[slot] !== 0 && drawn[slot] !== entry) slot = (slot + 1) & (drawn.length - 1);
        if (drawn[slot] === entry) continue;
        drawn[slot] = entry;
        count--;
        this.loadEntry(entry);
        visit();
      }
      return;
    }
    const { random } = this.cell.context;
    this.rewind();
    for (let unseen = size; count > 0 && this.next(); unseen--) {
      if (random.below(unseen) >= count) continue;
      count--;
      visit();
    }
  }

  /** Makes `count` independent draws, or stops when `visit` returns false. There must be an element. */
  sampleWithRepeats(count: number, visit: () => boolean): void {
    const { size } = this;
    if (this.table !== undefined || count < Math.min(size, 4)) {
      while (count-- > 0 && this.random() && visit());
      return;
    }
    // One walk to note the places saves a seek for each draw.
    const places: number[] = [];
    for (let place = this.placeOf(0); place >= 0; place = this.loadFlat(place)) places.push(place);
    const { random } = this.cell.context;
    do this.loadFlat(places[random.below(size)]);
    while (visit() && --count > 0);
  }

  /** One step of a walk that starts and ends at 0, and survives changes between steps. Flat bytes take one step. */
  scan(cursor: number, visit: () => void): number {
    const { table } = this;
    if (table === undefined) {
      for (this.rewind(); this.next(); ) visit();
      return 0;
    }
    return table.scan(cursor, (entry) => {
      this.loadEntry(entry);
      visit();
    });
  }

  private nextEntry(table: EntryTable): boolean {
    let entry = this.upcoming;
    if (entry === 0) entry = this.nextChain(table, Side.Main, 0);
    if (entry === 0 && table.isRehashing)
      entry = this.nextChain(table, Side.Target, table.maskOf(Side.Main) + 1);
    if (entry === 0) return false;
    this.upcoming = nextOf(table.heap, entry);
    this.loadEntry(entry);
    return true;
  }

  /** `first` is the number that `bucket` has for this side's first. */
  private nextChain(table: EntryTable, side: Side, first: number): Ref {
    const heads = table.headsOf(side);
    const view = table.heap.view(heads);
    const mask = table.maskOf(side);
    let index = this.bucket - first;
    let entry = 0;
    while (entry === 0 && index <= mask) entry = int32At(view, offsetOf(heads) + index++ * BUCKET_BYTES);
    this.bucket = first + index;
    return entry;
  }
}
