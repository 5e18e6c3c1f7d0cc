import type { GeoPoint } from './geohash';
import { ROUNDED_TRIGONOMETRY } from './rounded-trigonometry';

/** In metres. */
export const EARTH_RADIUS = 6372797.560856;
export const DEGREE = Math.PI / 180;

/** Metres along a meridian. No two points at these latitudes are closer. */
export function distanceBetweenLatitudes(from: number, to: number): number {
  return EARTH_RADIUS * Math.abs(to * DEGREE - from * DEGREE);
}

/** Metres along a great circle, by the haversine formula. `exactly` is slower, and gets the last digit as Redis does. */
export function distanceBetween(from: GeoPoint, to: GeoPoint, exactly = false): number {
  const math = exactly ? ROUNDED_TRIGONOMETRY : Math;
  const across = math.sin((to.longitude * DEGREE - from.longitude * DEGREE) / 2);
  if (across === 0) return distanceBetweenLatitudes(from.latitude, to.latitude);
  const up = math.sin((to.latitude * DEGREE - from.latitude * DEGREE) / 2);
  const haversine =
    up * up + math.cos(from.latitude * DEGREE) * math.cos(to.latitude * DEGREE) * across * across;
  return 2 * EARTH_RADIUS * math.asin(Math.min(1, Math.sqrt(haversine)));
}
