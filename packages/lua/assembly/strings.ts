import { burn } from './fuel';
import { HEAP } from './heap';
import { addressOf, isNull, LuaString, Mark, SHARED, Thread, Type } from './objects';
import { luaS_resize } from './vm';

/** From this length, a call into the runtime beats a loop. */
const LONG_COPY: usize = 256;

/** Returns the address after the copy. The ranges do not overlap. */
export function copyBytes(target: usize, source: usize, length: usize): usize {
  if (length >= LONG_COPY) {
    memory.copy(target, source, length);
  } else if (length >= 8) {
    // The last word overlaps the one before it, in place of a loop over the odd bytes.
    for (let at: usize = 0; at < length - 8; at += 8) store<u64>(target + at, load<u64>(source + at));
    store<u64>(target + length - 8, load<u64>(source + length - 8));
  } else if (length >= 4) {
    store<u32>(target, load<u32>(source));
    store<u32>(target + length - 4, load<u32>(source + length - 4));
  } else {
    for (let at: usize = 0; at < length; at++) store<u8>(target + at, load<u8>(source + at));
  }
  return target + length;
}

function areEqual(a: usize, b: usize, length: usize): bool {
  let at: usize = 0;
  for (; at + 8 <= length; at += 8) if (load<u64>(a + at) !== load<u64>(b + at)) return false;
  for (; at < length; at++) if (load<u8>(a + at) !== load<u8>(b + at)) return false;
  return true;
}

function mix(hash: u32, byte: u32): u32 {
  return hash ^ ((hash << 5) + (hash >> 2) + byte);
}

/** Of every byte, last first, as in Redis: long keys do not collide, and `pairs` has its order. */
function hashOf(bytes: usize, length: usize): u32 {
  let hash = <u32>length;
  let left = length;
  for (; left >= 4; left -= 4) {
    const word = load<u32>(bytes + left - 4);
    hash = mix(mix(mix(mix(hash, word >> 24), (word >> 16) & 255), (word >> 8) & 255), word & 255);
  }
  for (; left > 0; left--) hash = mix(hash, load<u8>(bytes + left - 1));
  return hash;
}

/** The one string that has these bytes. */
export function intern(thread: Thread, bytes: usize, length: usize): LuaString {
  burn(1 + length / 4);
  const hash = hashOf(bytes, length);
  const bucket = SHARED.stringBuckets + (hash & (SHARED.bucketCount - 1)) * 4;
  const first = load<LuaString>(bucket);
  for (let known = first; !isNull(known); known = changetype<LuaString>(known.next)) {
    if (known.hash !== hash || known.length !== length) {
      burn(1);
    } else if (areEqual(known.bytes, bytes, length)) {
      SHARED.revive(known);
      return known;
    } else {
      burn(1 + length / 8);
    }
  }
  const string = changetype<LuaString>(HEAP.allocate(thread, offsetof<LuaString>() + length + 1));
  string.next = first;
  // The type and the marks, with no keyword and no tag.
  store<u32>(addressOf(string), Type.String | ((<u32>(SHARED.currentWhite & Mark.Whites)) << 8), 4);
  string.hash = hash;
  string.length = length;
  store<u8>(copyBytes(string.bytes, bytes, length), 0);
  store<LuaString>(bucket, string);
  if (++SHARED.stringCount > SHARED.bucketCount) luaS_resize(thread, SHARED.bucketCount * 2);
  return string;
}

/** A string that is never collected. Making it does not run the collector. */
export function internForever(thread: Thread, bytes: usize, length: usize): LuaString {
  const string = intern(thread, bytes, length);
  string.marks |= <u8>Mark.Fixed;
  return string;
}
