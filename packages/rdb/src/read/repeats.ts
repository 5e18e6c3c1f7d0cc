import { Random, type Slice } from '@russet/bytes/internals';
import { hashBytes } from '@russet/containers/internals';
import type { StoredCursor } from './stored-cursor';

const SEED = new Random().int32();
const smallTable = new Int32Array(4096);

/**
 * Finds members that come twice, while keeping only their hashes. The few whose hashes meet are
 * compared in full on a second walk.
 */
export class RepeatFinder {
  private table = smallTable;
  private mask = 0;
  private suspects: Set<number> | undefined = undefined;

  reset(count: number): void {
    const size = 2 << (32 - Math.clz32(count));
    this.table = size <= smallTable.length ? smallTable : new Int32Array(size);
    // For a few slots, a loop beats the call into the runtime.
    if (size <= 64) for (let slot = 0; slot < size; slot++) smallTable[slot] = 0;
    else if (size <= smallTable.length) smallTable.fill(0, 0, size);
    this.mask = size - 1;
    this.suspects = undefined;
  }

  add(member: Slice): void {
    const hash = hashBytes(member, SEED) || 1;
    if (!this.addHash(hash)) this.suspects = (this.suspects ?? new Set()).add(hash);
  }

  /** Says whether the members surely all differ. */
  finish(): boolean {
    this.table = smallTable;
    return this.suspects === undefined;
  }

  /** Takes a cursor that will give again the members that were added. */
  findRepeat(cursor: StoredCursor): Slice | undefined {
    if (this.finish()) return undefined;
    const seen = new Set<string>();
    while (cursor.next()) {
      if (!this.suspects?.has(hashBytes(cursor.member, SEED) || 1)) continue;
      if (seen.size === seen.add(cursor.member.latin1()).size) return cursor.member;
    }
    return undefined;
  }

  private addHash(hash: number): boolean {
    const { table, mask } = this;
    let slot = hash & mask;
    for (; table[slot] !== 0; slot = (slot + 1) & mask) if (table[slot] === hash) return false;
    table[slot] = hash;
    return true;
  }
}
