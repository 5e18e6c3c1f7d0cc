import { invariant, type Ref, Slice } from '@russet/bytes/internals';
import type { LargeValue } from '../cell';
import { EntryTable, hasTag, readKey, readValue, valueLengthIn, valueOffsetIn } from '../dict';
import { TableImage, type VisitElement } from '../dict/table-image';
import type { Instant } from '../instant';
import { DeadlineQueue, NO_DEADLINE, slotOf } from './deadline-queue';

/** A dict whose entries may have deadlines: the large form of a hash. */
export class FieldTable implements LargeValue {
  /** Made for the first deadline, and dropped with the last. It is why the table is then kept. */
  private queue: DeadlineQueue | undefined = undefined;

  constructor(readonly table: EntryTable) {}

  get earliestDeadline(): number {
    return this.queue === undefined ? NO_DEADLINE : this.queue.earliest;
  }

  /** The entry with the earliest deadline, or 0. */
  get earliestEntry(): Ref {
    return this.queue === undefined ? 0 : this.queue.first;
  }

  /** Adds a field or overwrites its value, leaving any deadline. Returns its entry. */
  put(field: Slice, value: Slice): Ref {
    const { table } = this;
    const hash = table.hash(field);
    const found = table.find(field, hash);
    let entry = found === 0 ? this.insert(field, value.length, hash) : found;
    if (found === 0) table.image?.added(entry);
    else table.image?.preserve(entry);
    if (valueLengthIn(table.heap.view(entry), entry) !== value.length)
      entry = table.resizeValue(entry, value.length);
    value.copyTo(table.heap.bytes(entry), valueOffsetIn(table.heap.view(entry), entry));
    if (entry !== found) this.queue?.moved(entry);
    return entry;
  }

  remove(entry: Ref): void {
    this.setDeadline(entry, NO_DEADLINE);
    this.table.remove(entry);
  }

  deadlineOf(entry: Ref): number {
    return this.queue === undefined ? NO_DEADLINE : this.queue.deadlineOf(entry);
  }

  /** The entry may move when it gets its first. */
  setDeadline(entry: Ref, deadline: number): void {
    this.table.image?.preserve(entry);
    if (deadline !== NO_DEADLINE) {
      if (!hasTag(this.table.heap, entry)) entry = this.table.addTag(entry);
      this.table.keep();
      this.queue ??= new DeadlineQueue(this.table.heap);
      this.queue.set(entry, deadline);
    } else if (this.queue !== undefined) {
      this.queue.delete(entry);
      if (this.queue.size === 0) this.dropQueue();
    }
  }

  countDueBefore(time: number): number {
    return this.queue?.countBefore(time) ?? 0;
  }

  /** Each field comes with its value and its deadline. */
  imageAt(instant: Instant, visit: VisitElement): TableImage {
    return new TableImage(this.table, instant, visit, (entry) => this.deadlineOf(entry));
  }

  memoryUsage(): number {
    return this.table.memoryUsage() + (this.queue?.memoryUsage() ?? 0);
  }

  clone(): FieldTable {
    const { table } = this;
    if (this.queue === undefined) return new FieldTable(table.clone());
    const copy = new FieldTable(new EntryTable(table.context, table.size));
    const field = new Slice();
    const value = new Slice();
    table.forEach((entry) => {
      const twin = copy.put(readKey(table.heap, entry, field), readValue(table.heap, entry, value));
      copy.setDeadline(twin, this.deadlineOf(entry));
    });
    return copy;
  }

  release(budget: number): boolean {
    this.table.image?.preserveAll();
    this.dropQueue();
    return this.table.release(budget);
  }

  compact(budget: number): boolean {
    return this.table.compact(budget, (_, to) => this.queue?.moved(to));
  }

  check(): void {
    const { table, queue } = this;
    table.check();
    queue?.check();
    const tagged = table.entries().filter((entry) => slotOf(table.heap, entry) !== 0);
    invariant(tagged.length === (queue?.size ?? 0), 'exactly the entries with deadlines are tagged');
  }

  /** Only where some fields have deadlines is a new one likely to need its tag. */
  private insert(field: Slice, valueLength: number, hash: number): Ref {
    return this.queue === undefined
      ? this.table.insertUntagged(field, valueLength, hash)
      : this.table.insert(field, valueLength, hash);
  }

  private dropQueue(): void {
    this.queue?.release();
    this.queue = undefined;
  }
}
