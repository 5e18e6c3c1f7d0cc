import { readInt32 } from '../byte-order';
import { productHigh } from '../halves';
import type { Slice } from '../slice';

export const INDEX_BITS = 14;
export const HLL_REGISTERS = 1 << INDEX_BITS;
export const MAX_RANK = 64 - INDEX_BITS + 1;

const SEED = 0xadc83b19 | 0;
const M_HIGH = 0xc6a4a793 | 0;
const M_LOW = 0x5bd1e995;

/** The running hash: its low half, then its high half. */
const state = new Int32Array(2);

/** state = (state XOR value) × m */
function absorb(high: number, low: number): void {
  const stateLow = state[0] ^ low;
  state[1] = productHigh(state[1] ^ high, stateLow, M_HIGH, M_LOW);
  state[0] = Math.imul(stateLow, M_LOW);
}

/** MurmurHash64A. Its `x ^= x >> 47` touches only the low half, as `low ^= high >>> 15`. */
function murmur({ bytes, start, end }: Slice): void {
  state[0] = Math.imul(end - start, M_LOW) ^ SEED;
  state[1] = productHigh(0, end - start, M_HIGH, M_LOW);
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = readInt32(bytes, at);
    const high = productHigh(readInt32(bytes, at + 4), word, M_HIGH, M_LOW);
    const low = Math.imul(word, M_LOW) ^ (high >>> 15);
    absorb(productHigh(high, low, M_HIGH, M_LOW), Math.imul(low, M_LOW));
  }
  if (at < end) {
    let high = 0;
    let low = 0;
    for (let i = end - 1; i >= at; i--) {
      high = (high << 8) | (low >>> 24);
      low = (low << 8) | bytes[i];
    }
    absorb(high, low);
  }
  absorb(0, state[1] >>> 15);
  state[0] ^= state[1] >>> 15;
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

/**
 * What an element offers the sketch: its hash's low 14 bits choose a register, and the rank is one more
 * than the trailing zeros of the rest.
 *
 *     | rank: 1 to 51 | register: 14 bits |
 */
export function observe(element: Slice): number {
  murmur(element);
  const rest = state[0] >>> INDEX_BITS;
  const zeros = rest !== 0 ? trailingZeros(rest) : 32 - INDEX_BITS + trailingZeros(state[1]);
  return ((zeros + 1) << INDEX_BITS) | (state[0] & (HLL_REGISTERS - 1));
}
