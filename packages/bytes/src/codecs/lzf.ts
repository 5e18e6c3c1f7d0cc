/*
 * LZF data is a run of these:
 *
 *     | 000nnnnn | n + 1 literal bytes |
 *     | lllddddd | dddddddd |                copy l + 2 bytes from d + 1 bytes back (l is 1 to 6)
 *     | 111ddddd | llllllll | dddddddd |     copy l + 9 bytes from d + 1 bytes back
 */
import { CorruptDataError } from '../invariant';
import { copyBytes, dataViewOf, type Slice } from '../slice';
import { int32At, setInt32At } from '../words';

const MAX_LITERALS = 32;
const MAX_DISTANCE = 8192;
const MAX_COPY = 264;
const LONG_COPY = 7;

/** No data grows more than this many times, so a greater claim is refused before memory is set aside. */
export const LZF_MAX_EXPANSION = MAX_COPY / 3;

/** Where each three-byte hash was last seen, counted from the origin of the call that saw it. */
const lastSeen = /* @__PURE__ */ new Int32Array(65536);
let nextOrigin = 0;

/** Gives each input its own range of positions, which empties the table without writing to it. */
function claimPositions(length: number): number {
  if (nextOrigin + length > 0x3fffffff) {
    lastSeen.fill(0);
    nextOrigin = 0;
  }
  nextOrigin += length;
  return nextOrigin - length;
}

/** Three bytes as a big-endian number. A fourth must follow them. */
function threeAt(words: DataView, at: number): number {
  return words.getInt32(at) >>> 8;
}

function slotOf(three: number): number {
  return ((three >> 8) - Math.imul(three, 5)) & 0xffff;
}

/** Redis stops two bytes short of the end, except that it always tries for 3 bytes, or for 19 given 17. */
function matchLength(words: DataView, earlier: number, at: number, end: number): number {
  const room = Math.min(end - at - 2, MAX_COPY);
  const cap = room > 16 ? Math.max(room, 19) : room;
  let length = 3;
  for (; length + 4 <= cap; length += 4) {
    const difference = int32At(words, earlier + length) ^ int32At(words, at + length);
    if (difference !== 0) return length + ((31 - Math.clz32(difference & (0 - difference))) >> 3);
  }
  while (length < cap && words.getUint8(earlier + length) === words.getUint8(at + length)) length++;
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
  const words = dataViewOf(bytes);
  const shift = (claimPositions(end - start) - start) | 0;
  const limit = at + budget;
  let out = at;
  let literals = start;
  let next = start;
  let three = end - start > 2 ? (bytes[start] << 8) | bytes[start + 1] : 0;
  while (next < end - 2) {
    three = ((three << 8) | bytes[next + 2]) & 0xffffff;
    const slot = slotOf(three);
    const distance = (next + shift - lastSeen[slot]) | 0;
    const earlier = next - distance;
    lastSeen[slot] = (next + shift) | 0;
    if (distance <= MAX_DISTANCE && earlier > start && threeAt(words, earlier) === three) {
      out = writeLiterals(bytes, literals, next, target, out);
      if (out + 4 >= limit) return 0;
      const length = matchLength(words, earlier, next, end);
      out = writeCopy(target, out, distance, length);
      literals = next += length;
      if (next >= end - 2) break;
      lastSeen[slotOf(threeAt(words, next - 2))] = (next - 2 + shift) | 0;
      three = threeAt(words, next - 1);
      lastSeen[slotOf(three)] = (next - 1 + shift) | 0;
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

/** Copies in steps of eight bytes, and so up to seven too many. The source may be four bytes behind the target. */
function copyGenerously(source: DataView, from: number, count: number, target: DataView, at: number): void {
  let done = 0;
  do {
    setInt32At(target, at + done, int32At(source, from + done));
    setInt32At(target, at + done + 4, int32At(source, from + done + 4));
    done += 8;
  } while (done < count);
}

/** Byte by byte, because the copy may overlap its own output. */
function repeat(bytes: Uint8Array, from: number, count: number, at: number): void {
  if (at - from === 1 && count > MAX_LITERALS) bytes.fill(bytes[from], at, at + count);
  else for (let i = 0; i < count; i++) bytes[at + i] = bytes[from + i];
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
 * It may write past what it has made, but not past `length`, or past the most that so much data could make.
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
  const sourceWords = dataViewOf(bytes);
  const targetWords = dataViewOf(target);
  const limit = at + length;
  let out = at + made;
  let next = source.start;
  for (const last = endsHere ? end : end - MAX_LITERALS; next < last; ) {
    const control = bytes[next++];
    if (control < MAX_LITERALS) {
      const count = control + 1;
      if (next + count + 8 <= end && out + count + 8 <= limit) {
        copyGenerously(sourceWords, next, count, targetWords, out);
      } else {
        if (next + count > end || out + count > limit)
          throw new CorruptDataError('LZF literals run past the end');
        for (let i = 0; i < count; i++) target[out + i] = bytes[next + i];
      }
      next += count;
      out += count;
      continue;
    }
    let count = (control >> 5) + 2;
    if (count === LONG_COPY + 2 && next < end) count += bytes[next++];
    if (next >= end || out + count > limit) throw new CorruptDataError('an LZF copy runs past the end');
    const from = out - (((control & 31) << 8) | bytes[next++]) - 1;
    if (from < at) throw new CorruptDataError('an LZF copy starts before the data');
    if (out - from >= 4 && next < end && out + count + 8 <= limit)
      copyGenerously(targetWords, from, count, targetWords, out);
    else repeat(target, from, count, out);
    out += count;
  }
  source.start = next;
  return out - at;
}
