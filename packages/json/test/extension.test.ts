import { FeedTarget, SlicedSave } from '@russet/keyspace/host';
import { moduleItems, readRdb } from '@russet/rdb';
import { describe, expect, test } from 'vitest';
import { rawClient } from '../../../tests/support/recorded';
import { payloadOf, start } from './support';

const nested = (depth, inside = '') => '['.repeat(depth) + inside + ']'.repeat(depth);
const listOf = (count, make) => Array.from({ length: count }, (_, i) => make(i));

function holding(text, options) {
  const db = start(options);
  db.call('JSON.SET', 'k', '$', text);
  return db;
}

/** The commands that replicas are sent from now on, with spaces between their words. */
function feedOf(db) {
  const sent = [];
  const note = (unit) =>
    sent.push(
      String(unit)
        .replace(/[*$]\d+\r\n/g, '')
        .trim()
        .replaceAll('\r\n', ' ')
        .replace('SELECT 0 ', ''),
    );
  db.core.feed.subscribe(FeedTarget.Replicas, note, expect.unreachable);
  return sent;
}

describe('formats', () => {
  const TEXT = '{"a":[null,true,-7,2.5],"é":"x"}';
  const TREE = [32, 2, 128, 'a', 64, 4, 1, 16, '1', 8, -7, 4, { double: 2.5 }, 128, 'é', 2, 'x'];
  const cbor = (hex) => payloadOf(4, Buffer.from(hex, 'hex'));

  test.for([
    ['0', payloadOf(0, ...TREE)],
    ['2', payloadOf(2, TEXT, 0)],
    ['2 with an index', payloadOf(2, TEXT, 1, 'index', 'key')],
    ['3', payloadOf(3, TEXT)],
    ['4', cbor('a2616184f6f526f9410062c3a96178')],
  ])('version %s loads', ([, payload]) => {
    const db = start();
    db.call('RESTORE', 'k', 0, payload);
    expect(db.call('JSON.GET', 'k')).toBe(TEXT);
  });

  test.for([
    ['version 1', payloadOf(1, '1')],
    ['a later version', payloadOf(5, Buffer.of(1))],
    ['a surplus item', payloadOf(3, '1', 0)],
    ['a count that nothing follows', cbor('9b00ffffffffffffff')],
    ['a length that nothing follows', cbor('7a7fffffff')],
    ['bytes after the value', cbor('0101')],
    ['an indefinite length', cbor('9f01ff')],
    ['a name that is no string', cbor('a10101')],
    ['a string that is not UTF-8', cbor('61ff')],
    ['infinity', cbor('f97c00')],
    ['NaN in a packed array', cbor('d85442017e')],
    ['half an element', cbor('d84d43010203')],
    ['an unknown tag', cbor('c14101')],
    ['deep CBOR', cbor(`${'81'.repeat(100_000)}01`)],
    ['deep text', payloadOf(3, nested(50_000))],
    ['a deep tree', payloadOf(0, ...listOf(2000, () => [64, 1]).flat(), 1)],
  ])('a payload with %s is refused', ([, payload]) => {
    expect(() => start().call('RESTORE', 'k', 0, payload)).toThrow('Bad data format');
  });

  test('a file for an older Redis has text, with all the digits of packed floats', () => {
    const db = holding('{"v":[256.75],"n":1.0}');
    const chunks = [];
    const save = new SlicedSave(db.core, (chunk) => chunks.push(chunk), { version: 12 });
    while (!save.step(0));
    const { value } = [...readRdb(Buffer.concat(chunks))].find(({ kind }) => kind === 'key');
    expect(value.module).toEqual({ name: 'ReJSON-RL', version: 3 });
    expect(Array.from(moduleItems(value.body), (item) => String(item.value))).toEqual([
      '{"v":[256.75],"n":1.0}',
    ]);
  });
});

describe('limits', () => {
  test('no command nests a document more than 127 deep', () => {
    const db = holding(nested(126));
    const inmost = `$${'[0]'.repeat(125)}`;
    expect(() => db.call('JSON.SET', 'k', '$', nested(1e6))).toThrow('recursion limit exceeded');
    expect(() => db.call('JSON.ARRAPPEND', 'k', inmost, '[[]]')).toThrow('recursion limit exceeded');
    expect(db.call('JSON.MERGE', 'k', inmost, '{"a":{"b":{}}}')).toBe(null);
    expect(db.call('JSON.SET', 'k', inmost, nested(3))).toBe(null);
    expect(db.call('JSON.ARRAPPEND', 'k', inmost, '[]')).toEqual([1]);
    expect(db.call('JSON.GET', 'k')).toBe(nested(127));
  });

  test('a path has 65,536 bytes, and filters 64 deep', () => {
    const db = holding('[1]');
    expect(db.call('JSON.GET', 'k', `$.${'a'.repeat(65_534)}`)).toBe('[]');
    expect(() => db.call('JSON.GET', 'k', `$.${'a'.repeat(65_535)}`)).toThrow('65536 bytes at most');
    const grouped = (depth) => `$[?${'('.repeat(depth - 1)}@${')'.repeat(depth - 1)}]`;
    expect(db.call('JSON.GET', 'k', grouped(64))).toBe('[1]');
    for (const path of [grouped(65), `$${'[?@'.repeat(10_000)}`])
      expect(() => db.call('JSON.GET', 'k', path)).toThrow('nested 64 deep at most');
    expect(db.call('JSON.GET', 'k', `$[?${'@==0||'.repeat(10_000)}@==1]`)).toBe('[1]');
  });

  test.for([
    ['descents', `$${'..*'.repeat(40)}.none`],
    ['unions', `$${'[0,0]'.repeat(60)}`],
    ['filters', `$${'..[?@'.repeat(30)}.none${']'.repeat(30)}`],
  ])('a path whose %s multiply is stopped before it changes anything', ([, path]) => {
    const db = holding(nested(100, '1'));
    expect(() => db.call('JSON.DEL', 'k', path)).toThrow('too many steps');
    expect(db.call('JSON.GET', 'k')).toBe(nested(100, '1'));
  });

  test('a pattern that would backtrack for ever is answered', () => {
    const db = holding(JSON.stringify([`${'a'.repeat(50_000)}!`, 'aaa']));
    expect(db.call('JSON.GET', 'k', '$[?(@ =~ "^(a+|a*a)+$")]')).toBe('["aaa"]');
  });

  test('a wildcard cannot write more than maxmemory at once', () => {
    const db = holding(JSON.stringify(listOf(1000, () => 0)), { config: { maxmemory: '8mb' } });
    expect(() => db.call('JSON.SET', 'k', '$[*]', `"${'x'.repeat(100_000)}"`)).toThrow('OOM');
    expect(db.call('JSON.GET', 'k', '[0]')).toBe('0');
  });
});

describe('replicas', () => {
  test('get a command that failed half way, and none that changed nothing', () => {
    const db = holding('{"a":1,"b":9223372036854775807}');
    const sent = feedOf(db);
    db.call('JSON.DEL', 'k', '$.none');
    expect(() => db.call('JSON.NUMINCRBY', 'k', '$.b', 1)).toThrow('overflow');
    expect(() => db.call('JSON.NUMINCRBY', 'k', '$.*', 1)).toThrow('overflow');
    expect([db.call('JSON.GET', 'k', 'a'), sent]).toEqual(['2', ['JSON.NUMINCRBY k $.* 1']]);
  });

  test('do not get the part of a JSON.MSET that an earlier part left without a place', () => {
    const db = holding('[1]');
    const sent = feedOf(db);
    db.call('JSON.MSET', 'k', '$', '{}', 'k', '$[0]', '2', 'k', '$.a', '3');
    expect([db.call('JSON.GET', 'k'), sent]).toEqual(['{"a":3}', ['JSON.MSET k $ {} k $.a 3']]);
  });
});

test('ACL covers the keys that JSON.MGET and JSON.DEBUG do not declare', () => {
  const db = holding('1');
  db.call('ACL', 'SETUSER', 'ann', 'on', 'nopass', '~mine', '+@all');
  const ann = rawClient(db.core);
  ann.call('AUTH', 'ann', '');
  expect(ann.call('JSON.MGET', 'mine', '$')).toBe('*1\r\n$-1\r\n');
  expect(ann.call('JSON.MGET', 'mine', 'k', '$')).toMatch(/^-NOPERM/);
  expect(ann.call('JSON.DEBUG', 'MEMORY', 'k')).toMatch(/^-NOPERM/);
});

test('a name after a dot may have the signs of arithmetic', () => {
  expect(holding('{"a+b-c/d%e^f":1}').call('JSON.GET', 'k', '$.a+b-c/d%e^f')).toBe('[1]');
});

test.for([
  ['a small record', { id: 1, name: 'Ann Lee', tags: ['a', 'b'] }],
  ['records', listOf(2000, (id) => ({ id, name: `item ${id}`, price: id / 100, tags: ['a'] }))],
  ['digits', listOf(20_000, (i) => i % 10)],
  ['pairs', listOf(5000, (i) => [i % 10, 0.5])],
  ['empty objects', listOf(5000, () => ({}))],
  ['many names', Object.fromEntries(listOf(5740, (i) => [`k${i}`, 1]))],
  ['names of two characters', Object.fromEntries(listOf(720, (i) => [(i + 36).toString(36), 1]))],
  ['strings just over a run', listOf(50, () => 'x'.repeat(1025))],
])('%s take at most twice their text', ([, value]) => {
  const text = JSON.stringify(value);
  expect(holding(text).call('MEMORY', 'USAGE', 'k')).toBeLessThanOrEqual(2 * text.length);
});

test('documents stay off the JavaScript heap, and one that has shrunk is flat again', () => {
  const db = start();
  const list = JSON.stringify(listOf(200, (id) => ({ id })));
  for (let i = 0; i < 500; i++) db.call('JSON.SET', `k${i}`, '$', list);
  const { objectBytes } = db.core.context.heap;
  expect(objectBytes / 500).toBeLessThan(200);
  for (let i = 0; i < 500; i++) db.call('JSON.ARRTRIM', `k${i}`, '$', 0, 3);
  expect(db.core.context.heap.objectBytes / 500).toBeLessThan(20);
  expect(db.call('MEMORY', 'USAGE', 'k0')).toBeLessThanOrEqual(64);
});
