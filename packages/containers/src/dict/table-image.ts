import { float64At, type Heap, type Ref, Slice, setFloat64At } from '@russet/bytes/internals';
import type { Image, Instant } from '../instant';
import { readKey, readValue, valueLengthIn, valueOffsetIn } from './entry';
import { EntryTable } from './entry-table';

const NUMBER_BYTES = 8;
const PREFETCHED_BUCKETS = 32;

/** Gets an entry's key and value, and the number that goes with it, such as a deadline or a score. */
export type VisitElement = (key: Slice, value: Slice, number: number) => void;

/** The entries of a table: first those that have not changed, as `scan` meets them, and then the copies. */
export class TableImage implements Image {
  readonly size: number;
  protected readonly heap: Heap;
  protected isWalked = false;
  /** What the walk must pass over: by key, `| number: f64 | value |`, or nothing for a key that came later. */
  private earlier: EntryTable | undefined = undefined;
  private cursor = 0;
  private scans = 0;
  private copiesCursor = 0;
  private readonly key = new Slice();
  private readonly value = new Slice();

  constructor(
    private readonly table: EntryTable,
    private readonly instant: Instant,
    private readonly visit: VisitElement,
    private readonly numberOf: (entry: Ref) => number = () => 0,
  ) {
    this.size = table.size;
    this.heap = table.heap;
    table.keep();
    table.image = instant.add(this);
  }

  /** Visits a few elements, or none, and says whether there may be more. */
  step(): boolean {
    if (!this.isWalked) {
      this.isWalked = !this.walk();
      return true;
    }
    this.copiesCursor = this.earlier?.scan(this.copiesCursor, this.visitCopy) ?? 0;
    return this.copiesCursor !== 0;
  }

  /** An entry has just come to its place. */
  added(entry: Ref): void {
    if (this.isOwed(entry)) this.copies.insert(this.key, 0);
  }

  /** An entry is about to change or go. */
  preserve(entry: Ref): void {
    if (!this.isOwed(entry)) return;
    const { copies } = this;
    const value = this.table.readValue(entry, this.value);
    const copy = copies.insert(this.key, NUMBER_BYTES + value.length);
    const view = copies.heap.view(copy);
    const at = valueOffsetIn(view, copy);
    setFloat64At(view, at, this.numberOf(entry));
    value.copyTo(copies.heap.bytes(copy), at + NUMBER_BYTES);
  }

  /** The whole table is about to go. */
  preserveAll(): void {
    this.table.forEach((entry) => {
      this.preserve(entry);
    });
    this.isWalked = true;
    this.instant.drop(this);
  }

  /** An entry has a new block. */
  moved(_from: Ref, _to: Ref): void {}

  close(): void {
    this.table.image = undefined;
  }

  /** Calls `visitIfOwed` for the next few entries, and says whether there are more. */
  protected walk(): boolean {
    if (this.scans++ % PREFETCHED_BUCKETS === 0) this.table.prefetchScan(this.cursor, PREFETCHED_BUCKETS);
    this.cursor = this.table.scan(this.cursor, this.visitIfOwed);
    return this.cursor !== 0;
  }

  /** A scan meets hashes in the order of their reversed bits, whatever the size of the table. */
  protected isAhead(entry: Ref): boolean {
    const differing = this.table.hashOf(entry) ^ this.cursor;
    return (this.cursor & differing & -differing) === 0;
  }

  protected readonly visitIfOwed = (entry: Ref): void => {
    if (this.isOwed(entry))
      this.visit(this.key, this.table.readValue(entry, this.value), this.numberOf(entry));
  };

  private get copies(): EntryTable {
    this.earlier ??= new EntryTable(this.instant.context);
    return this.earlier;
  }

  /** If so, its key is left in `key`. */
  private isOwed(entry: Ref): boolean {
    if (this.isWalked || !this.isAhead(entry)) return false;
    readKey(this.heap, entry, this.key);
    return this.earlier === undefined || this.earlier.find(this.key) === 0;
  }

  private readonly visitCopy = (copy: Ref): void => {
    const { heap } = this.copies;
    const view = heap.view(copy);
    if (valueLengthIn(view, copy) === 0) return;
    const { bytes, start, end } = readValue(heap, copy, this.value);
    const value = this.value.point(bytes, start + NUMBER_BYTES, end);
    this.visit(readKey(heap, copy, this.key), value, float64At(view, start));
  };
}
