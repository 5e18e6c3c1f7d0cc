import { type Comparison, parseDouble, Slice, type StringList, sortFirst } from '@russet/bytes/internals';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import type { SortOptions } from './options';
import type { Workspace } from './workspace';

const NOT_A_SCORE = failure("One or more scores can't be converted into double");

/** As many bytes as a double holds. */
const KEY_BYTES = 6;

/** A missing weight is 0. */
function keysByNumber(weights: StringList, keys: Float64Array): void {
  const text = new Slice();
  for (let i = 0; i < weights.length; i++) {
    const score = weights.read(i, text) === undefined ? 0 : parseDouble(text);
    if (score === undefined) throw NOT_A_SCORE;
    keys[i] = score;
  }
}

/** Numbers that order most of the texts as `byText` does: the first bytes after those that all have in common. */
function keysByText(weights: StringList, keys: Float64Array): void {
  const text = new Slice();
  const skipped = sharedLength(weights);
  for (let i = 0; i < weights.length; i++) {
    let key = weights.read(i, text) === undefined ? -1 : 0;
    const { bytes, start, end } = text;
    // Texts that agree up to a zero byte get equal keys, since what follows may not count.
    for (let n = 0, at = start + skipped; key >= 0 && n < KEY_BYTES; n++) {
      const byte = at < end ? bytes[at] : 0;
      if (byte !== 0) at++;
      key = key * 256 + byte;
    }
    keys[i] = key;
  }
}

/** How many leading bytes, none of them zero, all the strings have in common. */
function sharedLength(strings: StringList): number {
  const first = new Slice();
  const text = new Slice();
  let length = -1;
  for (let i = 0; i < strings.length && length !== 0; i++) {
    if (strings.read(i, text) === undefined) continue;
    if (length < 0) length = first.point(text.bytes, text.start, text.end).length;
    const limit = Math.min(length, text.length);
    for (length = 0; length < limit; length++) {
      const byte = text.bytes[text.start + length];
      if (byte === 0 || byte !== first.bytes[first.start + length]) break;
    }
  }
  return Math.max(0, length);
}

/** A missing weight comes first. Redis collates unless it stores, which in the C locale only stops at a zero byte. */
function byText(weights: StringList, collates: boolean): Comparison {
  const first = new Slice();
  const second = new Slice();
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

function weightsOf(client: Client, { elements, weights, name }: Workspace, { by }: SortOptions): StringList {
  if (by === undefined) return elements;
  const element = new Slice();
  weights.reserve(elements.length);
  for (let i = 0; i < elements.length; i++)
    weights.push(by.lookUp(client, elements.read(i, element) as Slice, name));
  return weights;
}

/** The indexes of the elements, after a stable sort as far as the limit. Equal numbers go by the elements' bytes. */
export function sortedOrder(client: Client, workspace: Workspace, options: SortOptions): Int32Array {
  const { elements } = workspace;
  const { length } = elements;
  const weights = weightsOf(client, workspace, options);
  const keys = workspace.keys.take(length);
  const order = workspace.order.take(length);
  (options.alpha ? keysByText : keysByNumber)(weights, keys);
  for (let i = 0; i < length; i++) {
    order[i] = i;
    if (options.descending) keys[i] = -keys[i];
  }
  const compare = options.alpha ? byText(weights, options.store === undefined) : byText(elements, false);
  sortFirst(
    order,
    length,
    options.offset + options.count,
    keys,
    options.descending ? (a, b) => compare(b, a) : compare,
  );
  return order;
}
