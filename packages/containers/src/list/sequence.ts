import { type BytesLike, requireWhole, Slice } from '@russet/bytes/internals';
import type { ListCursor } from './cursor';

/** Where the inclusive range from `start` begins. Negative indexes count from the tail. */
export function rangeStart(start: number, length: number): number {
  return start < 0 ? Math.max(0, length + start) : Math.min(start, length);
}

/** Just past where the inclusive range up to `stop` ends. */
export function rangeEnd(stop: number, length: number): number {
  return stop < 0 ? Math.max(0, length + stop + 1) : Math.min(stop + 1, length);
}

/**
 * What a list and a quicklist have in common: primitives on slices, and friendly methods over them.
 * The primitives take indexes that exist, and values that do not point into the sequence itself.
 * The friendly methods follow Redis's commands, and return copies.
 */
export abstract class Sequence {
  abstract get length(): number;

  /** A cursor whose first element is the one at `index`. */
  abstract seek(index: number, backwards: boolean): ListCursor;

  abstract add(value: Slice, atTail: boolean): void;

  /** Removes `count` elements from `index` on. */
  abstract cut(index: number, count: number): void;

  abstract replace(index: number, value: Slice): void;

  /** Inserts beside the first element equal to `pivot`, and says whether there was one. */
  abstract insertBeside(pivot: Slice, value: Slice, after: boolean): boolean;

  /** Removes up to `limit` elements equal to `value`, and returns how many. */
  abstract removeEqual(value: Slice, limit: number, backwards: boolean): number;

  /** Comes before adding or replacing elements, so that the encoding can change. */
  reserve(_bytes: number, _count: number): void {}

  /** Comes after removing or replacing elements, so that the encoding can change. */
  shrink(): void {}

  /** Each value in turn becomes the head, as with LPUSH. Returns the new length. */
  pushHead(...values: BytesLike[]): number {
    return this.push(values, false);
  }

  pushTail(...values: BytesLike[]): number {
    return this.push(values, true);
  }

  popHead(): Uint8Array | undefined {
    return this.take(0);
  }

  popTail(): Uint8Array | undefined {
    return this.take(this.length - 1);
  }

  at(index: number): Uint8Array | undefined {
    const resolved = this.resolve(index);
    return resolved < 0 ? undefined : this.seek(resolved, false).next().toBytes();
  }

  set(index: number, value: BytesLike): void {
    const resolved = this.resolve(index);
    if (resolved < 0) throw new RangeError(`index ${index} is outside a list of ${this.length}`);
    this.replace(resolved, this.reserveFor(value));
    this.shrink();
  }

  insertBefore(pivot: BytesLike, value: BytesLike): boolean {
    return this.insertBeside(Slice.from(pivot), this.reserveFor(value), false);
  }

  insertAfter(pivot: BytesLike, value: BytesLike): boolean {
    return this.insertBeside(Slice.from(pivot), this.reserveFor(value), true);
  }

  /** Removes the first `count` elements equal to `value`, the last ones if it is negative, or all if 0. */
  remove(value: BytesLike, count = 0): number {
    const removed = this.removeEqual(
      Slice.from(value),
      Math.abs(requireWhole(count, 'count')) || this.length,
      count < 0,
    );
    if (removed > 0) this.shrink();
    return removed;
  }

  /** The elements from `start` to `stop`, inclusive. */
  range(start = 0, stop = -1): Uint8Array[] {
    const { from, length } = this.between(start, stop);
    if (length === 0) return [];
    const cursor = this.seek(from, false);
    return Array.from({ length }, () => cursor.next().toBytes());
  }

  /** Keeps only the elements from `start` to `stop`, inclusive, and returns how many went. */
  trim(start: number, stop: number): number {
    const { length } = this;
    const { from, length: kept } = this.between(start, stop);
    this.cut(0, from);
    this.cut(kept, length - from - kept);
    this.shrink();
    return length - kept;
  }

  /** The elements as they were when the iteration began. */
  [Symbol.iterator](): Iterator<Uint8Array> {
    return this.range().values();
  }

  /** An index that may count from the tail, as one from the head; -1 if there is no such element. */
  resolve(index: number): number {
    const resolved = index < 0 ? index + this.length : index;
    return Number.isInteger(resolved) && resolved >= 0 && resolved < this.length ? resolved : -1;
  }

  private between(start: number, stop: number): { from: number; length: number } {
    const from = rangeStart(requireWhole(start, 'start'), this.length);
    return { from, length: Math.max(0, rangeEnd(requireWhole(stop, 'stop'), this.length) - from) };
  }

  private reserveFor(value: BytesLike): Slice {
    const slice = Slice.from(value);
    this.reserve(slice.length, 1);
    return slice;
  }

  private push(values: BytesLike[], atTail: boolean): number {
    const slices = values.map(Slice.from);
    const bytes = slices.reduce((sum, { length }) => sum + length, 0);
    this.reserve(bytes, slices.length);
    for (const slice of slices) this.add(slice, atTail);
    return this.length;
  }

  private take(index: number): Uint8Array | undefined {
    const element = this.at(index);
    if (element === undefined) return undefined;
    this.cut(index, 1);
    this.shrink();
    return element;
  }
}
