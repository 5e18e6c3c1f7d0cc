import { Slice } from '@russet/bytes';
import { expect, test } from 'vitest';
import { ReplyWriter } from '../src';

function written(write, protocol = 2) {
  const reply = new ReplyWriter();
  reply.protocol = protocol;
  write(reply);
  return new Slice(reply.view()).latin1().replaceAll('\r\n', '|');
}

test.each([
  ['integer', -(2n ** 63n), ':-9223372036854775808|'],
  ['integer', 99, ':99|'],
  ['integer', 100, ':100|'],
  ['bulkInteger', -10, '$3|-10|'],
  ['bulk', new Slice(Uint8Array.of(1, 255, 0, 2), 1, 3), '$2|\xff\0|'],
  ['texts', ['', 'a'], '*2|$0||$1|a|'],
  ['status', 'a\r\n+OK', '+a  +OK|'],
  ['error', 'ERR a\nb', '-ERR a b|'],
  ['null', undefined, '$-1|', '_|'],
  ['nullArray', undefined, '*-1|', '_|'],
  ['boolean', true, ':1|', '#t|'],
  ['double', 0.1, '$3|0.1|', ',0.1|'],
  ['double', -Infinity, '$4|-inf|', ',-inf|'],
  ['bigNumber', '12', '$2|12|', '(12|'],
  ['verbatim', 'hi', '$2|hi|', '=6|txt:hi|'],
  ['map', 2, '*4|', '%2|'],
  ['set', 2, '*2|', '~2|'],
  ['push', 2, '*2|', '>2|'],
])('%s of %s', (method, value, resp2, resp3 = resp2) => {
  expect([2, 3].map((protocol) => written((reply) => reply[method](value), protocol))).toEqual([
    resp2,
    resp3,
  ]);
});

test.each([0, 9, 10, 99, 100, 1000])('a count of %i can be filled in afterwards, inside another', (count) => {
  const text = written((reply) => {
    const outer = reply.defer();
    const inner = reply.defer();
    for (let i = 0; i < count; i++) reply.ok();
    reply.endArray(inner, count);
    reply.endArray(outer, 1);
  });
  expect(text).toBe(`*1|*${count}|${'+OK|'.repeat(count)}`);
});

test('what has been taken is not overwritten', () => {
  const reply = new ReplyWriter();
  reply.integer(1);
  const taken = reply.take();
  reply.integer(2);
  expect(String(new Slice(taken))).toBe(':1\r\n');
});

test('past its limit a writer stops growing, and does not throw', () => {
  const reply = new ReplyWriter();
  reply.limit = 1000;
  const mark = reply.defer();
  for (let i = 0; i < 1000; i++) reply.text('element');
  reply.endArray(mark, 1000);
  expect([reply.overflowed, reply.bytes.length]).toEqual([true, 1000]);
});

test('writers that take turns with large buffers never share one', () => {
  const writers = [1, 2, 3].map(() => new ReplyWriter());
  for (const size of [20_000, 300_000, 20_000]) {
    for (const [i, writer] of writers.entries()) writer.raw(new Uint8Array(size).fill(i));
    expect(writers.map((writer) => [...new Set(writer.view())])).toEqual([[0], [1], [2]]);
    for (const writer of writers) writer.clear();
  }
});
