import { allocating } from '../heap/page';
import { copyBytes, NO_BYTES, Slice } from '../slice';
import type { ByteRange } from './bits';
import {
  and,
  andNot,
  CHUNK_BYTES,
  forgetRepeats,
  invert,
  loadChunk,
  notAnd,
  onlyOnce,
  operandBytes,
  or,
  resultBytes,
  xor,
} from './chunks';

/**
 * With X the first source and Y the union of the others: `diff` is X and not Y, `diff1` is Y and not X,
 * and `andor` is X and Y. `one` keeps the bits that exactly one source has.
 */
export const BIT_OPERATIONS = ['and', 'or', 'xor', 'not', 'diff', 'diff1', 'andor', 'one'] as const;
export type BitOperation = (typeof BIT_OPERATIONS)[number];

type Step = (words: number) => void;

/** Sources are folded from the last to the first, since only the first can have a role of its own. */
const STEPS: Record<BitOperation, { others: Step; first: Step }> = {
  and: { others: and, first: and },
  or: { others: or, first: or },
  xor: { others: xor, first: xor },
  not: { others: invert, first: invert },
  diff: { others: or, first: notAnd },
  diff1: { others: or, first: andNot },
  andor: { others: or, first: and },
  one: { others: onlyOnce, first: onlyOnce },
};

/** What an operation needs instead, if it cannot take this many sources. */
export function sourcesNeeded(operation: BitOperation, count: number): string | undefined {
  if (operation === 'not') return count === 1 ? undefined : 'a single source key';
  const { first, others } = STEPS[operation];
  return first !== others && count < 2 ? 'at least two source keys' : undefined;
}

/** The result is as long as the longest source; the others count as padded with zeros. It goes to `spare` if it fits. */
export function combineBits(operation: BitOperation, sources: readonly ByteRange[], spare = NO_BYTES): Slice {
  let total = 0;
  for (const { start, end } of sources) total = Math.max(total, end - start);
  const combined = total > 0 && total <= spare.length ? spare : allocating(() => new Uint8Array(total));
  const { first, others } = STEPS[operation];
  const last = sources.length - 1;
  for (let offset = 0; offset < total; offset += CHUNK_BYTES) {
    const length = Math.min(CHUNK_BYTES, total - offset);
    for (let i = last; i >= 0; i--) {
      const { bytes, start, end } = sources[i];
      const words = loadChunk(
        i === last ? resultBytes : operandBytes,
        bytes,
        Math.min(start + offset, end),
        end,
        length,
      );
      if (i < last || operation === 'not') (i === 0 ? first : others)(words);
      else if (operation === 'one') forgetRepeats(words);
    }
    copyBytes(resultBytes, 0, length, combined, offset);
  }
  return new Slice(combined, 0, total);
}
