import { codecKernels, OUTPUT, ROOM_BYTES } from '../codecs/kernels';
import { Random } from '../random';
import type { Slice } from '../slice';

export enum ListpackShape {
  /** Any elements. */
  List,
  /** Elements that all differ. */
  Set,
  /** Pairs whose first elements all differ. */
  Hash,
  /** Such pairs, whose second elements are numbers, in order of those and then of the first. */
  SortedSet,
}

const SEED = /* @__PURE__ */ new Random().int32();

/**
 * The number of elements in untrusted bytes, if one quick pass shows them to be a canonical listpack of that shape.
 * Otherwise -1, which names no fault: they may only be long or unusual, or WebAssembly may be refused.
 */
export function vouchForListpack(listpack: Slice, shape: ListpackShape): number {
  const kernels = listpack.length <= ROOM_BYTES ? codecKernels() : null;
  if (kernels === null) return -1;
  if (listpack.bytes !== kernels.bytes) listpack.copyTo(kernels.bytes, OUTPUT);
  return kernels.vouch(listpack.length, shape, SEED);
}
