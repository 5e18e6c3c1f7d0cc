import { measure, padded } from '../support/load';
import { inTurn, median, type Row, type Section, times } from '../support/report';
import { RUSSET, Server } from '../support/server';

const listOf = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, i) => make(i));

/** About 170 bytes with its name. */
const user = (i: number) => ({
  id: i,
  name: `customer ${i}`,
  email: `user${i}@example.com`,
  active: i % 3 > 0,
  score: ((i * 37) % 10_000) / 100,
  tags: ['red', 'sale'],
  address: { city: 'Leeds', zip: 10_000 + (i % 9999) },
});

const users = (count: number) => ({ users: Object.fromEntries(listOf(count, (i) => [padded(i), user(i)])) });

/** The users in 1 KB and in 10 MB. */
const SIZES = [6, 58_000];
const ONE = `$.users.${padded(3)}`;
const ANY = '$.users.__rand_int__';

const COMMANDS: Record<string, string[]> = {
  'JSON.SET of one field': ['JSON.SET', 'k', `${ONE}.address.city`, '"Luton"'],
  'JSON.NUMINCRBY of one field': ['JSON.NUMINCRBY', 'k', `${ONE}.id`, '1'],
  'JSON.MSET that lengthens and shortens one field': [
    ...['JSON.MSET', 'k', `${ONE}.address.city`, '"Newcastle"'],
    ...['k', `${ONE}.address.city`, '"Ely"'],
  ],
  'JSON.SET of a field of any user': ['JSON.SET', 'k', `${ANY}.address.city`, '"Luton"'],
  'JSON.GET of a field of any user': ['JSON.GET', 'k', `${ANY}.address.city`],
};

const SHAPES: Record<string, { keys: number; value: (index: number) => unknown }> = {
  'One user': { keys: 100_000, value: user },
  'Six users': { keys: 10_000, value: () => users(SIZES[0]) },
  '58,000 users': { keys: 1, value: () => users(SIZES[1]) },
  '768 floats': { keys: 1000, value: (key) => listOf(768, (i) => Math.sin(key + i)) },
  'A million digits': { keys: 1, value: () => listOf(1e6, (i) => i % 10) },
  '100,000 short names': {
    keys: 1,
    value: () => Object.fromEntries(listOf(1e5, (i) => [`k${i}`, 1])),
  },
};

async function costOf(server: Server, command: string[], size: number): Promise<number> {
  await server.client.call('JSON.SET', 'k', '$', JSON.stringify(users(size)));
  const load = { name: command[0], command, keyspace: size };
  await measure(server, { ...load, requests: 3e4 });
  return (await measure(server, { ...load, requests: 1e5 })).cpuMicroseconds;
}

async function memoryOf(server: Server, name: string): Promise<Row> {
  const { keys, value } = SHAPES[name];
  const used = async () => [
    Number(await server.info('used_memory')),
    Number(await server.info('used_memory_objects')),
  ];
  const before = await used();
  let text = 0;
  await server.fill(keys, (i) => {
    const json = JSON.stringify(value(i));
    text += json.length / keys;
    return ['JSON.SET', `doc:${i}`, '$', json];
  });
  const [all, objects] = (await used()).map((bytes, i) => (bytes - before[i]) / keys);
  return {
    Document: name,
    Keys: keys,
    'Text, bytes': text,
    'With its key, bytes': all,
    'Of those in objects': objects,
    Ratio: times(all / text),
  };
}

/** Server CPU time for one field of a small and of a large document. The peer has no JSON. */
export const json: Section = ({ runs, only }) =>
  Server.with(RUSSET, async (server) => {
    const rows: Row[] = [];
    for (const [name, command] of Object.entries(COMMANDS).filter(([name]) => only.test(name))) {
      const [small, large] = (await inTurn(runs, SIZES, (size) => costOf(server, command, size))).map(median);
      rows.push({ Command: name, '1 KB, µs': small, '10 MB, µs': large, Ratio: times(large / small) });
    }
    return rows;
  });

export const jsonMemory: Section = async ({ only }) => {
  const rows: Row[] = [];
  for (const name of Object.keys(SHAPES).filter((name) => only.test(name)))
    rows.push(await Server.with(RUSSET, (server) => memoryOf(server, name)));
  return rows;
};
