import {
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  NO_BYTES,
  type Slice,
  scratch,
  spareInts,
} from '@russet/bytes/internals';
import { Encoding } from '../cell';
import { hashBytes } from '../dict';
import type { ReadonlyMemberSet } from '../views';

export type Finder = Pick<ReadonlyMemberSet, 'has'> | ListpackIndex;

/** With fewer members or look-ups than this, searching a listpack costs less than indexing it. */
const WORTH_AN_INDEX = 16;
/** A slot has 16 bits of the hash above the position. */
const POSITION = 0xffff;

/** An open-addressed table of a listpack's elements, valid until that changes. */
class ListpackIndex {
  private readonly spare = spareInts();
  private slots: Int32Array = new Int32Array(0);
  private mask = 0;
  private seed = 0;
  private bytes = NO_BYTES;
  private start = 0;
  private readonly reader = new ListpackReader();

  build({ cell: { bytes, start, context }, size }: ReadonlyMemberSet): this {
    const { reader } = this;
    const mask = (1 << (34 - Math.clz32(size))) - 1;
    const slots = this.spare.take(mask + 1).fill(0, 0, mask + 1);
    for (let position = LISTPACK_HEADER_SIZE; position >= 0; position = reader.next) {
      const hash = hashBytes(reader.read(bytes, start, position), context.hashSeed);
      let at = hash & mask;
      while (slots[at] !== 0) at = (at + 1) & mask;
      slots[at] = (hash & ~POSITION) | position;
    }
    this.slots = slots;
    this.mask = mask;
    this.seed = context.hashSeed;
    this.bytes = bytes;
    this.start = start;
    return this;
  }

  has(member: Slice): boolean {
    const { slots, mask } = this;
    const hash = hashBytes(member, this.seed);
    for (let at = hash & mask; slots[at] !== 0; at = (at + 1) & mask) {
      if (((slots[at] ^ hash) & ~POSITION) !== 0) continue;
      if (this.reader.read(this.bytes, this.start, slots[at] & POSITION).equals(member)) return true;
    }
    return false;
  }
}

const indexes = [0, 1, 2, 3].map(() => scratch(() => new ListpackIndex()));

/**
 * What to ask about `lookUps` members in place of each set. Searching a listpack for each would take quadratic time.
 * They are valid until the next call, so nobody's code may run meanwhile.
 */
export function findersFor(sets: ReadonlyMemberSet[], lookUps: number): Finder[] {
  if (lookUps < WORTH_AN_INDEX) return sets;
  let used = 0;
  return sets.map((set) => {
    const { encoding, start, end } = set.cell;
    const fits = encoding === Encoding.SetListpack && end - start <= POSITION && used < indexes.length;
    return fits && set.size >= WORTH_AN_INDEX ? indexes[used++].build(set) : set;
  });
}
