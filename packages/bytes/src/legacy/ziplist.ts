import { type BytesLike, Slice } from '../slice';
import { buildZiplist } from './ziplist-builder';
import { ZiplistCursor } from './ziplist-cursor';
import { describeZiplist, type ZiplistDescription } from './ziplist-describe';
import { validateZiplist } from './ziplist-validate';

/** A read-only ziplist. Iterating gives a copy of each element, integers as their decimal text. */
export class Ziplist implements Iterable<Slice> {
  readonly length: number;
  private readonly data: Slice;

  /** Copies and validates; throws `CorruptDataError`. */
  constructor(bytes: Uint8Array) {
    this.data = Slice.from(bytes).clone();
    this.length = validateZiplist(this.data);
  }

  static from(elements: Iterable<BytesLike>): Ziplist {
    return new Ziplist(buildZiplist(elements));
  }

  *[Symbol.iterator](): Generator<Slice> {
    const cursor = new ZiplistCursor();
    for (let more = cursor.first(this.data); more; more = cursor.next()) yield cursor.value().clone();
  }

  *reversed(): Generator<Slice> {
    const cursor = new ZiplistCursor();
    for (let more = cursor.last(this.data); more; more = cursor.previous()) yield cursor.value().clone();
  }

  toBytes(): Uint8Array {
    return this.data.toBytes();
  }

  describe(): ZiplistDescription {
    return describeZiplist(this.data);
  }

  check(): void {
    validateZiplist(this.data);
  }
}
