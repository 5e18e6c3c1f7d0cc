import { createHash } from 'node:crypto';
import { type Load, measure } from './load';
import type { Server } from './server';

export const VALUE = 'v'.repeat(16);
const KEY = 'key:__rand_int__';
const MEMBER = 'element:__rand_int__';
const SCRIPT = "return redis.call('SET', KEYS[1], ARGV[1])";
const BLOB = 'b'.repeat(65536);

export const SET: Load = { name: 'SET', command: ['SET', KEY, VALUE], requests: 2e6 };
export const GET: Load = {
  name: 'GET',
  command: ['GET', KEY],
  requests: 2e6,
  prepare: (server) => measure(server, SET),
};
const LPUSH: Load = { name: 'LPUSH', command: ['LPUSH', 'list', VALUE], requests: 2e6 };
const SET_BLOB: Load = {
  name: 'SET of 64 KB',
  command: ['SET', KEY, BLOB],
  requests: 2e4,
  pipeline: 1,
  keyspace: 1000,
};

export const POINT_LOADS: Load[] = [
  SET,
  GET,
  { name: 'INCR', command: ['INCR', 'counter:__rand_int__'], requests: 2e6 },
  LPUSH,
  { name: 'LPOP', command: ['LPOP', 'list'], requests: 2e6, prepare: (server) => measure(server, LPUSH) },
  { name: 'HSET', command: ['HSET', 'hash', MEMBER, VALUE], requests: 2e6 },
  { name: 'SADD', command: ['SADD', 'set', MEMBER], requests: 2e6 },
  { name: 'ZADD', command: ['ZADD', 'zset', '__rand_int__', MEMBER], requests: 5e5 },
  { name: 'XADD', command: ['XADD', 'stream', '*', 'field', VALUE], requests: 1e6 },
];

export const HEAVY_LOADS: Load[] = [
  {
    name: 'LRANGE 100',
    command: ['LRANGE', 'list', '0', '99'],
    requests: 1e5,
    prepare: (server) => server.fill(1000, () => ['RPUSH', 'list', VALUE]),
  },
  {
    name: 'ZRANGE 100',
    command: ['ZRANGE', 'zset', '0', '99'],
    requests: 1e5,
    prepare: (server) => server.fill(1000, (i) => ['ZADD', 'zset', i, `element:${i}`]),
  },
  {
    name: 'XRANGE 100',
    command: ['XRANGE', 'stream', '-', '+', 'COUNT', '100'],
    requests: 2e4,
    prepare: (server) => server.fill(1000, () => ['XADD', 'stream', '*', 'field', VALUE]),
  },
  {
    name: 'HGETALL of 50 fields',
    command: ['HGETALL', 'record'],
    requests: 1e5,
    prepare: (server) => server.fill(50, (i) => ['HSET', 'record', `field:${i}`, VALUE]),
  },
  { name: 'PFADD', command: ['PFADD', 'visitors', MEMBER], requests: 2e6 },
  {
    name: 'GEOSEARCH, 10 nearest',
    command: [
      'GEOSEARCH',
      'places',
      'FROMLONLAT',
      '10.5',
      '50.5',
      'BYRADIUS',
      '5',
      'km',
      'ASC',
      'COUNT',
      '10',
    ],
    requests: 2e4,
    prepare: (server) =>
      server.fill(1e4, (i) => [
        'GEOADD',
        'places',
        10 + (i % 100) / 100,
        50 + Math.floor(i / 100) / 100,
        `place:${i}`,
      ]),
  },
  {
    name: 'BITCOUNT of 1 MB',
    command: ['BITCOUNT', 'bits'],
    requests: 4800,
    prepare: (server) => server.client.call('SET', 'bits', BLOB.repeat(16)),
  },
  SET_BLOB,
  {
    ...SET_BLOB,
    name: 'GET of 64 KB',
    command: ['GET', KEY],
    prepare: (server) => measure(server, SET_BLOB),
  },
  {
    name: 'EVALSHA',
    command: ['EVALSHA', createHash('sha1').update(SCRIPT).digest('hex'), '1', KEY, VALUE],
    requests: 5e5,
    prepare: (server) => server.client.call('SCRIPT', 'LOAD', SCRIPT),
  },
];

export const UNPIPELINED_GET: Load = { ...GET, name: 'GET, no pipeline', requests: 3e5, pipeline: 1 };

/** Runs a little of everything. A server that has seen only one command is faster than any real one. */
export async function warmUp(server: Server): Promise<void> {
  for (const load of [...POINT_LOADS, ...HEAVY_LOADS]) {
    if (HEAVY_LOADS.includes(load) && load.pipeline === undefined) await load.prepare?.(server);
    await measure(server, { ...load, requests: Math.ceil(load.requests / 10) });
  }
  await server.fill(
    2e4,
    (i) =>
      [
        ['SET', `s${i}`, i, 'EX', 100],
        ['HSET', `h${i}`, 'f', i],
        ['SADD', `i${i}`, i],
        ['ZADD', `z${i}`, i, 'm'],
        ['DEL', `s${i - 4}`],
      ][i % 5],
  );
  await server.client.call('FLUSHALL');
}
