import { lowerCase, type Slice } from './slice';

const STAR = 42;
const DASH = 45;
const ANY = 63;
const OPEN = 91;
const ESCAPE = 92;
const CLOSE = 93;
const NOT = 94;

/** Redis gives up on a pattern with more runs of stars than this, not counting one at its end. */
const MAX_STARS = 1000;

/**
 * Redis's glob: `*`, `?`, `[a-c]`, `[^a]` and `\x`. Only the latest star is ever retried, so the
 * time is at most the product of the two lengths. As in Redis, no pattern but the empty one matches empty text.
 */
export function globMatches(pattern: Slice, text: Slice, ignoreCase = false): boolean {
  if (text.length === 0) return pattern.length === 0;
  const { bytes, end } = pattern;
  let at = pattern.start;
  let afterStar = -1;
  let starReach = 0;
  let stars = 0;
  for (let position = text.start; position < text.end; ) {
    const item = at < end ? bytes[at] : -1;
    if (item === STAR) {
      if (at !== afterStar) stars++;
      afterStar = ++at;
      if (at === end) return true;
      if (stars > MAX_STARS && bytes[at] !== STAR) return false;
      starReach = position;
      continue;
    }
    const byte = text.bytes[position];
    if (item < 0) at = -1;
    else if (ignoreCase || item === ANY || item === OPEN || item === ESCAPE)
      at = matchOne(pattern, at, byte, ignoreCase);
    else at = item === byte ? at + 1 : -1;
    if (at >= 0) {
      position++;
    } else {
      if (afterStar < 0) return false;
      at = afterStar;
      position = ++starReach;
    }
  }
  while (at < end && bytes[at] === STAR) at++;
  return at === end;
}

function fold(byte: number, ignoreCase: boolean): number {
  return ignoreCase ? lowerCase(byte) : byte;
}

/** The offset after the pattern item at `at` if it accepts `byte`, otherwise -1. */
function matchOne(pattern: Slice, at: number, byte: number, ignoreCase: boolean): number {
  const { bytes, end } = pattern;
  if (bytes[at] === ANY) return at + 1;
  if (bytes[at] === OPEN) return matchClass(pattern, at + 1, byte, ignoreCase);
  if (bytes[at] === ESCAPE && at + 1 < end) at++;
  return fold(bytes[at], ignoreCase) === fold(byte, ignoreCase) ? at + 1 : -1;
}

/** C compares range bounds as signed chars. */
function signed(byte: number): number {
  return (byte << 24) >> 24;
}

function matchClass({ bytes, end }: Slice, at: number, byte: number, ignoreCase: boolean): number {
  const negated = at < end && bytes[at] === NOT;
  if (negated) at++;
  const folded = signed(fold(byte, ignoreCase));
  let found = false;
  for (; at < end && bytes[at] !== CLOSE; at++) {
    if (bytes[at] === ESCAPE && at + 1 < end) {
      found = bytes[++at] === byte || found;
    } else if (at + 2 < end && bytes[at + 1] === DASH) {
      const from = signed(fold(bytes[at], ignoreCase));
      const to = signed(fold(bytes[at + 2], ignoreCase));
      found ||= folded >= Math.min(from, to) && folded <= Math.max(from, to);
      at += 2;
    } else {
      found ||= signed(fold(bytes[at], ignoreCase)) === folded;
    }
  }
  return found === negated ? -1 : Math.min(at + 1, end);
}
