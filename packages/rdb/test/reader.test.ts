import { buildZiplist, Listpack } from '@russet/bytes/internals';
import { Context } from '@russet/containers';
import { RdbReader, readDump, readRdb, readRdbStream, toCell, toData } from '@russet/rdb';
import { describe, expect, test, vi } from 'vitest';
import { RecordParser } from '../src/read/record-parser';
import { contentsOf, written } from './contents';
import { cutsEvery, outcomesOf } from './outcomes';
import { string, writeSamples } from './samples';

const FILE = written({}, writeSamples);

/** Numbers are bytes, arrays are spliced in, and strings and typed arrays get a one-byte len. */
function bytesOf(...parts) {
  const encode = (part) =>
    typeof part === 'number' || Array.isArray(part) ? part : [part.length, ...Buffer.from(part)];
  return Uint8Array.from(parts.flatMap(encode));
}

const NO_CHECKSUM = Array(8).fill(0);
const listpack = (...elements) => new Listpack(elements).toBytes();
const payloadOf = (...parts) => bytesOf(...parts, 15, 0, NO_CHECKSUM);
const fileOf = (header, ...parts) => bytesOf([...Buffer.from(header)], ...parts, 255, NO_CHECKSUM);
const valuesIn = (file) => contentsOf(file).keys.map(({ value }) => value);

function* reusedChunks(file, size) {
  const buffer = Buffer.alloc(size);
  for (let at = 0; at < file.length; at += size) {
    yield buffer.subarray(0, file.copy(buffer, 0, at, at + size));
    buffer.fill(0xee);
  }
}

describe('streaming', () => {
  test.each([1, 7, 1000])('chunks of %i bytes in one reused buffer read as the whole does', (size) => {
    expect(contentsOf(reusedChunks(FILE, size))).toEqual(contentsOf(FILE));
  });

  test('the records tile the file', async () => {
    let next = 0;
    await readRdbStream(
      ReadableStream.from([FILE.subarray(0, 99), FILE.subarray(99)]),
      ({ offset, size }) => {
        expect(offset).toBe(next);
        next += size;
      },
    );
    expect(next).toBe(FILE.length);
  });

  test('records are safe to keep', async () => {
    const plain = ({ kind, key, value, ...rest }) =>
      kind === 'key'
        ? { ...rest, key: `${key}`, body: value.body.latin1(), data: toData(value, String) }
        : kind;
    for (const file of [FILE, written({ version: 9 }, writeSamples)]) {
      const atTheTime = Array.from(readRdb(file), plain);
      const kept = [];
      await readRdbStream(
        ReadableStream.from(cutsEvery(50, file).map((at) => file.subarray(at, at + 50))),
        (record) => kept.push(record),
      );
      expect(new Set(atTheTime.map(({ key }) => key)).size).toBeGreaterThan(10);
      expect([...readRdb(reusedChunks(file, 50))].map(plain)).toEqual(atTheTime);
      expect(kept.map(plain)).toEqual(atTheTime);
    }
  });

  test('bytes after the end are left alone', () => {
    const reader = new RdbReader();
    reader.feed(Buffer.concat([FILE, Buffer.from('*1\r\n')]));
    while (reader.next());
    expect([reader.finished, reader.offset]).toEqual([true, FILE.length]);
  });

  test('a long value is not parsed again for each chunk', () => {
    const file = Buffer.from(fileOf('REDIS0009', 1, 'k', [0x80, 0, 4, 0, 0], Array(2 ** 19).fill(1)));
    const read = vi.spyOn(RecordParser.prototype, 'read');
    expect(valuesIn(reusedChunks(file, 1024))[0]).toHaveLength(2 ** 18);
    expect(read.mock.calls.length).toBeLessThan(30);
    read.mockRestore();
  });

  test('every cut is reported as one', () => {
    for (let length = 0; length < FILE.length; length += 3) {
      expect(() => [...readRdb(FILE.subarray(0, length))]).toThrow(`cut short at ${length} bytes`);
    }
  });
});

describe('what no real file at hand has', () => {
  test('templates, in files and in payloads', () => {
    const file = fileOf(
      'REDIS0015',
      242,
      7,
      2,
      'a',
      'bb',
      30,
      'k1',
      listpack(7, 'x', 1),
      32,
      'k2',
      7,
      'x',
      '1',
    );
    const fields = [
      ['a', 'x'],
      ['bb', '1'],
    ];
    expect(valuesIn(file)).toEqual([fields, fields]);
    for (const payload of [
      payloadOf(29, 0, listpack('a', 'bb'), listpack(9, 'x', 1)),
      payloadOf(31, 1, 2, 'a', 'bb', 'x', '1'),
    ]) {
      expect(toData(readDump(payload).value, String).value).toEqual(fields);
      expect(toCell(readDump(payload).value).view()).toEqual(listpack(...fields.flat()));
    }
  });

  test('an expiry in seconds, and key metadata', () => {
    const file = fileOf('REDIS0013', 253, [1, 0, 0, 0], 243, 1, [1, 2, 3, 4], 5, 'item', 0, 0, 'k', 'v');
    const [, record] = readRdb(file);
    expect(record).toMatchObject({ expiresAt: 1000, metadata: { length: 12 } });
  });

  test("Valkey's slot import", () => {
    const [, record] = readRdb(fileOf('VALKEY080', 243, 'job', 1, 5, 9));
    expect(record).toMatchObject({ kind: 'slot-import', ranges: [[5, 9]] });
  });
});

describe('damage', () => {
  const huge = [0x81, 0, 0, 1, 0, 0, 0, 0, 0];

  test.each([
    ['"a" is in the set twice', [2, 2, 'a', 'a']],
    ['"1" is in the set twice', [20, listpack(1, 2, 1)]],
    ['"f" is in the hash twice', [13, buildZiplist(['f', '1', 'f', '2'])]],
    ['the last element of a hash is incomplete', [16, listpack('f', 'v', 'g')]],
    ['a sorted set is out of order', [17, listpack('a', 2, 'b', 1)]],
    ['a sorted set is out of order', [17, listpack(9, 1, 10, 1)]],
    ['a score is not a number', [17, listpack('a', 'one')]],
    ['a score is not a number', [3, 1, 'a', 253]],
    ['a deadline is not an integer', [23, listpack('f', 'v', 'soon')]],
    ['the deadline -1 is out of range', [23, listpack('f', 'v', -1)]],
    ['not in the order of their deadlines', [23, listpack('f', 'v', 0, 'g', 'v', 5)]],
    ['a hash does not fit its template', [29, 1, 1, 'a', listpack(0, 'x', 'y')]],
    ['a template that was not defined', [32, 1]],
    ['unknown kind of quicklist node 3', [18, 1, 3, 'x']],
    ['unknown value type 8', [8]],
    ['LZF data states an impossible length', [0, 0xc3, 1, huge, 0]],
    ['the payload is cut short', [0, huge]],
    ['the payload is cut short', [2, huge, 'a']],
    ['the set is empty', [2, 0]],
  ])('%s', (reason, parts) => {
    expect(() => toCell(readDump(payloadOf(...parts)).value)).toThrow(reason);
  });

  test.each([
    ['"a" is in the set twice', 2, [3, 'a', 'b', 'a']],
    ['"f" is in the hash twice', 4, [2, 'f', '1', 'f', '2']],
    ['"m" is in the zset twice', 3, [2, 'm', '1', 'm', '2']],
    ['a score is not a number', 3, [3, 'm', '1', 'm', '2', 'n', 253]],
    ['an LZF copy starts before the data', 2, [3, 'a', 'a', 0xc3, 2, 3, 0x20, 0]],
    ['LZF data makes 1 bytes, not the stated 3', 0, [0xc3, 2, 3, 0, 97]],
    ['LZF data states an impossible length', 0, [0xc3, 2, 0, 0, 97]],
    ['unknown string encoding 196', 2, [3, 'a', 'a', 0xc4]],
    ['a length of over 4 GB is stated', 0, [huge]],
  ])('%s, wherever the chunks are cut', (reason, type, parts) => {
    const file = fileOf('REDIS0011', type, 'k', ...parts);
    for (const cuts of [undefined, cutsEvery(1, file), ...cutsEvery(1, file).map((cut) => [cut])]) {
      expect(outcomesOf(file, new Context(), cuts)).toEqual([
        { code: 'corrupt', fault: `${reason} (key "k", offset 9)` },
      ]);
    }
  });

  test('an error carries its offset and key, and shows the key safely', () => {
    const file = fileOf('REDIS0011', 0, 'a', 'b', 2, '\x1b"\n', 2, 'm', 'm');
    expect(() => [...readRdb(file)]).toThrow(
      expect.objectContaining({
        code: 'corrupt',
        offset: 14,
        key: Uint8Array.of(27, 34, 10),
        message: '"m" is in the set twice (key "\\x1b\\"\\x0a", offset 14)',
      }),
    );
  });

  test.each([
    ['SQLite fo', 'corrupt'],
    ['REDIS0016', 'version'],
    ['REDIS0080', 'version'],
    ['VALKEY081', 'version'],
  ])('the header %s is refused', (header, code) => {
    expect(() => [...readRdb(fileOf(header))]).toThrow(expect.objectContaining({ code }));
  });

  test('a wrong checksum is found unless that is turned off', () => {
    const file = written({}, (writer) => writer.key({ db: 0, key: 'k', value: string('v') }));
    file[file.length - 10]++;
    expect(() => [...readRdb(file)]).toThrow(expect.objectContaining({ code: 'checksum' }));
    expect([...readRdb(file, { verifyChecksum: false })].at(-1).kind).toBe('end');
  });
});
