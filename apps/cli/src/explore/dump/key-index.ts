import type { Slice } from '@russet/bytes';
import { hashBytes } from '@russet/containers/internals';
import type { KeyRecord } from '@russet/rdb';
import type { Range } from './origin';

/** Keys of one database that follow each other in the file: the hash of each name, and the size of each record. */
export interface IndexPage {
  db: number;
  start: number;
  hashes: Int32Array;
  sizes: Uint8Array | Uint16Array | Float64Array;
}

export interface KeyPlace extends Range {
  db: number;
}

const PAGE_KEYS = 65_536;

const hashOf = (name: Slice) => hashBytes(name, 0) | 0;

/** Makes an index of five or six bytes a key. It holds no names. */
export class IndexWriter {
  private readonly hashes = new Int32Array(PAGE_KEYS);
  private readonly sizes = new Float64Array(PAGE_KEYS);
  private readonly place: KeyPlace = { db: 0, start: 0, end: 0 };
  private count = 0;
  private largest = 0;
  private readonly pages: IndexPage[] = [];

  add({ db, key, offset, size }: KeyRecord): void {
    const { place } = this;
    if (offset !== place.end || this.count === PAGE_KEYS) {
      this.endPage();
      place.db = db;
      place.start = offset;
    }
    place.end = offset + size;
    this.largest = Math.max(this.largest, size);
    this.hashes[this.count] = hashOf(key);
    this.sizes[this.count++] = size;
  }

  endPage(): void {
    const { count, largest, place } = this;
    if (count === 0) return;
    const Sizes = largest < 2 ** 8 ? Uint8Array : largest < 2 ** 16 ? Uint16Array : Float64Array;
    const sizes = new Sizes(this.sizes.subarray(0, count));
    this.pages.push({ db: place.db, start: place.start, hashes: this.hashes.slice(0, count), sizes });
    this.count = this.largest = 0;
  }

  /** The pages that have been ended since the last call. */
  takePages(): IndexPage[] {
    return this.pages.splice(0);
  }
}

export class KeyIndex {
  private readonly pages: IndexPage[] = [];
  private readonly found = new Map<number, KeyPlace[]>();

  add(pages: IndexPage[]): void {
    for (const page of pages) this.pages.push(page);
  }

  /** Every record of this name, in any database, and rarely one of another name. */
  placesOf(name: Slice): KeyPlace[] {
    const hash = hashOf(name);
    const places = this.found.get(hash) ?? this.search(hash);
    this.found.set(hash, places);
    return places;
  }

  private search(hash: number): KeyPlace[] {
    const places: KeyPlace[] = [];
    for (const { db, start: first, hashes, sizes } of this.pages) {
      for (let index = hashes.indexOf(hash); index >= 0; index = hashes.indexOf(hash, index + 1)) {
        let start = first;
        for (let i = 0; i < index; i++) start += sizes[i];
        places.push({ db, start, end: start + sizes[index] });
      }
    }
    return places;
  }
}
