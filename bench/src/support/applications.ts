import { createHash } from 'node:crypto';
import type { Random } from '@russet/bytes/internals';

export type Command = (string | number)[];

/** The traffic of one common use of Redis. */
export interface Application {
  name: string;
  flags?: string[];
  /** How many commands fill the server, and each of them. */
  fill: [count: number, commandAt: (index: number) => Command];
  /** The commands of the application's `index`th request. */
  request(random: Random, index: number): Command[];
}

const AOF = ['--appendonly', 'yes'];
const START_MS = 1_700_000_000_000;

export const text = (index: number, length: number) => String(index).padEnd(length, 'abcdefghij');
/** Low numbers are drawn far more often, as popular keys are. */
const popular = (random: Random, count: number) => Math.floor(count * random.fraction() ** 3);

function script(source: string): { load: Command; sha: string } {
  return { load: ['SCRIPT', 'LOAD', source], sha: createHash('sha1').update(source).digest('hex') };
}

const SLIDING_WINDOW = script(`local n = redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1] - 60000)
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return {0, cjson.encode({retry = 60 - n})} end
redis.call('ZADD', KEYS[1], ARGV[1], ARGV[3]) redis.call('PEXPIRE', KEYS[1], 60000) return {1}`);

const UNLOCK = script(
  `if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0`,
);

const page = (n: number): Command => ['SET', `page:${n}`, text(n, 50 + (n % 400)), 'EX', 3600];
const place = (n: number) => [
  (10 + ((n * 7919) % 20_011) / 10_000).toFixed(4),
  (50 + (n % 9973) / 5000).toFixed(4),
];

/** The six that the headline figures are the mean of. */
export const COMMON_APPLICATIONS: Application[] = [
  {
    name: 'cache',
    flags: ['--maxmemory', '100mb', '--maxmemory-policy', 'allkeys-lru'],
    fill: [300_000, page],
    request(random) {
      const [n, roll] = [popular(random, 1e6), random.below(10)];
      if (roll < 2) return [page(n)];
      return [roll < 9 ? ['GET', `page:${n}`] : ['MGET', `page:${n}`, `page:${n + 1}`, `page:${n + 2}`]];
    },
  },
  {
    name: 'sessions',
    flags: AOF,
    fill: [
      200_000,
      (i) => [
        'HSET',
        `session:${i}`,
        'user',
        i,
        'role',
        'member',
        'seen',
        0,
        'token',
        text(i, 32),
        'hits',
        0,
      ],
    ],
    request(random, i) {
      const key = `session:${popular(random, 200_000)}`;
      const renew = ['EXPIRE', key, 1800];
      if (random.below(3) > 0) return [['HGETALL', key], renew];
      return [
        ['MULTI'],
        ['HSET', key, 'seen', START_MS / 1000 + i],
        ['HINCRBY', key, 'hits', 1],
        renew,
        ['EXEC'],
      ];
    },
  },
  {
    name: 'leaderboard',
    fill: [500_000, (i) => ['ZADD', `board:${i % 5}`, (i * 7919) % 100_003, `player:${i}`]],
    request(random) {
      const [n, roll] = [random.below(500_000), random.below(10)];
      const key = `board:${n % 5}`;
      if (roll < 5) return [['ZINCRBY', key, random.below(1000) / 10, `player:${n}`]];
      return [roll < 8 ? ['ZREVRANK', key, `player:${n}`] : ['ZRANGE', key, 0, 9, 'REV', 'WITHSCORES']];
    },
  },
  {
    name: 'events',
    flags: AOF,
    fill: [20, (i) => ['XGROUP', 'CREATE', `events:${i}`, 'workers', '$', 'MKSTREAM']],
    request(random, i) {
      const key = `events:${random.below(20)}`;
      return [
        ['XADD', key, 'MAXLEN', '~', 10_000, '*', 'kind', 'click', 'user', i, 'body', text(i, 80)],
        ['XREADGROUP', 'GROUP', 'workers', `w${random.below(4)}`, 'COUNT', 10, 'NOACK', 'STREAMS', key, '>'],
      ];
    },
  },
  {
    name: 'timeline',
    fill: [
      300_000,
      (i) =>
        i % 2
          ? ['LPUSH', `feed:${i % 5000}`, text(i, 40)]
          : ['SADD', `follows:${i % 4999}`, `user:${(i * 31) % 2003}`],
    ],
    request(random, i) {
      const [n, roll] = [random.below(5000), random.below(10)];
      if (roll < 4)
        return [
          ['LPUSH', `feed:${n}`, text(i, 40)],
          ['LTRIM', `feed:${n}`, 0, 299],
        ];
      if (roll < 7) return [['LRANGE', `feed:${n}`, 0, 19]];
      if (roll < 9) return [['SISMEMBER', `follows:${n}`, `user:${random.below(2003)}`]];
      return [['SINTER', `follows:${n}`, `follows:${random.below(5000)}`]];
    },
  },
  {
    name: 'limiter',
    fill: [1, () => SLIDING_WINDOW.load],
    request: (random, i) => [
      ['EVALSHA', SLIDING_WINDOW.sha, 1, `limit:${popular(random, 50_000)}`, START_MS + i, 20, `r${i}`],
    ],
  },
];

export const FURTHER_APPLICATIONS: Application[] = [
  {
    name: 'locks',
    fill: [1, () => UNLOCK.load],
    request(random, i) {
      const [key, token] = [`lock:${random.below(10_000)}`, text(i, 24)];
      return [
        ['SET', key, token, 'NX', 'PX', 30_000],
        ['EVALSHA', UNLOCK.sha, 1, key, token],
      ];
    },
  },
  {
    name: 'metrics',
    flags: AOF,
    fill: [1000, (i) => ['HSET', `route:${i}`, 'hits', 0, 'seconds', 0]],
    request(random, i) {
      const [route, user, minute] = [popular(random, 1000), random.below(1e6), Math.floor(i / 20_000)];
      return [
        ['HINCRBY', `route:${route}`, 'hits', 1],
        ['HINCRBYFLOAT', `route:${route}`, 'seconds', random.below(5000) / 1000],
        ['PFADD', `visitors:${route % 20}`, user],
        ['SETBIT', `active:${minute}`, user, 1],
      ];
    },
  },
  {
    name: 'jobs',
    flags: AOF,
    fill: [10_000, (i) => ['LPUSH', `queue:${i % 10}`, text(i, 200)]],
    request(random, i) {
      const queue = random.below(10);
      return [
        ['LPUSH', `queue:${queue}`, text(i, 200)],
        ['LMOVE', `queue:${queue}`, `active:${queue}`, 'RIGHT', 'LEFT'],
        ['RPOP', `active:${queue}`],
        ['INCR', `done:${queue}`],
      ];
    },
  },
  {
    name: 'full cache',
    flags: ['--maxmemory', '50mb', '--maxmemory-policy', 'allkeys-lru'],
    fill: [300_000, page],
    request(random) {
      const n = random.below(2e6);
      return [['GET', `page:${n}`], page(n)];
    },
  },
  {
    name: 'carts',
    fill: [300_000, (i) => ['HSET', `cart:${i % 100_000}`, `item:${i % 977}`, text(i, 90)]],
    request(random, i) {
      const [key, item, roll] = [
        `cart:${popular(random, 100_000)}`,
        `item:${random.below(8)}`,
        random.below(10),
      ];
      if (roll < 6) return [['HGETALL', key]];
      if (roll < 9)
        return [
          ['HSET', key, item, text(i, 90)],
          ['EXPIRE', key, 86_400],
        ];
      return [['DEL', key]];
    },
  },
  {
    name: 'nearby',
    fill: [100_000, (i) => ['GEOADD', 'drivers', ...place(i), `driver:${i}`]],
    request(random, i) {
      const n = random.below(100_000);
      if (random.below(10) > 0) return [['GEOADD', 'drivers', ...place(n + i), `driver:${n}`]];
      return [
        [
          'GEOSEARCH',
          'drivers',
          'FROMLONLAT',
          ...place(n),
          'BYRADIUS',
          1,
          'km',
          'ASC',
          'COUNT',
          5,
          'WITHDIST',
        ],
      ];
    },
  },
];
