/*
 * LZF data is a run of these:
 *
 *     | 000nnnnn | n + 1 literal bytes |
 *     | lllddddd | dddddddd |                copy l + 2 bytes from d + 1 bytes back (l is 1 to 6)
 *     | 111ddddd | llllllll | dddddddd |     copy l + 9 bytes from d + 1 bytes back
 */
import { CorruptDataError } from '../invariant';
import { copyBytes, type Slice } from '../slice';

const MAX_LITERALS = 32;
const MAX_DISTANCE = 8192;
const MAX_COPY = 264;
const LONG_COPY = 7;

/** No data grows more than this many times, so a greater claim is refused before memory is set aside. */
export const LZF_MAX_EXPANSION = MAX_COPY / 3;

/** Where each three-byte hash was last seen, counted from the origin of the call that saw it. */
let lastSeen = new Int32Array(0);
let nextOrigin = 0;

/** Gives each input its own range of positions, which empties the table without writing to it. */
function claimPositions(length: number): number {
  if (lastSeen.length === 0 || nextOrigin + length > 0x3fffffff) {
    lastSeen = new Int32Array(65536);
    nextOrigin = 0;
  }
  nextOrigin += length;
  return nextOrigin - length;
}

function slotAt(bytes: Uint8Array, at: number): number {
  const three = (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2];
  return ((three >> 8) - three * 5) & 0xffff;
}

/** Redis stops two bytes short of the end, except that it always tries for 3 bytes, or for 19 given 17. */
function matchLength(bytes: Uint8Array, earlier: number, at: number, end: number): number {
  const room = Math.min(end - at - 2, MAX_COPY);
  const cap = room > 16 ? Math.max(room, 19) : room;
  let length = 3;
  while (length < cap && bytes[earlier + length] === bytes[at + length]) length++;
  return length;
}

function writeLiterals(bytes: Uint8Array, from: number, to: number, target: Uint8Array, out: number): number {
  if (from === to) return out;
  target[out] = to - from - 1;
  return copyBytes(bytes, from, to, target, out + 1);
}

function writeCopy(target: Uint8Array, out: number, distance: number, length: number): number {
  const code = Math.min(length - 2, LONG_COPY);
  target[out++] = (code << 5) | ((distance - 1) >> 8);
  if (code === LONG_COPY) target[out++] = length - 2 - LONG_COPY;
  target[out++] = distance - 1;
  return out;
}

/**
 * Compresses into `budget` bytes of `target` from `at`, and returns how many it used, or 0 if it gave up.
 * The output, and the decision to give up, are those of Redis.
 */
export function lzfCompress(source: Slice, target: Uint8Array, at: number, budget: number): number {
  const { bytes, start, end } = source;
  const shift = claimPositions(end - start) - start;
  const table = lastSeen;
  const limit = at + budget;
  let out = at;
  let literals = start;
  let next = start;
  while (next < end - 2) {
    const slot = slotAt(bytes, next);
    const earlier = table[slot] - shift;
    table[slot] = next + shift;
    if (
      earlier > start &&
      next - earlier <= MAX_DISTANCE &&
      bytes[earlier + 2] === bytes[next + 2] &&
      bytes[earlier + 1] === bytes[next + 1] &&
      bytes[earlier] === bytes[next]
    ) {
      out = writeLiterals(bytes, literals, next, target, out);
      if (out + 4 >= limit) return 0;
      const length = matchLength(bytes, earlier, next, end);
      out = writeCopy(target, out, next - earlier, length);
      literals = next += length;
      if (next >= end - 2) break;
      table[slotAt(bytes, next - 2)] = next - 2 + shift;
      table[slotAt(bytes, next - 1)] = next - 1 + shift;
    } else {
      if (out + next - literals + 1 >= limit) return 0;
      if (++next - literals < MAX_LITERALS) continue;
      out = writeLiterals(bytes, literals, next, target, out);
      literals = next;
    }
  }
  if (out + next - literals + 4 > limit) return 0;
  for (; literals < end; literals += MAX_LITERALS) {
    out = writeLiterals(bytes, literals, Math.min(literals + MAX_LITERALS, end), target, out);
  }
  return out - at;
}

/** Expands into `target` from `at`. Throws `CorruptDataError` unless the data makes exactly `length` bytes. */
export function lzfDecompress(source: Slice, target: Uint8Array, at: number, length: number): void {
  const { start } = source;
  const made = lzfExpand(source, true, target, at, 0, length);
  source.start = start;
  if (made !== length) throw new CorruptDataError(`LZF data makes ${made} bytes, not the stated ${length}`);
}

/**
 * Carries on an expansion at `at` that has `made` of its `length` bytes, and returns how many it then has.
 * It moves `source.start` past what it used, which leaves up to 32 bytes unless the data `endsHere`.
 */
export function lzfExpand(
  source: Slice,
  endsHere: boolean,
  target: Uint8Array,
  at: number,
  made: number,
  length: number,
): number {
  const { bytes, end } = source;
  const limit = at + length;
  let out = at + made;
  let next = source.start;
  for (const last = endsHere ? end : end - MAX_LITERALS; next < last; ) {
    const control = bytes[next++];
    if (control < MAX_LITERALS) {
      const stop = next + control + 1;
      if (stop > end || out + control >= limit) throw new CorruptDataError('LZF literals run past the end');
      while (next < stop) target[out++] = bytes[next++];
      continue;
    }
    let count = (control >> 5) + 2;
    if (count === LONG_COPY + 2) count += bytes[next++];
    if (next >= end || out + count > limit) throw new CorruptDataError('an LZF copy runs past the end');
    let from = out - (((control & 31) << 8) | bytes[next++]) - 1;
    if (from < at) throw new CorruptDataError('an LZF copy starts before the data');
    // Byte by byte, because a copy may overlap its own output.
    for (const stop = out + count; out < stop; ) target[out++] = target[from++];
  }
  source.start = next;
  return out - at;
}
