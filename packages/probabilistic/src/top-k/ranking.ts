import { type Heap, offsetOf, Slice } from '@russet/bytes/internals';
import { type BlockVisitor, Region } from '../memory/region';

//     | fingerprint: 4 | count: 4 | the name's block, or 0 while unused: 4 | the name's length: 4 |
export const ENTRY_BYTES = 16;
const COUNT = 4;
const NAME = 8;
const NAME_LENGTH = 12;

/** The k items with the highest counts, as a binary heap with the least first. Unused entries count 0. */
export class Ranking extends Region {
  constructor(
    heap: Heap,
    readonly size: number,
  ) {
    super(heap, size * ENTRY_BYTES);
  }

  fingerprintAt(index: number): number {
    return this.uint32(index * ENTRY_BYTES);
  }

  countAt(index: number): number {
    return this.uint32(index * ENTRY_BYTES + COUNT);
  }

  /** A window on the heap. */
  nameAt(index: number): Slice | undefined {
    const ref = this.nameBlockAt(index);
    if (ref === 0) return undefined;
    const start = offsetOf(ref);
    return new Slice(this.heap.bytes(ref), start, start + this.uint32(index * ENTRY_BYTES + NAME_LENGTH));
  }

  /** -1 if it is not there. The search starts among the leaves, where the busiest items are. */
  indexOf(item: Slice, fingerprint: number): number {
    const { view, start } = this;
    const wanted = fingerprint | 0;
    for (let i = this.size - 1; i >= 0; i--)
      if (view.getInt32(start + i * ENTRY_BYTES, true) === wanted && this.nameAt(i)?.equals(item)) return i;
    return -1;
  }

  /** Fills an entry, in place of any item that it had, and moves nothing. */
  put(index: number, name: Slice, fingerprint: number, count: number): void {
    const { heap } = this;
    const at = index * ENTRY_BYTES;
    const ref = heap.allocate(Math.max(1, name.length));
    name.copyTo(heap.bytes(ref), offsetOf(ref));
    if (this.nameBlockAt(index) !== 0) heap.free(this.nameBlockAt(index));
    this.setUint32(at, fingerprint);
    this.setUint32(at + COUNT, count);
    this.setUint32(at + NAME, ref);
    this.setUint32(at + NAME_LENGTH, name.length);
  }

  /**
   * Sets a count, and lets the entry sink. As in Redis, the first step also passes an equal count, which decides who is
   * expelled among equals; and an entry whose count has decayed does not rise.
   */
  recount(index: number, count: number): void {
    this.setUint32(index * ENTRY_BYTES + COUNT, count);
    for (let parent = index, child = 2 * index + 1; child < this.size; child = 2 * parent + 1) {
      if (child + 1 < this.size && this.countAt(child + 1) < this.countAt(child)) child++;
      const below = this.countAt(child);
      if (below > count || (below === count && parent !== index)) return;
      this.swap(parent, child);
      parent = child;
    }
  }

  override visitBlocks(visit: BlockVisitor): void {
    super.visitBlocks((ref) => {
      for (let i = 0; i < this.size; i++) {
        const name = this.nameBlockAt(i);
        if (name !== 0) this.setUint32(i * ENTRY_BYTES + NAME, visit(name));
      }
      return visit(ref);
    });
  }

  private nameBlockAt(index: number): number {
    return this.uint32(index * ENTRY_BYTES + NAME) | 0;
  }

  private swap(first: number, second: number): void {
    const { view, start } = this;
    for (let field = start; field < start + ENTRY_BYTES; field += 4) {
      const word = view.getInt32(field + first * ENTRY_BYTES, true);
      view.setInt32(field + first * ENTRY_BYTES, view.getInt32(field + second * ENTRY_BYTES, true), true);
      view.setInt32(field + second * ENTRY_BYTES, word, true);
    }
  }
}
