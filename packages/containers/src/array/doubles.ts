import { MAX_DOUBLE_TEXT_LENGTH, parseDouble, Slice, writeDouble } from '@russet/bytes/internals';

const POINT = 46;
const ZERO = 48;

const printed = new Slice(new Uint8Array(MAX_DOUBLE_TEXT_LENGTH + 2));
const bits = new DataView(new ArrayBuffer(8));

/**
 * The double that Redis holds in place of an element's text, if any: one that prints as that text, with a point and no
 * exponent, and leaves its two lowest bits free for a tag. It shows in files, and in the last digits of a sum.
 */
export function doubleOfElement(text: Slice): number | undefined {
  const { bytes, start, end } = text;
  let hasPoint = false;
  if (text.length > MAX_DOUBLE_TEXT_LENGTH) return undefined;
  for (let at = start; at < end; at++) {
    if (bytes[at] > ZERO + 9) return undefined;
    hasPoint ||= bytes[at] === POINT;
  }
  const value = hasPoint ? parseDouble(text) : undefined;
  if (value === undefined) return undefined;
  bits.setFloat64(0, value);
  return (bits.getUint8(7) & 3) === 0 && elementOfDouble(value).equals(text) ? value : undefined;
}

/** The inverse. The text is valid until the next call of either. */
export function elementOfDouble(value: number): Slice {
  const { bytes } = printed;
  printed.end = writeDouble(bytes, 0, value);
  for (let at = 0; at < printed.end; at++) if (bytes[at] === POINT || bytes[at] > ZERO + 9) return printed;
  bytes[printed.end++] = POINT;
  bytes[printed.end++] = ZERO;
  return printed;
}
