import { probabilistic } from '@russet/probabilistic/extension';
import { readRdb } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { replayRecordings } from '../../../tests/support/recorded';
import { fixture, start } from './support';

describe('the replies of Redis 8.8', () => {
  replayRecordings(JSON.parse(fixture('probabilistic.json')), [probabilistic]);
});

describe('a file of Redis 8.8', () => {
  const rdb = fixture('redis-8.8.rdb');
  replayRecordings(JSON.parse(fixture('redis-8.8.rdb.json')), [probabilistic], { rdb });

  test('is saved to the same bytes, but for the addresses in a Top-K list', () => {
    const bodies = (file) =>
      Object.fromEntries(
        [...readRdb(file)]
          .filter(({ kind, key }) => kind === 'key' && !/^topk:(full|part)/.test(key))
          .map(({ key, value }) => [key, value.body.latin1()]),
      );
    expect(Object.keys(bodies(rdb))).toHaveLength(14);
    expect(bodies(start({ rdb }).snapshot())).toEqual(bodies(rdb));
  });
});

test("a file of Russet's keeps a lone value, and the draws of a Top-K list", () => {
  const [loaded, fresh] = [start({ rdb: fixture('russet.rdb') }), start()];
  expect(loaded.call('TDIGEST.BYRANK', 'lone', 0, 1)).toEqual(['2.5', 'inf']);
  fresh.call('TOPK.RESERVE', 'worn', 3, 4, 2, 0.9);
  for (let i = 0; i < 400; i++)
    for (const db of i < 200 ? [fresh] : [fresh, loaded]) db.call('TOPK.ADD', 'worn', `item ${(i * i) % 23}`);
  expect(loaded.callBytes('DUMP', 'worn')).toEqual(fresh.callBytes('DUMP', 'worn'));
});

test('the commands and settings are declared as in Redis', () => {
  const { commands, config } = JSON.parse(fixture('commands.json'));
  const db = start();
  expect(db.call('COMMAND', 'LIST', 'FILTERBY', 'MODULE', 'bf')).toHaveLength(commands.length);
  const flat = (value) => (value.constructor === Object ? Object.entries(value).flat().map(flat) : value);
  for (const { name, arity, flags, firstKey, lastKey, keyStep, aclCategories, tips, keySpecs } of commands) {
    const expected = [
      name,
      arity,
      flags,
      firstKey,
      lastKey,
      keyStep,
      aclCategories,
      tips,
      keySpecs.map(flat),
      [],
    ];
    expect(db.call('COMMAND', 'INFO', name)).toEqual([expected]);
  }
  for (const setting of Object.entries(config)) expect(db.call('CONFIG', 'GET', setting[0])).toEqual(setting);
});
