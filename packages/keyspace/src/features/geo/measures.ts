import {
  formatDouble,
  type GeoPoint,
  INT64_TEXT_LENGTH,
  isOnMap,
  type Slice,
  wordAddressable,
  writeDecimal,
} from '@russet/bytes/internals';
import type { ReplyWriter } from '@russet/resp';
import { doubleArgument } from '../../arguments';
import { failure } from '../../errors';

export const UNITS = 'M | KM | FT | MI';

const POINT = 46;
/** Distances have four decimals. */
const PARTS = 10_000;
/** In use only inside `replyDistance`, which calls nobody's code. */
const distanceText = wordAddressable(INT64_TEXT_LENGTH);

/** The metres in a unit. */
export function unitArgument(text: Slice): number {
  if (text.is('m')) return 1;
  if (text.is('km')) return 1000;
  if (text.is('ft')) return 0.3048;
  if (text.is('mi')) return 1609.34;
  throw failure('unsupported unit provided. please use M, KM, FT, MI');
}

/** Reads a longitude at `at` and the latitude after it. */
export function readPosition(args: Slice[], at: number, into: GeoPoint): GeoPoint {
  const longitude = doubleArgument(args[at]);
  const latitude = doubleArgument(args[at + 1]);
  if (!isOnMap(longitude, latitude)) {
    throw failure(`invalid longitude,latitude pair ${sixDecimals(longitude)},${sixDecimals(latitude)}`);
  }
  into.longitude = longitude;
  into.latitude = latitude;
  return into;
}

export function replyPosition(reply: ReplyWriter, { longitude, latitude }: GeoPoint): void {
  reply.array(2);
  reply.double(longitude);
  reply.double(latitude);
}

export function replyDistance(reply: ReplyWriter, distance: number): void {
  const parts = roundToEven(distance * PARTS);
  const whole = Math.floor(parts / PARTS);
  const point = writeDecimal(distanceText, 0, whole);
  // A leading 1 keeps the fraction's zeros, and the point then takes its place.
  const end = writeDecimal(distanceText, point, PARTS + (parts - whole * PARTS));
  distanceText[point] = POINT;
  reply.bulkBytes(distanceText, 0, end);
}

function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 ? rounded - (rounded % 2) : rounded;
}

/** As C's `%f`. */
function sixDecimals(value: number): string {
  if (!Number.isFinite(value)) return formatDouble(value);
  const size = Math.abs(value);
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  return sign + (size < 1e21 ? size.toFixed(6) : `${BigInt(size)}.000000`);
}
