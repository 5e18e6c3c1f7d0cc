import { copyBytes } from '@russet/bytes/internals';
import { MAX_DIMENSIONS } from '../limits';
import type { Rows } from './rows';
import { QUERY_AT, Station } from './station';

/** A runtime has addresses for only so many WebAssembly memories, so rows of up to this size stay in the slab heap. */
export const MAX_MIRRORED_BYTES: number = 2 ** 20;
const SHORTEST_ROW = 16;

/** The station of all sets that have none. It keeps the rows that it has copied until another set is measured. */
class Mirror extends Station {
  /** The `serial` of the rows that it holds. */
  owner = 0;
  readonly isCopied: Uint8Array = new Uint8Array(MAX_MIRRORED_BYTES / SHORTEST_ROW);

  constructor() {
    super(QUERY_AT + 4 * MAX_DIMENSIONS + MAX_MIRRORED_BYTES);
  }
}

let mirror: Mirror | undefined;

/** A station with the first `count` of those rows, each in its place. Undefined if it would have no kernels. */
export function mirrorOf(rows: Rows, slots: Int32Array, count: number): Station | undefined {
  mirror ??= new Mirror();
  if (mirror.kernels === undefined) return undefined;
  const { isCopied } = mirror;
  const { stride, firstAt, serial } = rows;
  if (mirror.owner !== serial) isCopied.fill(0, 0, rows.count);
  mirror.owner = serial;
  for (let i = 0; i < count; i++) {
    const slot = slots[i];
    if (isCopied[slot] === 1) continue;
    const { bytes, at } = rows.at(slot);
    copyBytes(bytes, at, at + stride, mirror.bytes, firstAt + slot * stride);
    isCopied[slot] = 1;
  }
  return mirror;
}

/** For a row that is about to change. */
export function forgetRow({ serial }: Rows, slot: number): void {
  if (mirror?.owner === serial && slot < mirror.isCopied.length) mirror.isCopied[slot] = 0;
}
