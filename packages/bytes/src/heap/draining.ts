// Chooses what a compaction empties: no more than the rest has room for, so that it takes little memory itself.

import type { Page, Slab } from './page';

/** Only a page that is less full than this is worth emptying. */
const SPARSE = 0.7;
/** How full a page is expected to get. */
const DENSE = 0.85;

export function sparsePages(pages: Page[]): Page[] {
  return pages.filter((page) => !page.draining && page.usedBytes < page.touchedBytes * SPARSE);
}

/** The emptiest sparse pages, as many as the others and `extraBytes` of new ones can do without. */
export function surplusPages(pages: Page[], extraBytes: number): Page[] {
  const roomIn = (page: Page) => (page.draining ? 0 : page.bytes.length * DENSE);
  const fullness = (page: Page) => page.usedBytes / page.touchedBytes;
  let room = pages.reduce((sum, page) => sum + roomIn(page) - page.usedBytes, extraBytes);
  const surplus: Page[] = [];
  for (const page of sparsePages(pages).sort((a, b) => fullness(a) - fullness(b))) {
    if (roomIn(page) > room) continue;
    room -= roomIn(page);
    surplus.push(page);
  }
  return surplus;
}

/** Of a size class's slabs with room, as many as the others can do without, when `incoming` blocks join them. */
export function surplusSlabs(first: Slab | undefined, incoming: number): Slab[] {
  let capacity = 0;
  let used = 0;
  for (let slab = first; slab !== undefined; slab = slab.next) {
    capacity += slab.capacity;
    used += slab.used;
  }
  let room = capacity - used - incoming;
  const surplus: Slab[] = [];
  // The emptier ones go first. Sorting them all would stall a large heap.
  for (const wantsEmptier of [true, false]) {
    for (let slab = first; slab !== undefined; slab = slab.next) {
      const isEmptier = slab.used * capacity <= used * slab.capacity;
      if (isEmptier !== wantsEmptier || slab.capacity > room) continue;
      room -= slab.capacity;
      surplus.push(slab);
    }
  }
  return surplus;
}
