/*
 * A geohash cuts each axis into 2^26 cells and weaves the two cell numbers into 52 bits, which a double holds:
 *
 *     | longitude 25 | latitude 25 | longitude 24 | latitude 24 | ... | longitude 0 | latitude 0 |
 *
 * So the points of a coarser cell share their leading bits, and are one range of scores in a sorted set.
 */

export const GEOHASH_STEPS = 26;
export const MAX_LONGITUDE = 180;
/** Where the Mercator map is square. */
export const MAX_LATITUDE = 85.05112878;

const CELLS = 1 << GEOHASH_STEPS;
const WORD = 2 ** 32;
const ALPHABET = '0123456789bcdefghjkmnpqrstuvwxyz';

export function isOnMap(longitude: number, latitude: number): boolean {
  return Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE;
}

/** The cell that holds a coordinate, when -`limit` to `limit` is cut into `cells`. */
export function cellOf(degrees: number, limit: number, cells: number): number {
  return Math.floor(((degrees + limit) / (2 * limit)) * cells);
}

/** Where a cell begins. */
export function edgeOf(cell: number, limit: number, cells: number): number {
  return -limit + (cell / cells) * (2 * limit);
}

export function weave(column: number, row: number): number {
  const high = spread(row >>> 16) | (spread(column >>> 16) << 1);
  return high * WORD + ((spread(row & 0xffff) | (spread(column & 0xffff) << 1)) >>> 0);
}

/** The score of a point that is on the map. */
export function encodeGeohash(longitude: number, latitude: number, latitudeLimit = MAX_LATITUDE): number {
  return weave(cellOf(longitude, MAX_LONGITUDE, CELLS), cellOf(latitude, latitudeLimit, CELLS));
}

/** The standard text form, whose latitudes reach the poles. Its eleventh character is always 0, as in Redis. */
export function geohashText({ longitude, latitude }: GeoPoint): string {
  const hash = encodeGeohash(longitude, latitude, 90);
  const high = (hash / 2 ** 27) | 0;
  const low = (hash >> 2) & 0x1ffffff;
  const letter = (bits: number, shift: number) => ALPHABET.charCodeAt((bits >> shift) & 31);
  // biome-ignore format: one row for each half
  return String.fromCharCode(
    letter(high, 20), letter(high, 15), letter(high, 10), letter(high, 5), letter(high, 0),
    letter(low, 20), letter(low, 15), letter(low, 10), letter(low, 5), letter(low, 0),
    letter(0, 0),
  );
}

/** A place in degrees. Meant to be reused. */
export class GeoPoint {
  constructor(
    public longitude = 0,
    public latitude = 0,
  ) {}

  /** Moves to the middle of a geohash's cell. Any other score is cast to 64 bits as x86-64 does it. */
  decode(score: number): this {
    const hash = score >= 2 ** 64 ? 0 : Math.trunc(Math.max(score, -(2 ** 63)));
    const high = Math.floor(hash / WORD);
    const low = (hash - high * WORD) | 0;
    this.longitude = middleOf(gather(high >>> 1) * 0x10000 + gather(low >>> 1), MAX_LONGITUDE);
    this.latitude = middleOf(gather(high | 0) * 0x10000 + gather(low), MAX_LATITUDE);
    return this;
  }
}

function middleOf(cell: number, limit: number): number {
  return Math.min(limit, (edgeOf(cell, limit, CELLS) + edgeOf((cell + 1) >>> 0, limit, CELLS)) / 2);
}

/** Moves 16 bits to the even places of 32. */
function spread(bits: number): number {
  bits = (bits | (bits << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

/** The inverse of `spread`, ignoring the odd places. */
function gather(bits: number): number {
  bits &= 0x55555555;
  bits = (bits | (bits >> 1)) & 0x33333333;
  bits = (bits | (bits >> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >> 4)) & 0x00ff00ff;
  return (bits | (bits >> 8)) & 0xffff;
}
