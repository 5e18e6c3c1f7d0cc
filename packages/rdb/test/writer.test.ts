import { Slice } from '@russet/bytes';
import { Hash } from '@russet/containers';
import {
  dump,
  dumpFunctions,
  RdbType,
  RdbWriter,
  readDump,
  readFunctionDump,
  readRdb,
  toCell,
  toData,
} from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { contentsOf, rewritten, withoutEncodings, written } from './contents';
import { DEADLINE, SAMPLES, string, VERSIONS, writeSamples } from './samples';

const hex = (bytes) => Buffer.from(bytes).toString('hex');

/** The newest value type of each version. */
const NEWEST_TYPES = { 9: 15, 10: 19, 11: 21, 12: 25, 13: 26, 14: 28 };

describe.each(VERSIONS)('version %i', (version) => {
  const file = written({ version }, writeSamples);

  test('holds the same data as the newest, in types that it has', () => {
    const held = SAMPLES.filter(({ since }) => since <= version).map(({ name }) => name);
    const newest = withoutEncodings(contentsOf(written({}, writeSamples)));
    expect(withoutEncodings(contentsOf(file)).keys).toEqual(
      newest.keys.filter(({ key }) => held.includes(key)),
    );
    const types = Array.from(readRdb(file), (record) => (record.kind === 'key' ? record.value.type : 0));
    expect(Math.max(...types)).toBe(NEWEST_TYPES[version]);
  });

  test.each(SAMPLES.filter(({ since }) => since > version))(
    'refuses a $name and goes on',
    ({ name, cell }) => {
      const rest = written({ version }, (writer) => {
        expect(() => writer.key({ db: 0, key: name, value: cell })).toThrow(
          new RegExp(`^RDB version ${version} cannot hold .* \\(key "${name}"\\)$`),
        );
        writeSamples(writer);
      });
      expect(hex(rest)).toBe(hex(file));
    },
  );
});

test.each(SAMPLES.filter(({ name }) => !/large (hash|set)/.test(name)))(
  'a $name restores to the same dump',
  ({ cell }) => {
    const payload = dump(cell);
    const restored = toCell(readDump(payload).value, cell.context);
    restored.object?.check();
    expect(restored.encoding).toBe(cell.encoding);
    expect(hex(dump(restored))).toBe(hex(payload));
  },
);

test('the payload of a string is that of Redis 8.8', () => {
  expect(hex(dump(string('bar')))).toBe('00036261720e0094e5911fbd55e966');
});

test('a hash that has lost its TTLs fits an older version', () => {
  const hash = new Hash();
  hash.set('f', 'v');
  hash.allowDeadlines();
  const { value } = readDump(dump(hash.cell, { version: 11 }));
  expect(toData(value, String)).toEqual({ type: 'hash', value: [['f', 'v']] });
});

test('loading chooses the encoding by the limits of the context', () => {
  const encodingsUnder = (limits) =>
    SAMPLES.filter(({ name }) => /^(small|intset)/.test(name)).map(
      ({ cell }) => toCell(readDump(dump(cell)).value, limits).object !== undefined,
    );
  expect(encodingsUnder({})).toEqual(Array(6).fill(false));
  const none = { hashMaxListpackEntries: 1, setMaxIntsetEntries: 1, setMaxListpackEntries: 1 };
  expect(encodingsUnder({ ...none, zsetMaxListpackEntries: 1, listMaxListpackSize: 1 })).toEqual(
    Array(6).fill(true),
  );
});

test('attributes belong to their own key, and survive a copy', () => {
  const attributes = [
    { expiresAt: 2n ** 63n - 1n, idleSeconds: 2 ** 33 },
    { frequency: 200 },
    { expiresAt: DEADLINE },
    {},
  ];
  const file = written({}, (writer) => {
    for (const each of attributes) writer.key({ db: 7, key: 'k', value: string('v'), ...each });
  });
  const read = [];
  for (const record of readRdb(rewritten(file))) {
    if (record.kind !== 'key') continue;
    const { expiresAt, idleSeconds, frequency } = record;
    read.push({ expiresAt, idleSeconds, frequency });
  }
  expect(read).toEqual(attributes);
});

test('compression and the checksum can be turned off', () => {
  const payload = dump(string('a'.repeat(30)), { compression: false, checksum: false });
  expect(hex(payload)).toBe(`001e${'61'.repeat(30)}0e00${'00'.repeat(8)}`);
  expect(readDump(payload).value.type).toBe(RdbType.String);
});

test('chunks reach the sink as the file grows', () => {
  let delivered = 0;
  const writer = new RdbWriter((chunk) => (delivered += chunk.length), { compression: false });
  const value = string('x'.repeat(1000));
  for (let i = 0; i < 3000; i++) writer.key({ db: 0, key: `${i}`, value });
  expect(writer.offset - delivered).toBeLessThanOrEqual(256 * 1024);
  writer.end();
  expect(delivered).toBe(writer.offset);
});

test('function payloads go both ways, from version 10', () => {
  const sources = ['#!lua name=a\n', `#!lua name=b\n${'--'.repeat(50)}`];
  expect(readFunctionDump(dumpFunctions(sources)).map(String)).toEqual(sources);
  expect(() => readFunctionDump(dump(string('x')))).toThrow('given type is not a function');
  expect(() => dumpFunctions([Slice.from('x')], { version: 9 })).toThrow('cannot hold a function library');
});

test.each([8, 15, 9.5])('version %d is not written', (version) => {
  expect(() => new RdbWriter(() => {}, { version })).toThrow('must be from 9 to 14');
});
