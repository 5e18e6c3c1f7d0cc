import { Context } from '@russet/containers';
import { dump, RdbError, RdbType, readDump, readRdb, toCell } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { RDB_FIXTURES } from '../../../tests/support';
import {
  FIXTURE_NAMES,
  FIXTURE_TIME,
  fixtureBytes,
  fixtureContents,
} from '../../../tests/support/rdb-fixtures';
import { contentsOf, rewritten, withoutEncodings } from './contents';
import { cutsEvery, outcomesOf } from './outcomes';

function expected(name) {
  const { functions, keys } = fixtureContents(name);
  const hasEncoding = ({ type }) => ['list', 'set', 'zset', 'hash', 'stream', 'array'].includes(type);
  return { functions, keys: keys.map((key) => (hasEncoding(key) ? key : { ...key, encoding: undefined })) };
}

const recordsOf = (file, kind) => [...readRdb(file)].filter((record) => record.kind === kind);

describe.skipIf(!RDB_FIXTURES)('real files', () => {
  test.each(FIXTURE_NAMES)('%s reads as in Redis, and again once rewritten', (name) => {
    const file = fixtureBytes(name);
    expect(contentsOf(file, FIXTURE_TIME)).toEqual(expected(name));
    expect(withoutEncodings(contentsOf(rewritten(file), FIXTURE_TIME))).toEqual(
      withoutEncodings(expected(name)),
    );
  });

  test.each([...FIXTURE_NAMES, 'hdt-valkey_hash2_with_hfe'])('%s builds the same in pieces', (name) => {
    const file = fixtureBytes(name);
    const context = new Context();
    expect(outcomesOf(file, context, cutsEvery(37, file))).toEqual(outcomesOf(file, context));
  });

  test.each(FIXTURE_NAMES.filter((name) => name.startsWith('gen88')))(
    '%s: each value whose order is defined is written back byte for byte',
    (name) => {
      for (const record of readRdb(fixtureBytes(name))) {
        if (record.kind !== 'key' || [2, 4, 24].includes(record.value.type)) continue;
        const key = record.key.latin1();
        const listCompressDepth =
          name === 'gen88-list-compressed' ? Number(/^depth(\d)/.exec(key)?.[1] ?? 1) : 0;
        const source = listCompressDepth ? toCell(record.value, { listCompressDepth }) : record.value;
        const { value } = readDump(dump(source, { compression: name !== 'gen88-list-compressed' }));
        // A small skiplist returns as a listpack; and the deadline before a listpackex is a hint, often stale.
        if (record.value.type === RdbType.SortedSet && value.type === RdbType.SortedSetListpack) continue;
        const from = value.type === RdbType.HashListpackEx ? 8 : 0;
        expect(value.body.latin1().slice(from), key).toBe(record.value.body.latin1().slice(from));
      }
    },
  );

  test('the backlen of Redis 7 is read, and written for the versions that expect it', () => {
    const [old, modern] = ['gen70', 'gen88'].map((origin) => fixtureBytes(`${origin}-backlen-16383`));
    expect(contentsOf(old)).toEqual(expected('gen88-backlen-16383'));
    const nodeIn = (file) => recordsOf(file, 'key')[0].value.part(0).latin1();
    expect(nodeIn(rewritten(old))).toBe(nodeIn(modern));
    expect(nodeIn(rewritten(modern, { version: 10 }))).toBe(nodeIn(old));
  });

  test("Valkey's hash with field TTLs", () => {
    expect(contentsOf(fixtureBytes('hdt-valkey_hash2_with_hfe')).keys[0].value).toEqual([
      ['F1', 'V1', 2715785640000],
      ['F2', 'V2', 2400425640000],
      ['F3', 'V3'],
    ]);
  });

  test.each([
    ['librdb-module', [['key1', 'test__rdb']], []],
    ['librdb-module_aux_v12', [['mykey', 'test__rdb']], ['test__rdb']],
    ['librdb-module_aux_empty', [], ['graphdata']],
  ])("%s: modules' data is named and passes through", (name, keys, auxModules) => {
    for (const file of [fixtureBytes(name), rewritten(fixtureBytes(name))]) {
      expect(contentsOf(file).keys.map(({ key, type }) => [key, type])).toEqual(keys);
      expect([...new Set(recordsOf(file, 'module-aux').map(({ module }) => module.name))]).toEqual(
        auxModules,
      );
    }
  });

  test.each([
    ['hdt-stream_listpacks_1', /states 120 entries but has 118 \(key "trim", offset \d+\)/],
    ['replicator-function', /function has the pre-release format/],
    ['replicator-module', /module type \w+ has a pre-release format \(key "\w+"/],
  ])('%s is refused with the cause', (name, cause) => {
    expect(() => contentsOf(fixtureBytes(name))).toThrow(RdbError);
    expect(() => contentsOf(fixtureBytes(name))).toThrow(cause);
  });
});
