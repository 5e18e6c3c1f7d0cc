import { allocating, parseDouble, Slice } from '@russet/bytes/internals';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { type Comparison, mergeSort } from '../shared/merge-sort';
import type { SortOptions } from './options';
import { Strings } from './strings';

const NOT_A_SCORE = failure("One or more scores can't be converted into double");

/** A missing weight is 0, and equal weights go by the elements' bytes. */
function byNumber(weights: Strings, elements: Strings): Comparison {
  const scores = allocating(() => new Float64Array(weights.length));
  const text = new Slice();
  for (let i = 0; i < scores.length; i++) {
    const score = weights.read(i, text) === undefined ? 0 : parseDouble(text);
    if (score === undefined) throw NOT_A_SCORE;
    scores[i] = score;
  }
  const byElement = byText(elements, false);
  return (a, b) => (scores[a] < scores[b] ? -1 : scores[a] > scores[b] ? 1 : byElement(a, b));
}

/** A missing weight comes first. Redis collates unless it stores, which in the C locale only stops at a zero byte. */
function byText(weights: Strings, collates: boolean): Comparison {
  const [first, second] = [new Slice(), new Slice()];
  return (a, b) => {
    const hasFirst = weights.read(a, first) !== undefined;
    const hasSecond = weights.read(b, second) !== undefined;
    if (!hasFirst || !hasSecond) return Number(hasFirst) - Number(hasSecond);
    return collates ? collate(first, second) : first.compare(second);
  };
}

function collate(a: Slice, b: Slice): number {
  for (let i = a.start, j = b.start; ; i++, j++) {
    const byte = i < a.end ? a.bytes[i] : 0;
    const other = j < b.end ? b.bytes[j] : 0;
    if (byte !== other || byte === 0) return byte - other;
  }
}

function weightsOf(client: Client, elements: Strings, { by }: SortOptions): Strings {
  if (by === undefined) return elements;
  const weights = new Strings(elements.length);
  const element = new Slice();
  for (let i = 0; i < elements.length; i++)
    weights.push(by.lookUp(client, elements.read(i, element) as Slice));
  return weights;
}

/** The indexes of the elements as they are. */
export function ownOrder(elements: Strings): Int32Array {
  const order = allocating(() => new Int32Array(elements.length));
  for (let i = 0; i < order.length; i++) order[i] = i;
  return order;
}

/** The indexes of the elements, after a stable sort. */
export function sortedOrder(client: Client, elements: Strings, options: SortOptions): Int32Array {
  const weights = weightsOf(client, elements, options);
  const compare = options.alpha ? byText(weights, options.store === undefined) : byNumber(weights, elements);
  const order = ownOrder(elements);
  mergeSort(order, order.length, options.descending ? (a, b) => compare(b, a) : compare);
  return order;
}
