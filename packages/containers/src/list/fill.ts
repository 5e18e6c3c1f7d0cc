// A fill is the setting list-max-listpack-size: -1 to -5 allow a listpack 4 to 64 KB, and any other
// number allows it that many elements, within 8 KB.

export const MIN_FILL = -5;
export const MAX_FILL = 32767;

const COUNTED_BYTE_LIMIT = 8192;

export function byteLimitOf(fill: number): number {
  return fill >= 0 ? COUNTED_BYTE_LIMIT : 2048 << -Math.max(fill, MIN_FILL);
}

export function fitsFill(fill: number, size: number, count: number): boolean {
  return size <= byteLimitOf(fill) && (fill < 0 || count <= Math.max(fill, 1));
}

/** Whether a lone node is within `share` of the fill. As in Redis, a counted fill then ignores the size. */
export function fitsShareOfFill(fill: number, share: number, size: number, count: number): boolean {
  return fill < 0 ? size <= byteLimitOf(fill) * share : count <= Math.max(fill, 1) * share;
}
