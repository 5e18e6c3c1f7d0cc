import { describe, expect, test } from 'vitest';
import { encodeCommand, FrameDecoder, FrameError } from '../src';

const bytes = (text) => new Uint8Array(Buffer.from(text, 'latin1'));
const bulk = (text) => ({ type: 'bulk', bytes: bytes(text) });
const integer = (value) => ({ type: 'integer', value });

function decode(chunks, limits) {
  const decoder = new FrameDecoder(limits);
  const frames = [];
  for (const chunk of chunks) {
    decoder.write(bytes(chunk));
    for (let frame = decoder.read(); frame; frame = decoder.read()) frames.push(frame);
  }
  return frames;
}

const EXAMPLES = [
  ['+OK\r\n', { type: 'status', bytes: bytes('OK') }],
  ['-ERR no\r\n', { type: 'error', bytes: bytes('ERR no') }],
  ['!4\r\na\r\nb\r\n', { type: 'error', bytes: bytes('a\r\nb') }],
  [':-12\r\n', integer(-12)],
  [':9223372036854775807\r\n', integer(2n ** 63n - 1n)],
  ['(-123456789012345678901234567890\r\n', { type: 'bignumber', value: -123456789012345678901234567890n }],
  [',1.5e-3\r\n', { type: 'double', value: 0.0015, text: '1.5e-3' }],
  [',-inf\r\n', { type: 'double', value: -Infinity, text: '-inf' }],
  [',nan\r\n', { type: 'double', value: NaN, text: 'nan' }],
  ['#f\r\n', { type: 'boolean', value: false }],
  ['_\r\n', { type: 'null' }],
  ['$-1\r\n', { type: 'null' }],
  ['*-1\r\n', { type: 'null' }],
  ['$0\r\n\r\n', bulk('')],
  ['$4\r\n\r\n\0\xff\r\n', bulk('\r\n\0\xff')],
  ['=6\r\ntxt:hi\r\n', { type: 'verbatim', format: 'txt', bytes: bytes('hi') }],
  [
    '*2\r\n*0\r\n~1\r\n:1\r\n',
    {
      type: 'array',
      items: [
        { type: 'array', items: [] },
        { type: 'set', items: [integer(1)] },
      ],
    },
  ],
  ['%1\r\n$1\r\nk\r\n:2\r\n', { type: 'map', items: [bulk('k'), integer(2)] }],
  ['>1\r\n$1\r\nm\r\n', { type: 'push', items: [bulk('m')] }],
  [
    '|1\r\n:1\r\n:2\r\n*1\r\n|1\r\n:3\r\n:4\r\n:5\r\n',
    {
      type: 'array',
      attributes: [integer(1), integer(2)],
      items: [{ ...integer(5), attributes: [integer(3), integer(4)] }],
    },
  ],
];

describe('FrameDecoder', () => {
  const stream = EXAMPLES.map(([text]) => text).join('');
  const frames = EXAMPLES.map(([, frame]) => frame);

  test('reads every type, however the input is split', () => {
    expect(decode([...stream])).toEqual(frames);
    for (let at = 0; at < stream.length; at++) {
      expect(decode([stream.slice(0, at), stream.slice(at)])).toEqual(frames);
    }
  });

  test('tells where each frame ends', () => {
    const decoder = new FrameDecoder();
    decoder.write(bytes(stream));
    let end = 0;
    for (const [text] of EXAMPLES) {
      decoder.read();
      end += text.length;
      expect(decoder.offset).toBe(end);
    }
  });

  test('reads large values from small pieces', () => {
    const long = 'x'.repeat(2_000_000);
    const text = `*50002\r\n$${long.length}\r\n${long}\r\n+${long}\r\n${':1\r\n'.repeat(50_000)}`;
    const [{ items }] = decode(text.match(/.{1,50}/gs));
    expect([items.length, items[0].bytes.length, items[1].bytes.length]).toEqual([
      50_002, 2_000_000, 2_000_000,
    ]);
  });

  test('waits for a huge stated length without allocating it', () => {
    expect(decode(['*4000000000\r\n$1000000000\r\nabc'])).toEqual([]);
  });

  test.each([
    'H',
    ':1x\r\n',
    ':\r\n',
    '+OK\n',
    '$1\r\nabc',
    '$-2\r\n',
    '%-1\r\n',
    ',one\r\n',
    '#y\r\n',
    '_x\r\n',
    '(1.5\r\n',
    '=2\r\nab\r\n',
  ])('refuses %j', (text) => expect(() => decode([text])).toThrow(FrameError));

  test.each([
    ['$5\r\n', { blobLength: 4 }],
    ['+unfinished', { lineLength: 4 }],
    ['*5\r\n', { items: 4 }],
    ['*1\r\n'.repeat(5), { depth: 4 }],
  ])('refuses %j past %j', (text, limits) => {
    expect(() => decode([text], limits)).toThrow('exceeds the limit of 4');
  });
});

test('encodeCommand takes text, bytes and numbers', () => {
  expect(encodeCommand(['é', Buffer.from('-\0\r-').subarray(1, 3), 1.5, 2n ** 63n, ''])).toEqual(
    bytes('*5\r\n$2\r\n\xc3\xa9\r\n$2\r\n\0\r\r\n$3\r\n1.5\r\n$19\r\n9223372036854775808\r\n$0\r\n\r\n'),
  );
});
