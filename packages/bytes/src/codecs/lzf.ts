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
import { type CodecKernels, codecKernels, INPUT, OUTPUT, ROOM_BYTES, WORTH_COPYING } from './kernels';

/** An enum, so that the compiler writes the numbers into the loops. */
enum Limit {
  Literals = 32,
  Distance = 8192,
  Copy = 264,
  /** The length code that is followed by another byte. */
  ShortCopy = 7,
}

/** No data grows more than this many times, so a greater claim is refused before memory is set aside. */
export const LZF_MAX_EXPANSION = Limit.Copy / 3;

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

function byteAt(words: DataView, at: number): number {
  return words.getUint8(at);
}

function setByteAt(words: DataView, at: number, byte: number): void {
  words.setUint8(at, byte);
}

/** Three bytes as a big-endian number. Another must come before them. */
function threeAt(words: DataView, at: number): number {
  const before = (at - 1) | 0;
  return words.getInt32(before) & 0xffffff;
}

/** Notes where three bytes are, and returns how far back their hash was last seen. */
function sight(three: number, position: number): number {
  const slot = ((three >> 8) - Math.imul(three, 5)) & 0xffff;
  const distance = (position - lastSeen[slot]) | 0;
  lastSeen[slot] = position;
  return distance;
}

/** Redis stops two bytes short of the end, except that it always tries for 3 bytes, or for 19 given 17. */
function matchLength(words: DataView, earlier: number, at: number, end: number): number {
  const room = Math.min((end - at - 2) | 0, Limit.Copy);
  const cap = room > 16 ? Math.max(room, 19) : room;
  let length = 3;
  for (; length <= cap - 4; length = (length + 4) | 0) {
    const difference = int32At(words, (earlier + length) | 0) ^ int32At(words, (at + length) | 0);
    if (difference !== 0) return (length + ((31 - Math.clz32(difference & (0 - difference))) >> 3)) | 0;
  }
  while (length < cap && byteAt(words, earlier + length) === byteAt(words, at + length)) length++;
  return length;
}

/** Copies in steps of eight bytes, and so up to seven too many. The source may be four bytes behind the target. */
function copyGenerously(source: DataView, from: number, count: number, target: DataView, at: number): void {
  let done = 0;
  do {
    setInt32At(target, (at + done) | 0, int32At(source, (from + done) | 0));
    setInt32At(target, (at + done + 4) | 0, int32At(source, (from + done + 4) | 0));
    done = (done + 8) | 0;
  } while (done < count);
}

/** Byte by byte, so the copy may overlap its own output. */
function copyExactly(source: DataView, from: number, count: number, target: DataView, at: number): void {
  for (let i = 0; i < count; i++) setByteAt(target, at + i, byteAt(source, from + i));
}

/** `spare` is how many more bytes may be read and written. Returns the offset after the literals. */
function writeLiterals(
  source: DataView,
  from: number,
  count: number,
  target: DataView,
  out: number,
  spare: number,
): number {
  setByteAt(target, out, count - 1);
  if (spare >= 8) copyGenerously(source, from, count, target, (out + 1) | 0);
  else copyExactly(source, from, count, target, out + 1);
  return (out + 1 + count) | 0;
}

function writeCopy(target: DataView, out: number, distance: number, length: number): number {
  const code = Math.min(length - 2, Limit.ShortCopy);
  const last = (out + (code === Limit.ShortCopy ? 2 : 1)) | 0;
  setByteAt(target, out, (code << 5) | ((distance - 1) >> 8));
  setByteAt(target, (out + 1) | 0, length - 2 - Limit.ShortCopy);
  setByteAt(target, last, distance - 1);
  return (last + 1) | 0;
}

/** The kernels, with `source` as their input, if they suit data that is `length` bytes when expanded. */
function kernelsWith(source: Slice, length: number): CodecKernels | null {
  if (length < WORTH_COPYING || length > ROOM_BYTES || source.length > ROOM_BYTES) return null;
  const kernels = codecKernels();
  if (kernels !== null) source.copyTo(kernels.bytes, INPUT);
  return kernels;
}

/** The loops here count in 32 signed bits. */
const MAX_OFFSET = 0x7fff0000;

/**
 * Compresses into `budget` bytes of `target` from `at`, and returns how many it used, or 0 if it gave up.
 * The output, and the decision to give up, are those of Redis. It does not try more than 2 GB.
 */
export function lzfCompress(source: Slice, target: Uint8Array, at: number, budget: number): number {
  const { bytes, start, end } = source;
  if (end - start > MAX_OFFSET) return 0;
  const kernels = kernelsWith(source, end - start);
  if (kernels !== null) {
    const used = kernels.compress(end - start, Math.min(budget, 2 * ROOM_BYTES));
    copyBytes(kernels.bytes, OUTPUT, OUTPUT + used, target, at);
    return used;
  }
  if (end <= MAX_OFFSET && at + budget <= MAX_OFFSET)
    return compress(dataViewOf(bytes), start | 0, end | 0, dataViewOf(target), at | 0, (at + budget) | 0);
  const room = Math.min(budget, MAX_OFFSET);
  return compress(dataViewOf(source.view()), 0, end - start, dataViewOf(target.subarray(at)), 0, room);
}

function compress(
  source: DataView,
  start: number,
  end: number,
  target: DataView,
  at: number,
  limit: number,
): number {
  const shift = (claimPositions(end - start) - start) | 0;
  const last = (end - 2) | 0;
  let out = at | 0;
  let literals = start | 0;
  // Nothing ever refers to the first byte.
  let next = start < last ? (start + 1) | 0 : start | 0;
  while (next < last) {
    const stop = Math.min(last, (literals + Limit.Literals) | 0);
    let distance = 0;
    for (; next < stop; next = (next + 1) | 0) {
      const three = threeAt(source, next);
      distance = sight(three, (next + shift) | 0);
      const earlier = (next - distance) | 0;
      if (earlier > start && distance <= Limit.Distance && threeAt(source, earlier) === three) break;
    }
    const count = (next - literals) | 0;
    if (next === stop && count < Limit.Literals) break;
    if (count > 0) {
      const spare = (limit - out - count - 1) | 0;
      if (spare < 0) return 0;
      out = writeLiterals(source, literals, count, target, out, Math.min(spare, (end - next) | 0));
    }
    if (next < stop) {
      if (((out + 4) | 0) >= limit) return 0;
      const length = matchLength(source, (next - distance) | 0, next, end);
      out = writeCopy(target, out, distance, length);
      next = (next + length) | 0;
      if (next < last) {
        sight(threeAt(source, (next - 2) | 0), (next - 2 + shift) | 0);
        sight(threeAt(source, (next - 1) | 0), (next - 1 + shift) | 0);
      }
    }
    literals = next;
  }
  if (out + next - literals + 4 > limit) return 0;
  for (; literals < end; literals += Limit.Literals)
    out = writeLiterals(source, literals, Math.min(Limit.Literals, end - literals), target, out, 0);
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
 * Points `data` at its `length` expanded bytes, which last only until a codec is next used. If it says that it
 * could not, `lzfDecompress` can, or names the fault.
 */
export function lzfPeek(data: Slice, length: number): boolean {
  const kernels = kernelsWith(data, length);
  if (kernels === null || kernels.expand(data.length, length) !== length) return false;
  data.point(kernels.bytes, OUTPUT, OUTPUT + length);
  return true;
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
  const kernels = endsHere && made === 0 ? kernelsWith(source, length) : null;
  // The loops below name the fault in what the kernel refuses.
  if (kernels !== null && kernels.expand(source.length, length) === length) {
    copyBytes(kernels.bytes, OUTPUT, OUTPUT + length, target, at);
    source.start = end;
    return length;
  }
  const words = dataViewOf(bytes);
  const targetWords = dataViewOf(target);
  const limit = at + length;
  const last = endsHere ? end : end - Limit.Literals;
  const isNear = end <= MAX_OFFSET && limit <= MAX_OFFSET;
  let out = at + made;
  while (source.start < last) {
    if (isNear) out = expandGenerously(source, words, last, targetWords, at, out, limit);
    if (source.start < last) out = expandOne(source, words, targetWords, at, out, limit);
  }
  return out - at;
}

/** Takes items until one is near an end, overlaps itself within a word, or is wrong. Returns the new `out`. */
function expandGenerously(
  source: Slice,
  words: DataView,
  last: number,
  target: DataView,
  at: number,
  from: number,
  limit: number,
): number {
  const sourceMargin = (source.end - 8) | 0;
  const targetMargin = (limit - 8) | 0;
  const stop = Math.min(last | 0, sourceMargin);
  const first = at | 0;
  let next = source.start | 0;
  let out = from | 0;
  while (next < stop) {
    const item = int32At(words, next);
    const control = item & 0xff;
    if (control < Limit.Literals) {
      const after = (next + control + 2) | 0;
      if (after > sourceMargin || ((out + control) | 0) >= targetMargin) break;
      copyGenerously(words, (next + 1) | 0, control + 1, target, out);
      out = (out + control + 1) | 0;
      next = after;
    } else {
      const isLong = control >> 5 === Limit.ShortCopy;
      const count = (control >> 5) + 2 + (isLong ? (item >> 8) & 0xff : 0);
      const distance = (((control & 31) << 8) | ((item >> (isLong ? 16 : 8)) & 0xff)) + 1;
      const earlier = (out - distance) | 0;
      if (distance < 4 || earlier < first || ((out + count) | 0) > targetMargin) break;
      copyGenerously(target, earlier, count, target, out);
      out = (out + count) | 0;
      next = (next + (isLong ? 3 : 2)) | 0;
    }
  }
  source.start = next;
  return out;
}

function expandOne(
  source: Slice,
  words: DataView,
  target: DataView,
  at: number,
  out: number,
  limit: number,
): number {
  const { end } = source;
  const control = byteAt(words, source.start++);
  if (control < Limit.Literals) {
    const count = control + 1;
    if (source.start + count > end || out + count > limit)
      throw new CorruptDataError('LZF literals run past the end');
    copyExactly(words, source.start, count, target, out);
    source.start += count;
    return out + count;
  }
  let count = (control >> 5) + 2;
  if (count === Limit.ShortCopy + 2 && source.start < end) count += byteAt(words, source.start++);
  if (source.start >= end || out + count > limit) throw new CorruptDataError('an LZF copy runs past the end');
  const distance = (((control & 31) << 8) | byteAt(words, source.start++)) + 1;
  if (out - distance < at) throw new CorruptDataError('an LZF copy starts before the data');
  // What repeats every byte or two also repeats every four, and what repeats every three, every six.
  const period = distance >= 4 ? distance : distance === 3 ? 6 : 4;
  const lead = Math.min(period - distance, count);
  copyExactly(target, out - distance, lead, target, out);
  let done = lead;
  for (; done + 4 <= count; done += 4) setInt32At(target, out + done, int32At(target, out + done - period));
  copyExactly(target, out + done - distance, count - done, target, out + done);
  return out + count;
}
