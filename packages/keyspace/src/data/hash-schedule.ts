import { Slice } from '@russet/bytes';
import { type Context, Hash, NO_DEADLINE } from '@russet/containers';

const NO_VALUE = new Slice();

/** The keys of a table whose hashes have field deadlines. It is a hash itself: each key is due when its first field is. */
export class HashSchedule {
  private keys: Hash | undefined = undefined;

  constructor(private readonly context: Context) {}

  get size(): number {
    return this.keys?.size ?? 0;
  }

  get earliestDeadline(): number {
    return this.keys?.earliestDeadline ?? NO_DEADLINE;
  }

  /** A copy of the key that is due first. There must be one. */
  earliestKey(): Slice {
    // Not through the lasting cursor, which would keep the key's page alive.
    return new Hash((this.keys as Hash).cell).cursor.earliest().field.clone();
  }

  set(key: Slice, deadline: number): void {
    this.keys ??= this.emptyTable();
    if (this.keys.setDeadline(key, deadline)) return;
    this.keys.set(key, NO_VALUE);
    this.keys.setDeadline(key, deadline);
  }

  delete(key: Slice): void {
    if (this.keys?.delete(key) && this.keys.size === 0) this.release(Number.POSITIVE_INFINITY);
  }

  /** As `LargeValue.compact`. */
  compact(budget: number): boolean {
    return this.keys?.cell.object?.compact(budget) ?? true;
  }

  /** As `LargeValue.release`. */
  release(budget: number): boolean {
    if (this.keys?.cell.object?.release(budget)) this.keys = undefined;
    return this.keys === undefined;
  }

  check(): void {
    this.keys?.check();
  }

  /** A listpack would lie outside the heap, and cost a copy of the key for each change. */
  private emptyTable(): Hash {
    const keys = new Hash(this.context);
    keys.reserve(0, Number.POSITIVE_INFINITY);
    return keys;
  }
}
