import type { Ref } from '@russet/bytes/internals';
import { headAt } from './buckets';
import { nextOf } from './entry';
import { Side, type TableHeader } from './header';

/** The cursor counts with its bits reversed, which is why no resize makes a walk miss an entry. */
export function scanChains(table: TableHeader, cursor: number, visit: (entry: Ref) => void): number {
  const mask = table.maskOf(Side.Main);
  if (!table.isRehashing) {
    visitChain(table, Side.Main, cursor & mask, visit);
    return nextCursor(cursor, mask);
  }
  const small = mask < table.maskOf(Side.Target) ? Side.Main : Side.Target;
  const large = small === Side.Main ? Side.Target : Side.Main;
  const smallMask = table.maskOf(small);
  const largeMask = table.maskOf(large);
  visitChain(table, small, cursor & smallMask, visit);
  do {
    visitChain(table, large, cursor & largeMask, visit);
    cursor = nextCursor(cursor, largeMask);
  } while (cursor & (smallMask ^ largeMask));
  return cursor;
}

export function visitChain(table: TableHeader, side: Side, index: number, visit: (entry: Ref) => void): void {
  for (let entry = headAt(table, side, index), next = 0; entry !== 0; entry = next) {
    next = nextOf(table.heap, entry);
    visit(entry);
  }
}

/** Adds one at the mask's top bit, carrying downwards. */
export function nextCursor(cursor: number, mask: number): number {
  const zeros = ~cursor & mask;
  if (zeros === 0) return 0;
  const bit = 1 << (31 - Math.clz32(zeros));
  return (cursor & (bit - 1)) | bit;
}
