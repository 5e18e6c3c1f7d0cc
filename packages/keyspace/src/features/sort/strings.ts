import { allocating, copyBytes, NO_BYTES, type Slice } from '@russet/bytes/internals';

const FIRST_CHUNK_BYTES = 1024;
const FULL_CHUNK_BYTES = 16 * 1024 * 1024;
const FIELDS = 3;
const MISSING = -1;

/** Copies of many strings, any of which may be missing, with no object for each. */
export class Strings {
  length = 0;
  private readonly chunks: Uint8Array[] = [];
  private chunk = NO_BYTES;
  private used = 0;
  /** The chunk, start and end of each. */
  private readonly places: Int32Array;

  constructor(capacity: number) {
    this.places = allocating(() => new Int32Array(capacity * FIELDS));
  }

  push(text: Slice | undefined): void {
    const { places } = this;
    const at = this.length++ * FIELDS;
    if (text === undefined) {
      places[at] = MISSING;
      return;
    }
    if (this.used + text.length >= this.chunk.length) this.addChunk(text.length);
    copyBytes(text.bytes, text.start, text.end, this.chunk, this.used);
    places[at] = this.chunks.length - 1;
    places[at + 1] = this.used;
    this.used += text.length;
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
    const usual = Math.min(FULL_CHUNK_BYTES, FIRST_CHUNK_BYTES * 4 ** this.chunks.length);
    this.chunk = allocating(() => new Uint8Array(Math.max(usual, needed)));
    this.chunks.push(this.chunk);
    this.used = 0;
  }
}
