import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadRdb } from '@russet/keyspace/host';
import { dump } from '@russet/rdb';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  RawConnection,
  RDB_FIXTURES,
  REDIS_7_SERVER,
  REDIS_SERVER,
  startRedis,
} from '../../../../tests/support';
import { FIXTURE_NAMES, fixtureBytes, fixtureContents } from '../../../../tests/support/rdb-fixtures';
import { contentsOf, withoutEncodings, written } from '../../../rdb/test/contents';
import { SAMPLES, writeSamples } from '../../../rdb/test/samples';
import { contentsThrough } from './commands-view';
import { saved, start } from './support';

const REFUSALS = {
  'gen88-vectorset': /module type vectorset are not supported \(key ".+", offset \d+\)/,
  'librdb-module': /module type test__rdb are not supported \(key "key1", offset \d+\)/,
  'librdb-module_aux_v12': /module test__rdb is not supported \(offset \d+\)/,
  'librdb-module_aux_empty': /module graphdata is not supported \(offset \d+\)/,
  'hdt-stream_listpacks_1': /states 120 entries but has 118 \(key "trim"/,
  'replicator-function': /pre-release format/,
  'replicator-module': /pre-release format/,
};
const LOADABLE = FIXTURE_NAMES.filter((name) => !(name in REFUSALS));
const BEYOND_VERSION_10 = /array|hash-ttl|_hfe|expire_v12|gen88-mixed|idmp-nack/;

function loaded(name) {
  const engine = start();
  loadRdb(engine.core, fixtureBytes(name));
  return engine;
}

describe.skipIf(!RDB_FIXTURES)('real files in the engine', () => {
  test.each(LOADABLE)('%s gives the replies of Redis', (name) => {
    const { core, call } = loaded(name);
    core.check();
    expect(contentsThrough(call)).toEqual(fixtureContents(name));
  });

  test.each(Object.entries(REFUSALS))('%s is refused', (name, cause) => {
    expect(() => loaded(name)).toThrow(cause);
  });

  test('the files that Redis 8.8 cannot read', () => {
    expect(contentsThrough(loaded('gen70-backlen-16383').call)).toEqual(
      fixtureContents('gen88-backlen-16383'),
    );
    const { call } = loaded('hdt-valkey_hash2_with_hfe');
    expect(call('HPEXPIRETIME', 'hash2-hfe', 'FIELDS', 3, 'F1', 'F2', 'F3')).toEqual([
      2715785640000, 2400425640000, -1,
    ]);
  });
});

const READERS = [
  { redis: '8.8', program: REDIS_SERVER, version: 14, names: LOADABLE },
  {
    redis: '7.0',
    program: REDIS_7_SERVER,
    version: 10,
    names: LOADABLE.filter((name) => !BEYOND_VERSION_10.test(name)),
  },
];

for (const { redis, program, version, names } of READERS) {
  test.skipIf(!RDB_FIXTURES || !program)(
    `Redis ${redis} loads our version ${version} of each file`,
    async () => {
      const server = await startRedis(['--sanitize-dump-payload', 'yes'], program);
      onTestFinished(() => server.close());
      const connection = await RawConnection.open(server.port);
      const path = join(server.dir, 'dump.rdb');
      const dataIn = (file) => withoutEncodings(contentsOf(file, Date.now()));
      for (const name of names) {
        const file = saved(loaded(name).core, { version });
        writeFileSync(path, file);
        expect(await connection.call('DEBUG', 'RELOAD', 'NOSAVE'), name).toBe('+OK\r\n');
        await connection.call('SAVE');
        const savedByRedis = readFileSync(path);
        expect(savedByRedis.equals(file)).toBe(false);
        expect(dataIn(savedByRedis), name).toEqual(dataIn(file));
      }
      connection.close();
    },
  );
}

test.skipIf(!REDIS_7_SERVER)('Redis 7.0 loads the ziplists of our version 9', async () => {
  const server = await startRedis(['--sanitize-dump-payload', 'yes'], REDIS_7_SERVER);
  onTestFinished(() => server.close());
  const connection = await RawConnection.open(server.port);
  for (const { name, cell } of SAMPLES.filter(({ since }) => since === 9)) {
    const payload = dump(cell, { version: 9 });
    expect(await connection.call('RESTORE', name, 0, payload), name).toBe('+OK\r\n');
  }
  await connection.call('SAVE');
  const ours = written({ version: 9 }, writeSamples);
  const valuesIn = (file) => Object.fromEntries(contentsOf(file).keys.map(({ key, value }) => [key, value]));
  expect(valuesIn(readFileSync(join(server.dir, 'dump.rdb')))).toEqual(valuesIn(ours));
  connection.close();
});
