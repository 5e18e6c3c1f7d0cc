/** In metres. */
export const EARTH_RADIUS = 6372797.560856;
export const DEGREE = Math.PI / 180;

/** Metres along a meridian. No two points at these latitudes are closer. */
export function distanceBetweenLatitudes(from: number, to: number): number {
  return EARTH_RADIUS * Math.abs(to * DEGREE - from * DEGREE);
}

/** Metres along a great circle, by the haversine formula. */
export function distanceBetween(
  fromLongitude: number,
  fromLatitude: number,
  toLongitude: number,
  toLatitude: number,
): number {
  const across = Math.sin((toLongitude * DEGREE - fromLongitude * DEGREE) / 2);
  if (across === 0) return distanceBetweenLatitudes(fromLatitude, toLatitude);
  const from = fromLatitude * DEGREE;
  const to = toLatitude * DEGREE;
  const up = Math.sin((to - from) / 2);
  const haversine = up * up + Math.cos(from) * Math.cos(to) * across * across;
  return 2 * EARTH_RADIUS * Math.asin(Math.min(1, Math.sqrt(haversine)));
}
