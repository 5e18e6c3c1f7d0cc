import { stripVTControlCharacters } from 'node:util';
import { type Client, connect } from '@russet/resp/client';
import { startServer } from '@russet/server';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { run } from '../src/inspect';
import { outputOf } from './rdb-files';

let server: Awaited<ReturnType<typeof startServer>>;
let client: Client;

const send = (...lines) => Promise.all(lines.map((line) => client.send(line.split(' '))));
const printed = async (...args) =>
  stripVTControlCharacters(String(await outputOf(() => run(['-p', server.port, ...args].map(String)))));
const inspected = async (...args) => JSON.parse(await printed(...args, '--json'));
const probesOf = ({ structure }) => structure.search.probes.map(({ place, holds }) => `${place}: ${holds}`);

beforeAll(async () => {
  server = await startServer({ port: 0 });
  client = await connect({ port: server.port });
});
afterAll(async () => {
  client.close();
  await server.close();
});

it("shows a Bloom filter's bits, and why an item is a false positive", async () => {
  await send('BF.RESERVE bloom 0.1 10', 'BF.MADD bloom apple pear kiwi lemon');
  const banana = await inspected('bloom', '--find', 'banana');
  expect(probesOf(banana)).toEqual([9, 33, 57, 17, 41].map((bit) => `layer 0, bit ${bit}: 1`));
  expect(banana.finding).toContain('says that it is there');
  const grape = await printed('bloom', '--find', 'grape');
  expect(grape).toContain('never added');
  expect(grape).toMatch(/bit 10 +0\n/);
  expect(grape).toContain('01001000');
});

it('finds an item exactly when its filter does, in any layer or table', async () => {
  const items = Array.from({ length: 24 }, (_, i) => `item${i}`);
  const added = items.slice(0, 16).join(' ');
  await send(`BF.INSERT BF CAPACITY 3 ERROR 0.2 ITEMS ${added}`, `CF.INSERT CF CAPACITY 4 ITEMS ${added}`);
  for (const key of ['BF', 'CF']) {
    const found = [];
    for (const item of items) found.push(+(await inspected(key, '--find', item)).finding.includes('says'));
    expect([found]).toEqual(await send(`${key}.MEXISTS ${key} ${items.join(' ')}`));
  }
});

it("shows an item's counters, of which the least is its count", async () => {
  await send('CMS.INITBYDIM sold 8 3', 'CMS.INCRBY sold apple 9 pear 3 kiwi 2');
  const pear = await inspected('sold', '--find', 'pear');
  expect(probesOf(pear)).toEqual(['row 0, column 4: 12', 'row 1, column 2: 5', 'row 2, column 6: 12']);
  expect(pear.finding).toContain('is 5.');
});

it('shows a Top-K list, and its buckets by name', async () => {
  await send('TOPK.RESERVE best 2 4 2 0.9', 'TOPK.INCRBY best apple 50 plum 1 kiwi 12');
  expect(await printed('best')).toMatch(/apple +50\n.*kiwi +12/);
  expect(await printed('best', '--part', 'buckets')).toMatch(/\[apple 50\] +\[#[\da-f]{4} 1\] +\[kiwi 12\]/);
});

it("shows a t-digest's centroids, and an empty one", async () => {
  await send(
    'TDIGEST.CREATE times COMPRESSION 5',
    'TDIGEST.CREATE none',
    'TDIGEST.ADD times 0 1 2 3 4 5 6 7 8 9',
  );
  const { merged } = (await inspected('times')).structure;
  expect(merged.map(({ mean, weight }) => `${mean}×${weight}`)).toEqual([
    '0×1',
    '1.5×2',
    '4.5×4',
    '7.5×2',
    '9×1',
  ]);
  expect(await printed('times')).toMatch(/#2 +4\.5 +4 +█{20}/);
  expect((await inspected('none')).facts.values).toBe(0);
});
