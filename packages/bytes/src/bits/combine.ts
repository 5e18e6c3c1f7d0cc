import { copyBytes } from '../slice';
import type { ByteRange } from './bits';
import { CHUNK_BYTES, type Kernels, kernelsFor, loadChunk, OPERAND, REPEATED, RESULT } from './kernels';

/**
 * With X the first source and Y the union of the others: `diff` is X and not Y, `diff1` is Y and not X,
 * and `andor` is X and Y. `one` keeps the bits that exactly one source has.
 */
export const BIT_OPERATIONS = ['and', 'or', 'xor', 'not', 'diff', 'diff1', 'andor', 'one'] as const;
export type BitOperation = (typeof BIT_OPERATIONS)[number];

/** Sources are folded from the last to the first, since only the first can have a role of its own. */
function fold(kernels: Kernels, operation: BitOperation, isFirst: boolean, length: number): void {
  if (operation === 'and') {
    kernels.and(length);
  } else if (operation === 'xor') {
    kernels.xor(length);
  } else if (operation === 'one') {
    kernels.onlyOnce(length);
  } else if (operation === 'or' || !isFirst) {
    kernels.or(length);
  } else if (operation === 'diff1') {
    kernels.or(length);
    kernels.xor(length);
  } else {
    if (operation === 'diff') kernels.invert(length);
    kernels.and(length);
  }
}

/** What an operation needs instead, if it cannot take this many sources. */
export function sourcesNeeded(operation: BitOperation, count: number): string | undefined {
  if (operation === 'not') return count === 1 ? undefined : 'a single source key';
  const setsFirstApart = operation === 'diff' || operation === 'diff1' || operation === 'andor';
  return setsFirstApart && count < 2 ? 'at least two source keys' : undefined;
}

/** A result is as long as the longest source; the others count as padded with zeros. */
export function combinedLength(sources: readonly ByteRange[]): number {
  let total = 0;
  for (const { start, end } of sources) total = Math.max(total, end - start);
  return total;
}

/** Fills `target`, which has the combined length and is none of the sources. */
export function combineBits(operation: BitOperation, sources: readonly ByteRange[], target: ByteRange): void {
  const total = target.end - target.start;
  const kernels = kernelsFor(total);
  const last = sources.length - 1;
  for (let offset = 0; offset < total; offset += CHUNK_BYTES) {
    const length = Math.min(CHUNK_BYTES, total - offset);
    for (let i = last; i >= 0; i--) {
      const { bytes, start, end } = sources[i];
      const padded = loadChunk(
        kernels,
        i === last ? RESULT : OPERAND,
        bytes,
        Math.min(start + offset, end),
        end,
        length,
      );
      if (i < last) fold(kernels, operation, i === 0, padded);
      else if (operation === 'not') kernels.invert(padded);
      else if (operation === 'one') kernels.bytes.fill(0, REPEATED, REPEATED + padded);
    }
    copyBytes(kernels.bytes, RESULT, RESULT + length, target.bytes, target.start + offset);
  }
}
