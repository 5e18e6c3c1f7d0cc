import { type Load, measure, padded } from '../support/load';
import { GET, SET, VALUE, warmUp } from '../support/loads';
import { inTurn, median, medians, type Row, type Section, times } from '../support/report';
import { type Program, RUSSET, Server } from '../support/server';

const MEMBER = 'element:__rand_int__';

interface Shape {
  /** Adds the element of this number. */
  add(index: number): (string | number)[];
  operations: string[][];
}

const SHAPES: Shape[] = [
  { add: (i) => ['SET', `key:${padded(i)}`, VALUE], operations: [GET.command, SET.command] },
  {
    add: (i) => ['HSET', 'k', `element:${padded(i)}`, VALUE],
    operations: [
      ['HGET', 'k', MEMBER],
      ['HSET', 'k', MEMBER, VALUE],
    ],
  },
  { add: (i) => ['SADD', 'k', `element:${padded(i)}`], operations: [['SISMEMBER', 'k', MEMBER]] },
  { add: () => ['RPUSH', 'k', VALUE], operations: [['LMOVE', 'k', 'k', 'LEFT', 'RIGHT']] },
  {
    add: (i) => ['ZADD', 'k', i, `element:${padded(i)}`],
    operations: [
      ['ZSCORE', 'k', MEMBER],
      ['ZRANK', 'k', MEMBER],
    ],
  },
  {
    add: (i) => ['XADD', 'k', `${i}-1`, 'field', VALUE],
    operations: [['XRANGE', 'k', '__rand_int__', '+', 'COUNT', '1']],
  },
  { add: (i) => ['SETBIT', 'k', i, 1], operations: [['GETBIT', 'k', '999']] },
  { add: (i) => ['PFADD', 'k', `element:${padded(i)}`], operations: [['PFADD', 'k', MEMBER]] },
  {
    add: (i) => ['GEOADD', 'k', (i % 1000) / 10, Math.floor(i / 1000) / 20, `element:${padded(i)}`],
    operations: [['GEOPOS', 'k', MEMBER]],
  },
];

async function costsAtSize(server: Server, { add, operations }: Shape, size: number): Promise<number[]> {
  await server.client.call('FLUSHALL');
  await server.fill(size, add);
  const costs: number[] = [];
  for (const command of operations) {
    const load: Load = { name: command[0], command, requests: 3e5, keyspace: size };
    await measure(server, { ...load, requests: 5e4 });
    costs.push((await measure(server, load)).cpuMicroseconds);
  }
  return costs;
}

/** Point operations on each type, at a thousand elements and at a million. */
export const sizes: Section = async ({ peer, runs, only }) => {
  const rows: Row[] = [];
  for (const shape of SHAPES.filter(({ operations }) => only.test(operations.join(' ')))) {
    const results = await inTurn(runs, [RUSSET, peer], (program) =>
      Server.with(program, async (server) => [
        await costsAtSize(server, shape, 1e3),
        await costsAtSize(server, shape, 1e6),
      ]),
    );
    for (const [i, [name]] of shape.operations.entries()) {
      const [ours, theirs] = results.map((ofOne) =>
        [0, 1].map((size) => median(ofOne.map((run) => run[size][i]))),
      );
      rows.push({
        Command: name,
        'CPU µs at 1,000': ours[0],
        'at 1,000,000': ours[1],
        Growth: times(ours[1] / ours[0]),
        'Peer growth': times(theirs[1] / theirs[0]),
      });
    }
  }
  return rows;
};

/** Random SETs over a range this many times the size leave nearly every key new. */
const SPREAD = 100;

async function measureGrowth(program: Program) {
  const { p999Milliseconds } = await Server.with(program, async (server) => {
    await warmUp(server);
    return measure(server, { ...SET, requests: 1e7, keyspace: 1e7 * SPREAD });
  });
  return Server.with(program, async (server) => {
    await warmUp(server);
    const costAt = async (from: number, size: number) => {
      await server.fill((size - from) / 100, (batch) => [
        'MSET',
        ...Array.from({ length: 100 }, (_, i) => [`key:${padded(from + batch * 100 + i)}`, VALUE]).flat(),
      ]);
      const cost = async (load: Load) => (await measure(server, { ...load, keyspace: size })).cpuMicroseconds;
      return ((await cost(SET)) + (await cost(GET))) / 2;
    };
    return { p999Milliseconds, atOneMillion: await costAt(0, 1e6), atTenMillion: await costAt(1e6, 1e7) };
  });
}

export const growth: Section = async ({ peer, runs }) => {
  const [ours, theirs] = (await inTurn(runs, [RUSSET, peer], measureGrowth)).map(medians);
  return Object.entries({ Russet: ours, Peer: theirs }).map(
    ([name, { p999Milliseconds, atOneMillion, atTenMillion }]) => ({
      Server: name,
      'p99.9 ms while growing to 10 million keys': p999Milliseconds,
      'SET and GET CPU µs at 1 million': atOneMillion,
      'at 10 million': atTenMillion,
      Growth: times(atTenMillion / atOneMillion),
    }),
  );
};
