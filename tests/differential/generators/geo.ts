import {
  between,
  command,
  edgeFloat,
  float,
  type Generator,
  integer,
  joined,
  keyOf,
  many,
  maybe,
  member,
  mostly,
  oneOf,
  options,
} from '../harness';

const key = keyOf('geo', 2);
const stored = keyOf('found', 2);
const degrees = (min: number, max: number) => joined(between(min, max), '.', between(0, 999_999));
const position = mostly(
  // Whole degrees make members meet at one spot, and so tie in distance.
  oneOf(
    [degrees(13, 14), degrees(37, 38)],
    [between(13, 14), between(37, 38)],
    [degrees(-179, 179), degrees(-84, 84)],
  ),
  [oneOf(180, -180, 179.9999, 0), oneOf(85.05112878, -85.05112878, 0, 81)],
  [oneOf(degrees(179, 179), degrees(-179, -179)), degrees(66, 84)],
);
const anyPosition = mostly(position, position, [oneOf(181, edgeFloat), oneOf(86, edgeFloat)]);
const name = oneOf(member, joined('p', between(0, 60)));
const unit = mostly(oneOf('KM', 'KM', 'MI', 'm', 'FT'), 'yd');
const length = mostly(oneOf(between(0, 300), between(0, 25_000), degrees(0, 500_000)), 0, float);
const count = ['COUNT', mostly(between(1, 9), integer), maybe('ANY')];
const listing = [options(oneOf('ASC', 'DESC'), count), mostly([], [], 'ANY')];
const details = options('WITHCOORD', 'WITHDIST', 'WITHHASH');
const centre = oneOf(['FROMMEMBER', name], ['FROMLONLAT', anyPosition], ['FROMLONLAT', position]);
const shape = oneOf(['BYRADIUS', length, unit], ['BYBOX', length, length, unit]);
const area = mostly(
  oneOf([centre, shape], [shape, centre]),
  [centre, centre, shape],
  [centre, shape, shape],
  [shape, shape],
  [centre, centre],
);
const storage = [oneOf('STORE', 'STOREDIST'), stored];

export default {
  settings: { 'zset-max-listpack-entries': [0, 8, 128], 'zset-max-listpack-value': [3, 64, 100] },
  rules: [
    command('GEOADD', key, many([position, name], 1, 12)).weight(5),
    command('GEOADD', key, options('NX', 'XX', 'CH'), many([anyPosition, name], 1, 2)).weight(2),
    command('ZADD', key, float, name).weight(0.3),
    command(oneOf('GEOPOS', 'GEOHASH'), key, many(name, 0, 4)).weight(2),
    command('GEODIST', key, name, name, maybe(unit)).weight(2),
    command('GEOSEARCH', key, area, listing, details).weight(6),
    command('GEOSEARCHSTORE', stored, key, area, listing, maybe('STOREDIST'), mostly([], details)).weight(2),
    command(
      oneOf('GEORADIUS', 'GEORADIUS_RO'),
      key,
      anyPosition,
      length,
      unit,
      listing,
      mostly(details, storage),
    ).weight(2),
    command(
      oneOf('GEORADIUSBYMEMBER', 'GEORADIUSBYMEMBER_RO'),
      key,
      name,
      length,
      unit,
      listing,
      details,
    ).weight(2),
    command('GEORADIUS', key, position, length, unit, listing, many(storage, 1, 2), mostly([], details)),
    command('GEORADIUSBYMEMBER', key, name, length, unit, listing, storage),
    command('ZRANGE', stored, 0, -1, 'WITHSCORES').weight(2),
  ],
} satisfies Generator;
