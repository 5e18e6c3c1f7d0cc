import { HLL_REGISTERS } from './hash';

/** Registers are marked as used in blocks of this many. */
const BLOCK_BITS = 5;
const BLOCKS = HLL_REGISTERS >> BLOCK_BITS;
const BLOCK_WORDS = (1 << BLOCK_BITS) / 4;

/** The union of several sketches, a byte to a register. Its cost follows the registers in use. Meant to be reused. */
export class Registers {
  /** Four registers to a word, the first in its lowest byte. */
  private readonly fours = new Int32Array(HLL_REGISTERS / 4);
  private readonly isUsed = new Uint8Array(BLOCKS);

  clear(): void {
    this.fours.fill(0);
    this.isUsed.fill(0);
  }

  get(index: number): number {
    return (this.fours[index >> 2] >> (index << 3)) & 0xff;
  }

  raise(index: number, rank: number): void {
    const old = this.get(index);
    if (rank > old) this.fours[index >> 2] += (rank - old) << (index << 3);
    this.isUsed[index >> BLOCK_BITS] = 1;
  }

  /** All the words, for a caller that may read or raise any. */
  words(): Int32Array {
    this.isUsed.fill(1);
    return this.fours;
  }

  /** The first register from `index` on that is not 0, or else `HLL_REGISTERS`. */
  nextUsed(index: number): number {
    const { fours, isUsed } = this;
    while (index < HLL_REGISTERS) {
      if (isUsed[index >> BLOCK_BITS] === 0) index = ((index >> BLOCK_BITS) + 1) << BLOCK_BITS;
      else if (fours[index >> 2] === 0) index = (index | 3) + 1;
      else if (this.get(index) === 0) index++;
      else return index;
    }
    return HLL_REGISTERS;
  }

  tally(histogram: Int32Array): void {
    const { fours, isUsed } = this;
    let unused = HLL_REGISTERS;
    for (let block = 0; block < BLOCKS; block++) {
      if (isUsed[block] === 0) continue;
      for (let i = block * BLOCK_WORDS; i < (block + 1) * BLOCK_WORDS; i++) {
        const four = fours[i];
        if (four === 0) continue;
        histogram[four & 63]++;
        histogram[(four >> 8) & 63]++;
        histogram[(four >> 16) & 63]++;
        histogram[four >> 24]++;
        unused -= 4;
      }
    }
    histogram[0] += unused;
  }
}
