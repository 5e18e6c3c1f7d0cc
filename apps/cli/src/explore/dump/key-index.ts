import type { Slice } from '@russet/bytes';
import { hashBytes } from '@russet/containers/internals';
import type { KeyRecord } from '@russet/rdb';
import type { Range } from './origin';

export interface KeyPlace extends Range {
  db: number;
}

/** Keys of one database that follow each other in the file, and a Bloom filter of their names. */
export interface IndexPage extends KeyPlace {
  keys: number;
  filter: Uint8Array;
}

/** Finding a key reads its page. A larger record has a page to itself. */
const PAGE_BYTES = 2 * 2 ** 20;
const PAGE_KEYS = 65_536;
const PROBES = 14;

/** A tenth of the page, within what errs once in 15,000 times and once in two million. */
function filterBytes(keys: number, pageBytes: number): number {
  return 64 + Math.ceil(Math.max(2.5 * keys, Math.min(4 * keys, pageBytes / 10)));
}

function bitOf(filter: Uint8Array, first: number, step: number, probe: number): number {
  return ((((first + Math.imul(probe, step)) >>> 0) / 2 ** 29) * filter.length) | 0;
}

/** Makes an index of a few bytes a key. It holds no names. */
export class IndexWriter {
  private readonly firsts = new Int32Array(PAGE_KEYS);
  private readonly steps = new Int32Array(PAGE_KEYS);
  private readonly place: KeyPlace = { db: 0, start: 0, end: 0 };
  private keys = 0;
  private readonly pages: IndexPage[] = [];

  add({ db, key, offset, size }: KeyRecord): void {
    const { place } = this;
    if (offset !== place.end || this.keys === PAGE_KEYS || offset + size - place.start > PAGE_BYTES) {
      this.endPage();
      place.db = db;
      place.start = offset;
    }
    place.end = offset + size;
    this.firsts[this.keys] = hashBytes(key, 0);
    this.steps[this.keys++] = hashBytes(key, 1);
  }

  endPage(): void {
    const { keys, place, firsts, steps } = this;
    if (keys === 0) return;
    const filter = new Uint8Array(filterBytes(keys, place.end - place.start));
    for (let key = 0; key < keys; key++) {
      for (let probe = 0; probe < PROBES; probe++) {
        const bit = bitOf(filter, firsts[key], steps[key], probe);
        filter[bit >>> 3] |= 1 << (bit & 7);
      }
    }
    this.pages.push({ ...place, keys, filter });
    this.keys = 0;
  }

  /** The pages that have been ended since the last call. */
  takePages(): IndexPage[] {
    return this.pages.splice(0);
  }
}

/** Every page that has a key of this name, and rarely another. */
export function pagesFor(pages: IndexPage[], name: Slice): IndexPage[] {
  const [first, step] = [hashBytes(name, 0), hashBytes(name, 1)];
  return pages.filter(({ filter }) => {
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitOf(filter, first, step, probe);
      if ((filter[bit >>> 3] & (1 << (bit & 7))) === 0) return false;
    }
    return true;
  });
}
