import { Slice } from '@russet/bytes/internals';
import {
  APOSTROPHE,
  BACKSLASH,
  CLOSE_ARRAY,
  COLON,
  isDigit,
  MINUS,
  OPEN_ARRAY,
  POINT,
  QUOTE,
  UNDERSCORE,
  ZERO,
} from '../formats/characters';
import { MAX_PATH_BYTES } from '../limits';
import { isLegacyPath } from './parser';
import type { Path, Segment } from './syntax';

const MAX_INDEX_DIGITS = 9;

/**
 * Reads a path of only `.name`, `["name"]` and `[index]`, and leaves any other to the parser. Such paths often hold
 * an ID, so remembering them would not help. The result points into `text`.
 */
export function simplePath(text: Slice): Path | undefined {
  const { bytes, start, end } = text;
  if (end === start || end - start > MAX_PATH_BYTES) return undefined;
  const isLegacy = isLegacyPath(text);
  const segments: Segment[] = [];
  for (let at = isLegacy ? start : start + 1; at < end; ) {
    if (bytes[at] !== OPEN_ARRAY) {
      if (bytes[at] === POINT) at++;
      else if (at > start) return undefined;
      const first = at;
      while (at < end && isInName(bytes[at])) at++;
      if (at === first) return undefined;
      segments.push({ kind: 'names', names: [new Slice(bytes, first, at)] });
      continue;
    }
    const first = ++at;
    const quote = bytes[first];
    if (quote === QUOTE || quote === APOSTROPHE) {
      for (at++; at < end && bytes[at] !== quote; at++)
        if (bytes[at] === BACKSLASH || bytes[at] >= 0x80) return undefined;
      segments.push({ kind: 'names', names: [new Slice(bytes, first + 1, at++)] });
    } else {
      let index = 0;
      while (at < end && isDigit(bytes[at])) index = index * 10 + bytes[at++] - ZERO;
      if (at === first || at - first > (bytes[first] === ZERO ? 1 : MAX_INDEX_DIGITS)) return undefined;
      segments.push({ kind: 'indexes', indexes: [index] });
    }
    if (at >= end || bytes[at++] !== CLOSE_ARRAY) return undefined;
  }
  return { segments, constants: [], isLegacy };
}

function isInName(byte: number): boolean {
  const lower = byte | 32;
  return (
    (lower >= 97 && lower <= 122) || isDigit(byte) || byte === UNDERSCORE || byte === MINUS || byte === COLON
  );
}
