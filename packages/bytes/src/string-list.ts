import { allocating } from './heap/page';
import { copyBytes, NO_BYTES, type Slice, wordAddressable } from './slice';
import { KEPT_BYTES, spareInts } from './spare';

const FIRST_CHUNK_BYTES = 1024;
const FULL_CHUNK_BYTES = 16 * 1024 * 1024;
const FIELDS = 3;
const MISSING = -1;

/** Copies of many strings, any of which may be missing, with no object for each. Meant to be reused. */
export class StringList {
  length = 0;
  private readonly chunks: Uint8Array[] = [];
  private chunk = NO_BYTES;
  private used = 0;
  private readonly spare = spareInts();
  /** The chunk, start and end of each. */
  private places = this.spare.take(0);

  /** Keeps a little memory for the next use. */
  clear(): void {
    this.length = this.used = 0;
    this.places = this.spare.take(0);
    if (this.chunks.length <= 1 && this.chunk.length <= KEPT_BYTES) return;
    this.chunks.length = 0;
    if (this.chunk.length <= KEPT_BYTES) this.chunks.push(this.chunk);
    else this.chunk = NO_BYTES;
  }

  /** Makes room for `count` strings in all. */
  reserve(count: number): void {
    const old = this.places;
    if (count * FIELDS <= old.length) return;
    this.places = this.spare.take(count * FIELDS);
    this.places.set(old);
  }

  push(text: Slice | undefined): void {
    const at = this.length * FIELDS;
    if (at + FIELDS > this.places.length) this.reserve(this.length * 2);
    const { places } = this;
    this.length++;
    if (text === undefined) {
      places[at] = MISSING;
      return;
    }
    if (this.used + text.length >= this.chunk.length) this.addChunk(text.length);
    places[at] = this.chunks.length - 1;
    places[at + 1] = this.used;
    this.used = copyBytes(text.bytes, text.start, text.end, this.chunk, this.used);
    places[at + 2] = this.used;
  }

  /** Points `into` at a string, unless that is missing. */
  read(index: number, into: Slice): Slice | undefined {
    const { places } = this;
    const at = index * FIELDS;
    return places[at] === MISSING
      ? undefined
      : into.point(this.chunks[places[at]], places[at + 1], places[at + 2]);
  }

  private addChunk(needed: number): void {
    const usual = Math.min(FULL_CHUNK_BYTES, Math.max(FIRST_CHUNK_BYTES, this.chunk.length * 4));
    this.chunk = allocating(() => wordAddressable(Math.max(usual, needed)));
    this.chunks.push(this.chunk);
    this.used = 0;
  }
}
