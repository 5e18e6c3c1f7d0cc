// Every string is interned, which takes a hash of all its bytes. Redis's hash takes them one at a time, but is needed
// only where it shows: in the order of a table's keys. So a string has a quicker hash until it first becomes a key.
// Until then it is in no table, and a look-up rightly misses wherever it looks.

import { burn } from './fuel';
import { HEAP } from './heap';
import { addressOf, isNull, LuaString, Mark, Phase, SHARED, Thread, Type } from './objects';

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

function mix(hash: u64, word: u64): u64 {
  const product = (hash ^ word) * 0x9e3779b97f4a7c15;
  return product ^ (product >> 32);
}

function quickHash(bytes: usize, length: usize): u32 {
  let hash = <u64>length;
  let last: u64 = 0;
  if (length >= 8) {
    for (let at: usize = 0; at < length - 8; at += 8) hash = mix(hash, load<u64>(bytes + at));
    last = load<u64>(bytes + length - 8);
  } else if (length >= 4) {
    last = <u64>load<u32>(bytes) | ((<u64>load<u32>(bytes + length - 4)) << 32);
  } else {
    for (let at: usize = 0; at < length; at++) last = (last << 8) | load<u8>(bytes + at);
  }
  // A product's low bits depend only on the low bits of its factors.
  return <u32>mix(mix(hash, last), 0);
}

/** Gives the string Redis's hash: that of Lua 5.1, but of every byte. */
export function prepareKey(string: LuaString): void {
  if (string.marks & Mark.Keyed) return;
  let hash = <u32>string.length;
  for (let at = string.bytes + string.length; at > string.bytes; at--) {
    hash ^= (hash << 5) + (hash >> 2) + load<u8>(at - 1);
    burn(1);
  }
  string.hash = hash;
  string.marks |= <u8>Mark.Keyed;
}

/** The one string that has these bytes. */
export function intern(thread: Thread, bytes: usize, length: usize): LuaString {
  burn(1 + length / 16);
  const hash = quickHash(bytes, length);
  const bucket = SHARED.stringBuckets + (hash & (SHARED.bucketCount - 1)) * 4;
  const first = load<LuaString>(bucket);
  for (let known = first; !isNull(known); known = changetype<LuaString>(known.next)) {
    if (known.length !== length || (known.hash !== hash && !(known.marks & Mark.Keyed))) {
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
  if (++SHARED.stringCount > SHARED.bucketCount) resizeBuckets(thread, SHARED.bucketCount * 2);
  return string;
}

/** A string that is never collected. Making it does not run the collector. */
export function internForever(thread: Thread, bytes: usize, length: usize): LuaString {
  const string = intern(thread, bytes, length);
  string.marks |= <u8>Mark.Fixed;
  return string;
}

export function resizeBuckets(thread: Thread, count: u32): void {
  if (SHARED.phase === Phase.SweepingStrings) return;
  const buckets = HEAP.allocate(thread, count * 4);
  memory.fill(buckets, 0, count * 4);
  for (let i: u32 = 0; i < SHARED.bucketCount; i++) {
    for (let string = load<LuaString>(SHARED.stringBuckets + i * 4); !isNull(string); ) {
      const next = changetype<LuaString>(string.next);
      const isKeyed = (string.marks & Mark.Keyed) !== 0;
      burn(isKeyed ? 1 + string.length / 16 : 1);
      const hash = isKeyed ? quickHash(string.bytes, string.length) : string.hash;
      const bucket = buckets + (hash & (count - 1)) * 4;
      string.next = load<LuaString>(bucket);
      store<LuaString>(bucket, string);
      string = next;
    }
  }
  if (SHARED.bucketCount > 0) HEAP.release(SHARED.stringBuckets, SHARED.bucketCount * 4);
  SHARED.stringBuckets = buckets;
  SHARED.bucketCount = count;
}
