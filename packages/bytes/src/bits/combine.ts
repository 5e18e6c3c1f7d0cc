import { allocating } from '../heap/page';
import { copyBytes } from '../slice';
import type { ByteRange } from './bits';

/**
 * With X the first source and Y the union of the others: `diff` is X and not Y, `diff1` is Y and not X,
 * and `andor` is X and Y. `one` keeps the bits that exactly one source has.
 */
export const BIT_OPERATIONS = ['and', 'or', 'xor', 'not', 'diff', 'diff1', 'andor', 'one'] as const;
export type BitOperation = (typeof BIT_OPERATIONS)[number];

// Sources pass through in chunks: that aligns and pads them, and keeps the work in the processor's cache.
const CHUNK_WORDS = 2048;
const operand = new Int32Array(CHUNK_WORDS);
const operandBytes = new Uint8Array(operand.buffer);
const result = new Int32Array(CHUNK_WORDS);
const resultBytes = new Uint8Array(result.buffer);
const repeated = new Int32Array(CHUNK_WORDS);

/** Folds the first `words` of `operand` into `result`. */
type Step = (words: number) => void;

const copy: Step = (words) => {
  copyBytes(operandBytes, 0, words * 4, resultBytes, 0);
};
const invert: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] = ~operand[i];
};
const and: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] &= operand[i];
};
const andNot: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] &= ~operand[i];
};
const notAnd: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] = ~result[i] & operand[i];
};
const or: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] |= operand[i];
};
const xor: Step = (words) => {
  for (let i = 0; i < words; i++) result[i] ^= operand[i];
};
const onlyOnce: Step = (words) => {
  for (let i = 0; i < words; i++) {
    repeated[i] |= result[i] & operand[i];
    result[i] = (result[i] | operand[i]) & ~repeated[i];
  }
};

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

function load({ bytes, start, end }: ByteRange, offset: number, length: number): void {
  const from = Math.min(start + offset, end);
  const copied = copyBytes(bytes, from, Math.min(from + length, end), operandBytes, 0);
  if (copied < length) operandBytes.fill(0, copied, length);
}

/** What an operation needs instead, if it cannot take this many sources. */
export function sourcesNeeded(operation: BitOperation, count: number): string | undefined {
  if (operation === 'not') return count === 1 ? undefined : 'a single source key';
  const { first, others } = STEPS[operation];
  return first !== others && count < 2 ? 'at least two source keys' : undefined;
}

/** The result is as long as the longest source; the others count as padded with zeros. */
export function combineBits(operation: BitOperation, sources: readonly ByteRange[]): Uint8Array {
  const total = sources.reduce((longest, { start, end }) => Math.max(longest, end - start), 0);
  const combined = allocating(() => new Uint8Array(total));
  const { first, others } = STEPS[operation];
  const opening = operation === 'not' ? invert : copy;
  for (let offset = 0; offset < total; offset += resultBytes.length) {
    const length = Math.min(resultBytes.length, total - offset);
    const words = (length + 3) >> 2;
    if (operation === 'one') repeated.fill(0, 0, words);
    for (let i = sources.length - 1; i >= 0; i--) {
      load(sources[i], offset, length);
      const step = i === 0 ? first : others;
      (i === sources.length - 1 ? opening : step)(words);
    }
    copyBytes(resultBytes, 0, length, combined, offset);
  }
  return combined;
}
