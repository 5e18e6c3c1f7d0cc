import type { Random } from '@russet/bytes/internals';

type Words = (string | number)[];

/** One key, and what it must hold. Each stays small, so that memory can come to rest. */
export interface Model {
  /** Changes the model, and returns the command that makes the same change. */
  change(random: Random): Words;
  readonly read: Words;
  /** Compares the strings in the reply to `read`. */
  matches(strings: string[]): boolean;
}

const same = (a: string[], b: string[]) => a.join('\n') === b.join('\n');

function counter(key: string): Model {
  let total: number | undefined;
  return {
    read: ['GET', key],
    matches: (strings) => same(strings, total === undefined ? [] : [String(total)]),
    change(random) {
      const step = random.below(1000) - 500;
      total = (total ?? 0) + step;
      return ['INCRBY', key, step];
    },
  };
}

function list(key: string, size: number): Model {
  const items: string[] = [];
  return {
    read: ['LRANGE', key, 0, -1],
    matches: (strings) => same(strings, items),
    change(random) {
      if (items.length > size) return ['LPOP', key, items.splice(0, 1 + random.below(size)).length];
      const added = Array.from({ length: 4 }, () => 'e'.repeat(random.below(80)));
      items.push(...added);
      return ['RPUSH', key, ...added];
    },
  };
}

function stream(key: string, size: number): Model {
  let entries: string[][] = [];
  let sequence = 0;
  return {
    read: ['XRANGE', key, '-', '+'],
    matches: (strings) => same(strings, entries.flat()),
    change(random) {
      const entry = [`1-${++sequence}`, 'n', String(random.int32())];
      entries = [...entries, entry].slice(-size);
      return ['XADD', key, 'MAXLEN', size, ...entry];
    },
  };
}

/** Hashes, sets and sorted sets. One name in eight is too long for a listpack. */
function members(
  read: Words,
  remove: string,
  add: (name: string, value: number) => Words,
  size: number,
): Model {
  const values = new Map<string, number>();
  const hasValues = read[0] !== 'SMEMBERS';
  return {
    read,
    matches(strings) {
      const found = hasValues
        ? strings.flatMap((name, i) => (i % 2 === 0 ? `${name} ${strings[i + 1]}` : []))
        : strings;
      return same(
        found.sort(),
        [...values].map(([name, value]) => (hasValues ? `${name} ${value}` : name)).sort(),
      );
    },
    change(random) {
      const index = random.below(size);
      const name = String(index).padEnd(index % 8 === 7 ? 70 : 0, '.');
      if (random.below(3) === 0) {
        values.delete(name);
        return [remove, read[1], name];
      }
      values.set(name, random.below(1000));
      return add(name, values.get(name) as number);
    },
  };
}

export function modelsFor(owner: number): Model[] {
  const size = [4, 6, 20][owner % 3];
  const [hash, set, zset] = ['hash', 'set', 'zset'].map((type) => `${type}:${owner}`);
  return [
    counter(`counter:${owner}`),
    list(`list:${owner}`, size),
    stream(`stream:${owner}`, size),
    members(['HGETALL', hash], 'HDEL', (name, value) => ['HSET', hash, name, value], size),
    members(['SMEMBERS', set], 'SREM', (name) => ['SADD', set, name], size),
    members(
      ['ZRANGE', zset, 0, -1, 'WITHSCORES'],
      'ZREM',
      (name, score) => ['ZADD', zset, score, name],
      size,
    ),
  ];
}
