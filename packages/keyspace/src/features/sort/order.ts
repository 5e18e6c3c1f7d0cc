import { parseDouble, Slice } from '@russet/bytes';
import { upToZeroByte } from '../../arguments';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { SortOptions } from './options';

const NOT_A_SCORE = failure("One or more scores can't be converted into double");

function compare<T extends string | number>(a: T, b: T): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

type Comparison = (a: number, b: number) => number;

/** A missing weight is 0, and equal weights go by the elements' bytes. */
function byNumber(weights: (string | undefined)[], elements: string[]): Comparison {
  const scores = Float64Array.from(weights, (weight) => {
    const score = weight === undefined ? 0 : parseDouble(Slice.fromLatin1(weight));
    if (score === undefined) throw NOT_A_SCORE;
    return score;
  });
  return (a, b) => compare(scores[a], scores[b]) || compare(elements[a], elements[b]);
}

/** A missing weight comes first. Redis collates unless it stores, which in the C locale only stops at a zero byte. */
function byText(weights: (string | undefined)[], collates: boolean): Comparison {
  const texts = weights.map((weight = '') => (collates ? upToZeroByte(weight) : weight));
  const isPresent = (index: number) => Number(weights[index] !== undefined);
  return (a, b) => compare(texts[a], texts[b]) || isPresent(a) - isPresent(b);
}

/** The sort is stable. Elements and weights have one character per byte. */
export function sorted(client: Client, elements: string[], options: SortOptions): string[] {
  const { by, alpha, descending, store } = options;
  const weights = by === undefined ? elements : elements.map((element) => by.lookUp(client, element));
  const order = alpha ? byText(weights, store === undefined) : byNumber(weights, elements);
  return elements
    .map((_, index) => index)
    .sort(descending ? (a, b) => order(b, a) : order)
    .map((index) => elements[index]);
}
