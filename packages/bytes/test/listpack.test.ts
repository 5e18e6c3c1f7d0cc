import { describe, expect, test } from 'vitest';
import {
  Block,
  CorruptDataError,
  checkListpack,
  describeListpack,
  Heap,
  Listpack,
  listpackCount,
  listpackEnd,
  listpackFind,
  listpackFirst,
  listpackInit,
  listpackInsertPair,
  listpackMerge,
  listpackSeek,
  listpackSplit,
  Random,
  Slice,
  toLegacyListpack,
  validateListpack,
} from '../src/internals';

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const elementsOf = (listpack) => hex(listpack.toBytes().subarray(6, -1));

function framed(elements, count) {
  const bytes = Buffer.from(`000000000000${elements}ff`, 'hex');
  bytes.writeUInt32LE(bytes.length);
  bytes.writeUInt16LE(count, 4);
  return new Uint8Array(bytes);
}

const INTEGERS = [0n, 7n, 12n, 15n, 23n, 31n, 32n, 53n, 63n].flatMap((bits) =>
  [-1n, 0n, 1n].flatMap((step) => [(1n << bits) + step, -(1n << bits) + step].map(String)),
);
const STRINGS = [0, 1, 63, 64, 125, 126, 4095, 4096, 16378, 16379].map((length) => 'x'.repeat(length));
const VALUES = [...INTEGERS, ...STRINGS, '-0', '007', '1.5', 'field:1', 'field:2', 'yield:1'];

test.each([
  [127, '7f01'],
  [128, 'c08002'],
  [-1, 'dfff02'],
  [4096, 'f1001003'],
  [-32769, 'f2ff7fff04'],
  [2 ** 23, 'f30000800005'],
  [-(2n ** 63n), 'f4000000000000008009'],
  ['', '8001'],
  ['01', '82303103'],
  ['a'.repeat(126), `e07e${'61'.repeat(126)}0180`],
])('encodes %s as Redis does', (value, expected) => {
  expect(elementsOf(new Listpack([value]))).toBe(expected);
});

test('behaves like an array', () => {
  const random = new Random(1);
  const listpack = new Listpack();
  const model = [];
  for (let step = 0; step < 3000; step++) {
    const value = VALUES[random.below(VALUES.length)];
    const index = random.below(model.length);
    const action = model.length === 0 ? 0 : random.below(model.length > 30 ? 5 : 4);
    if (action <= 1) {
      listpack.insert(index + action, value);
      model.splice(index + action, 0, value);
    } else if (action === 2) {
      listpack.set(index - model.length, value);
      model[index] = value;
    } else {
      listpack.delete(index, action === 3 ? 1 : 9);
      model.splice(index, action === 3 ? 1 : 9);
    }
    listpack.check();
    const needle = VALUES[random.below(VALUES.length)];
    expect([listpack.length, listpack.at(index)?.toString(), listpack.indexOf(needle)]).toEqual([
      model.length,
      model[index],
      model.indexOf(needle),
    ]);
  }
  expect(listpack.toStrings()).toEqual(model);
});

test('walks to count from 65535 elements on', () => {
  const listpack = new Listpack(Array.from({ length: 65540 }, (_, i) => i));
  expect([listpack.length, listpack.integerAt(-1), hex(listpack.toBytes().subarray(4, 6))]).toEqual([
    65540,
    65539,
    'ffff',
  ]);
  expect(listpack.delete(0, 10).length).toBe(65530);
  listpack.check();
});

test('refuses an index that it does not have', () => {
  expect(() => new Listpack(['a']).set(1, 'b')).toThrow(RangeError);
});

test('describes each part of an element', () => {
  expect(new Listpack([300, 'hi']).describe()).toEqual({
    size: 14,
    count: 2,
    elements: [
      { offset: 6, kind: 'int13', headSize: 2, dataSize: 0, backlenSize: 1, value: '300' },
      { offset: 9, kind: 'string6', headSize: 1, dataSize: 2, backlenSize: 1, value: 'hi' },
    ],
  });
});

describe('in heap blocks that move', () => {
  const heap = new Heap();
  const valuesOf = (block) => describeListpack(block.bytes, block.start).elements.map(({ value }) => value);

  function pairs() {
    const block = new Block(heap, 8);
    listpackInit(block);
    for (const [field, value] of ['ab', 'b1', '1a']) {
      listpackInsertPair(block, listpackEnd(block.bytes, block.start), Slice.from(field), Slice.from(value));
    }
    return block;
  }

  test('a stride skips the values', () => {
    const { bytes, start } = pairs();
    const find = (needle) => listpackFind(bytes, start, listpackFirst(bytes, start), needle, 2);
    expect(find(Slice.from('b'))).toBe(listpackSeek(bytes, start, 2));
    expect([find(1), find(Slice.from('c'))]).toEqual([listpackSeek(bytes, start, 4), -1]);
  });

  test('splits and merges', () => {
    const head = pairs();
    const tail = new Block(heap, 8);
    listpackSplit(head, listpackSeek(head.bytes, head.start, 2), tail);
    expect([valuesOf(head).join(''), valuesOf(tail).join('')]).toEqual(['ab', 'b11a']);
    listpackMerge(head, listpackFirst(head.bytes, head.start), tail);
    expect([valuesOf(head).join(''), listpackCount(head.bytes, head.start)]).toEqual(['b11aab', 6]);
    for (const block of [head, tail]) checkListpack(block);
  });
});

describe('untrusted bytes', () => {
  test("converts to and from Redis 7's backlen", () => {
    const modern = new Listpack(['x'.repeat(16378)]).toBytes();
    const legacy = toLegacyListpack(modern);
    expect([hex(modern.subarray(-3)), hex(legacy.subarray(-4))]).toEqual(['7fffff', '00ffffff']);
    expect(validateListpack(legacy)).toEqual(modern);
    expect(validateListpack(modern)).toBe(modern);
  });

  test('get their shortest encodings', () => {
    expect(elementsOf(Listpack.fromBytes(framed('f1050003' + '813702' + 'e0016103', 3)))).toBe(
      '05010701816102',
    );
  });

  test.each([
    ['another size', framed('0101', 1).subarray(0, -1)],
    ['no end marker', framed('0101', 1).with(-1, 0)],
    ['unknown encoding', framed('f501', 1)],
    ['runs past the end', framed('f0ffffffff01', 1)],
    ['wrong backlen', framed('0102', 1)],
    ['1 elements, not 2', framed('0101', 2)],
  ])('are refused with "%s"', (message, bytes) => {
    expect(() => validateListpack(bytes)).toThrow(message);
  });

  test('with any one byte changed are refused or sound', () => {
    const original = new Listpack(['a', 5, -300, 2 ** 40, 'y'.repeat(130)]).toBytes();
    for (let at = 0; at < original.length; at++) {
      for (const byte of [0, 1, 0x7f, 0x80, 0xe0, 0xf0, 0xf4, 0xff]) {
        try {
          Listpack.fromBytes(original.with(at, byte)).check();
        } catch (error) {
          expect(error).toBeInstanceOf(CorruptDataError);
        }
      }
    }
  });
});
