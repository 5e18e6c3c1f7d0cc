/*
 * A slot is eight bytes, and holds most numbers and short words by itself.
 *
 *     a hole:            | 0: 4               | unused: 4 |
 *     up to 7 bytes:     | length × 2 + 1: 1  | text: 7 |
 *     8 to 14 of -./0-9: | length × 2 + 1: 1  | two characters to a byte: 7 |
 *     any other text:    | length × 2: 4      | address of its block: 4 |
 */
import {
  type Heap,
  int32At,
  offsetOf,
  type Ref,
  Slice,
  setInt32At,
  wordAddressable,
} from '@russet/bytes/internals';
import type { Footprint } from '../stream/footprint';

export const SLOT_BYTES = 8;
const MAX_PLAIN = 7;
const MAX_PACKED = 14;
const MINUS = 45;
const NINE = 57;

export type SlotForm = 'inline' | 'packed' | 'block';

export function isHole(view: DataView, at: number): boolean {
  return int32At(view, at) === 0;
}

/** 0 unless the slot's text has a block. */
export function blockIn(view: DataView, at: number): Ref {
  const head = int32At(view, at);
  return head === 0 || head & 1 ? 0 : int32At(view, at + 4);
}

export function formIn(view: DataView, at: number): SlotForm {
  if (blockIn(view, at) !== 0) return 'block';
  return view.getUint8(at) >> 1 > MAX_PLAIN ? 'packed' : 'inline';
}

function isPackable({ bytes, start, end }: Slice): boolean {
  if (end - start > MAX_PACKED) return false;
  for (let at = start; at < end; at++) if (bytes[at] < MINUS || bytes[at] > NINE) return false;
  return true;
}

/** The block that a text needs, filled; or 0. It comes first, so that running out of memory changes nothing. */
export function blockFor(footprint: Footprint, text: Slice): Ref {
  if (text.length <= MAX_PLAIN || isPackable(text)) return 0;
  const block = footprint.allocate(text.length);
  text.copyTo(footprint.heap.bytes(block), offsetOf(block));
  return block;
}

export function fillSlot(bytes: Uint8Array, view: DataView, at: number, text: Slice, block: Ref): void {
  const { bytes: source, start, length } = text;
  setInt32At(view, at, block === 0 ? length * 2 + 1 : length * 2);
  setInt32At(view, at + 4, block);
  if (length <= MAX_PLAIN) text.copyTo(bytes, at + 1);
  else if (block === 0)
    for (let i = 0; i < length; i++) bytes[at + 1 + (i >> 1)] |= (source[start + i] - MINUS) << ((i & 1) * 4);
}

/** Each text is valid until the next is read, or the array changes. */
export class SlotReader {
  private readonly text = new Slice();
  private readonly digits = wordAddressable(MAX_PACKED);

  read(heap: Heap, bytes: Uint8Array, view: DataView, at: number): Slice {
    const { text, digits } = this;
    const head = int32At(view, at);
    if ((head & 1) === 0) {
      const block = int32At(view, at + 4);
      return text.point(heap.bytes(block), offsetOf(block), offsetOf(block) + (head >>> 1));
    }
    const length = (head & 0xff) >> 1;
    if (length <= MAX_PLAIN) return text.point(bytes, at + 1, at + 1 + length);
    for (let i = 0; i < length; i++) digits[i] = MINUS + ((bytes[at + 1 + (i >> 1)] >> ((i & 1) * 4)) & 15);
    return text.point(digits, 0, length);
  }
}
