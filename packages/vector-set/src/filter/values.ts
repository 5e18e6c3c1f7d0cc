import { parseDoubleLoosely, Slice } from '@russet/bytes/internals';

/** Text has a character for each byte. Booleans are 1 and 0. */
export type Value = number | string | null | readonly Value[];

/** Redis reads no longer text as a number. */
export const MAX_NUMBER_LENGTH = 255;

export function numberOf(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string' || value.length > MAX_NUMBER_LENGTH) return 0;
  return (
    parseDoubleLoosely(Slice.fromLatin1(value)) ??
    (/^[\t-\r ]*[+-]?nan(\(\w*\))?(\0|$)/i.test(value) ? Number.NaN : 0)
  );
}

export function isTrue(value: Value): boolean {
  return value !== 0 && value !== '' && value !== null;
}

export function areEqual(a: Value, b: Value): boolean {
  if (a === null || b === null || (typeof a === 'string' && typeof b === 'string')) return a === b;
  return numberOf(a) === numberOf(b);
}

export function isIn(item: Value, whole: Value): boolean {
  if (Array.isArray(whole)) return whole.some((each) => areEqual(item, each));
  return typeof item === 'string' && typeof whole === 'string' && whole.includes(item);
}
