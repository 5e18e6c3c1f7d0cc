import type { Slice } from '@russet/bytes';
import type { Core } from './runtime/core';

/** A cluster divides its keys among this many hash slots. */
export const SLOT_COUNT = 16384;

const OPEN = 0x7b;
const CLOSE = 0x7d;
const GLOB_MARKS = /[*?[\\]/;

/** What a cluster's node knows of the rest. */
export class Shards {
  /** The primaries of the other shards, if they are up. */
  others: () => Core[] = () => [];
}

/** The slot of a key or shard channel. If it has a hash tag, as `{user:1}:cart` does, only the tag counts. */
export function slotOf(key: Slice): number {
  const { bytes, start, end } = key;
  const open = indexOf(key, OPEN, start);
  const close = indexOf(key, CLOSE, open + 1);
  const hasTag = close < end && close > open + 1;
  return (hasTag ? crc16(bytes, open + 1, close) : crc16(bytes, start, end)) % SLOT_COUNT;
}

/** The slot of every key that a pattern can stand for, or undefined if a wildcard comes before the end of its tag. */
export function slotOfPattern(pattern: Slice): number | undefined {
  const text = pattern.latin1();
  const [decisive] = /^[^{]*\{[^}]+\}/.exec(text) ?? [text];
  return GLOB_MARKS.test(decisive) ? undefined : slotOf(pattern);
}

/** At least the slice's end if the byte is absent. */
function indexOf({ bytes, end }: Slice, byte: number, from: number): number {
  let at = from;
  while (at < end && bytes[at] !== byte) at++;
  return at;
}

/** CRC-16/XMODEM. Its polynomial has so few terms that shifts do the work of a table. */
function crc16(bytes: Uint8Array, start: number, end: number): number {
  let crc = 0;
  for (let i = start; i < end; i++) {
    let top = (crc >> 8) ^ bytes[i];
    top ^= top >> 4;
    crc = ((crc << 8) ^ (top << 12) ^ (top << 5) ^ top) & 0xffff;
  }
  return crc;
}
