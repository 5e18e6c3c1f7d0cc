import { int32At, Random, type Slice, uint16At } from '@russet/bytes/internals';
import { hashBytes } from '@russet/containers/internals';
import type { StoredCursor } from './stored-cursor';

const SEED = new Random().int32();
const smallTable = new Int32Array(4096);

function mixed(hash: number): number {
  const product = Math.imul(hash, 0x9e3779b1);
  return product ^ (product >>> 15);
}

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

  /** Takes a listpack element as it is encoded, and says whether it is surely new. If not, start again with `add`. */
  addPacked(words: DataView, at: number, size: number): boolean {
    // Of three bytes the last, a backlen, follows from the others.
    let hash = SEED ^ (size < 4 ? uint16At(words, at) : int32At(words, at + size - 4));
    for (let done = 0; done < size - 4; done += 4) hash = mixed(hash) ^ int32At(words, at + done);
    return this.addHash(mixed(mixed(hash)) || 1);
  }

  /** Takes a cursor that will give again the members that were added. */
  findRepeat(cursor: StoredCursor): Slice | undefined {
    const { suspects } = this;
    this.table = smallTable;
    if (suspects === undefined) return undefined;
    const seen = new Set<string>();
    while (cursor.next()) {
      if (!suspects.has(hashBytes(cursor.member, SEED) || 1)) continue;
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
