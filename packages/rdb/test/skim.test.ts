import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RDB_FIXTURES } from '../../../tests/support';
import { RdbReader, readRdb, Skimmer } from '../src';
import { written } from './contents';
import { SAMPLES } from './samples';

/** All that a meter hears of a file that comes in chunks of this size, and where each key lies. */
function measured(file, chunkSize) {
  const heard = [];
  let isOpen = false;
  const skimmer = new Skimmer({
    open({ type }) {
      isOpen = true;
      heard.push(`type ${type}`);
    },
    string: (length) => heard.push(length),
    number: () => heard.push('number'),
    index: (index) => heard.push(`at ${index}`),
  });
  const reader = new RdbReader({}, skimmer);
  let skimmed = 0;
  const drain = () => {
    for (let record = reader.next(); record; record = reader.next()) {
      if (record.kind !== 'key') continue;
      const { key, offset, size, value } = record;
      if (isOpen) skimmed++;
      else skimmer.measure(value);
      isOpen = false;
      heard.push([key.latin1(), offset, size, value.module?.name, value.stream?.pendingCount].join());
    }
  };
  for (let at = 0; at < file.length; at += chunkSize) {
    reader.feed(file.subarray(at, at + chunkSize));
    drain();
  }
  reader.end();
  drain();
  return { heard, skimmed };
}

function expectSameInChunks(file, sizes) {
  const whole = measured(file, file.length);
  expect(whole.skimmed).toBe(0);
  for (const size of sizes) expect(measured(file, size).heard, `chunks of ${size}`).toEqual(whole.heard);
}

test.each(SAMPLES)('a $name measures the same skimmed as read whole', ({ cell }) => {
  const file = written({}, (writer) => {
    for (const key of ['first', 'second']) writer.key({ db: 0, key, value: cell, expiresAt: 5 });
  });
  expectSameInChunks(file, [1, 2, 3, 7, 64]);
  expect(measured(file, 1).skimmed).toBeGreaterThan(0);
  expect(() => measured(file.subarray(0, -10), 1)).toThrow(/cut short/);
});

test("so do an array and a module's value", () => {
  const array = '\x1c\x01a\x03\x01\x05\x01\x00\x08long one\x02\x01\x07\0\0\0\0\0\0\0\x05\x03\xc0\x0c';
  const module = '\x07\x01m\x81\x45\xe2\x52\x38\xdf\x91\x2c\x03\x02\x09\x05\x03abc\x03\0\0\0\0\x00';
  const file = Buffer.from(`REDIS0014${array}${module}\xff\0\0\0\0\0\0\0\0`, 'latin1');
  expect(measured(file, 1).heard.join(' ')).toBe(
    'type 28 at 1 8 at 2 at 5 2 a,9,31,, type 7 number 3 number m,40,25,ReJSON-RL,',
  );
  expectSameInChunks(file, [1, 2, 5]);
});

test.skipIf(!RDB_FIXTURES)('and so does every sound fixture', () => {
  const files = readdirSync(RDB_FIXTURES)
    .filter((name) => name.endsWith('.expected.json'))
    .map((name) => readFileSync(join(RDB_FIXTURES, name.replace('.expected.json', '.rdb'))))
    .filter((file) => file.length < 100_000 && [...readRdb(file)].length > 0);
  expect(files.length).toBeGreaterThan(50);
  for (const file of files) expectSameInChunks(file, [7]);
});
