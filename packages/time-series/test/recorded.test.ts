import { readRdb } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { replayRecordings } from '../../../tests/support/recorded';
import { timeSeries } from '../src/extension';
import { fixture, start } from './support';

const rdb = fixture('redis-8.8.rdb');

replayRecordings(JSON.parse(fixture('recorded.json')), [timeSeries]);

describe("Redis's file", () => {
  replayRecordings(JSON.parse(fixture('redis-8.8.rdb.json')), [timeSeries], { rdb });

  const bodies = (file) => {
    const found = {};
    for (const { kind, key, value } of readRdb(file)) if (kind === 'key') found[key] = value.body.latin1();
    return found;
  };

  test('is saved to the same bytes', () => {
    const db = start({ rdb });
    const [ours, theirs] = [bodies(db.snapshot()), bodies(rdb)];
    // Redis leaves whatever was in memory after the last uncompressed sample.
    const keys = Object.keys(theirs).filter((key) => db.info(key).chunkType === 'compressed');
    expect(keys).toHaveLength(15);
    for (const key of keys) expect(ours[key], key).toBe(theirs[key]);
    expect(start({ rdb: db.snapshot() }).digest()).toBe(db.digest());
  });

  test.for([
    ['ts:compressed', 'CHUNK_SIZE 128 DUPLICATE_POLICY LAST IGNORE 0 0.5 LABELS set saved enc packed'],
    ['ts:nan', 'CHUNK_SIZE 4096'],
  ])('has the bytes that the samples of %s give here', ([key, options]) => {
    const db = start();
    db.run(`TS.CREATE ${key} ${options}`);
    for (const sample of start({ rdb }).call('TS.RANGE', key, '-', '+')) db.call('TS.ADD', key, ...sample);
    expect(bodies(db.snapshot())[key]).toBe(bodies(rdb)[key]);
  });

  test('has the state that the same rules reach here', () => {
    const [loaded, db] = [start({ rdb }), start()];
    db.run('TS.CREATE ts:source LABELS set source');
    for (const [target, duration, aggregator, align] of loaded.info('ts:source').rules)
      db.run(
        `TS.CREATE ${target}; TS.CREATERULE ts:source ${target} AGGREGATION ${aggregator} ${duration} ${align}`,
      );
    for (const sample of loaded.run('TS.RANGE ts:source - +')) db.call('TS.ADD', 'ts:source', ...sample);
    expect(bodies(db.snapshot())['ts:source']).toBe(bodies(rdb)['ts:source']);
    for (const each of [loaded, db]) each.run('TS.ADD ts:source 6700 3; TS.ADD ts:source 9000 4');
    for (const [target] of loaded.info('ts:source').rules)
      expect(loaded.run(`TS.RANGE ${target} - + LATEST`)).toEqual(db.run(`TS.RANGE ${target} - + LATEST`));
  });
});

test("commands and settings are declared as Redis's are", () => {
  const db = start();
  const { commands, config } = JSON.parse(fixture('commands.json'));
  for (const { name, arity, flags, firstKey, lastKey, keyStep, aclCategories, tips, keySpecs } of commands) {
    const [info] = db.call('COMMAND', 'INFO', name);
    expect(info.slice(0, 8)).toEqual([name, arity, flags, firstKey, lastKey, keyStep, aclCategories, tips]);
    expect(info[8].map((spec) => spec[1])).toEqual(keySpecs.map((spec) => spec.flags));
  }
  for (const entry of Object.entries(config)) expect(db.call('CONFIG', 'GET', entry[0])).toEqual(entry);
  expect([timeSeries.commands.length, timeSeries.settings.length]).toEqual([
    commands.length,
    Object.keys(config).length,
  ]);
});
