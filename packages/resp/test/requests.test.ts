import { Random, Slice } from '@russet/bytes/internals';
import { expect, test } from 'vitest';
import { decodeChunks } from '../../../tests/fuzz/decoder-round';
import { ReplyWriter, RequestDecoder, splitArguments } from '../src';

const MIXED = `*2\r\n$3\r\nGET\r\n$4\r\na\r\nb\r\n*0\r\n*-1\r\n\r\nSET k "a\\x00 b" 'it\\'s'\r\nPING\n*1\r\n$0\r\n\r\n`;
const COMMANDS = [['GET', 'a\r\nb'], ['SET', 'k', 'a\0 b', "it's"], ['PING'], ['']];

test('input may be cut at any two bytes, or at every one', () => {
  for (let first = 0; first <= MIXED.length; first++) {
    for (let second = first; second <= MIXED.length; second += 3) {
      const chunks = [MIXED.slice(0, first), MIXED.slice(first, second), MIXED.slice(second)];
      expect(decodeChunks(chunks)).toEqual(COMMANDS);
    }
  }
  expect(decodeChunks([...MIXED])).toEqual(COMMANDS);
});

test('a request larger than the kept buffers is followed by a small one', () => {
  const value = 'v'.repeat(700_000);
  const chunks = `*1\r\n$${value.length}\r\n${value}\r\n`.match(/.{1,60000}/gs);
  expect(decodeChunks([...chunks, '*1\r\n$1', '\r\na\r\n'])).toEqual([[value], ['a']]);
});

test('decoders and a writer that take turns with large buffers keep their bytes apart', () => {
  const random = new Random(1);
  const writer = new ReplyWriter();
  const peers = [...'abc'].map((letter) => ({ letter, decoder: new RequestDecoder(), value: '', rest: '' }));
  let decoded = 0;
  while (decoded < 60) {
    const peer = peers[random.below(peers.length)];
    if (peer.rest === '') {
      peer.value = peer.letter.repeat(10_000 + random.below(100_000));
      peer.rest = `*1\r\n$${peer.value.length}\r\n${peer.value}\r\n`;
    }
    const { bytes, end } = Slice.from(peer.rest.slice(0, 1 + random.below(60_000)));
    peer.rest = peer.rest.slice(end);
    peer.decoder.feed(bytes, 0, end);
    const args = peer.decoder.next();
    writer.bulk(Slice.from('w'.repeat(random.below(100_000))));
    expect(args?.[0].toString()).toBe(peer.rest === '' ? peer.value : undefined);
    if (args !== undefined) decoded++;
    peer.decoder.detach();
    writer.clear();
  }
});

test.each([
  ['*x\r\n', 'invalid multibulk length'],
  ['*01\r\n', 'invalid multibulk length'],
  ['*16777217\r\n', 'invalid multibulk length'],
  ['*1\r\n$-1\r\n', 'invalid bulk length'],
  ['*1\r\n$536870913\r\n', 'invalid bulk length'],
  ['*1\r\n$99999999999999999999\r\n', 'invalid bulk length'],
  ['*1\r\n:1\r\n', "expected '$', got ':'"],
  ['SET "a\r\n', 'unbalanced quotes in request'],
  ['POST / HTTP/1.1\r\n', 'this is not an HTTP server'],
  ['PUT /a HTTP/1.0\r\n', 'this is not an HTTP server'],
  ['host: example\r\n', 'this is not an HTTP server'],
])('%j ends the stream', (input, cause) => {
  expect(decodeChunks([`PING\r\n${input}PING\r\n`])).toEqual([['PING'], `Protocol error: ${cause}`]);
});

test.each([
  ['', 'inline request'],
  ['*', 'mbulk count string'],
  ['*1\r\n$', 'bulk count string'],
])('a line after %j cannot go on for ever', (start, what) => {
  expect(decodeChunks([start, '1'.repeat(65_000)])).toEqual([]);
  expect(decodeChunks([start, '1'.repeat(66_000)])).toEqual([`Protocol error: too big ${what}`]);
});

test('a stated length or count allocates nothing', () => {
  const decoder = new RequestDecoder();
  expect(decodeChunks(['*16777216\r\n$536870912\r\n', 'abc'], decoder)).toEqual([]);
  expect(decoder.input.bytes.length).toBeLessThan(100);
  expect(JSON.stringify(decoder).length).toBeLessThan(2 * JSON.stringify(new RequestDecoder()).length);
});

test.each([
  [' a\t b ', ['a', 'b']],
  [String.raw`"\n\x41\q" '\n' ""`, ['\nAq', '\\n', '']],
  ['a"b c"', ['ab c']],
  ['"a"b', undefined],
  ["'a", undefined],
])('the words of %j', (line, words) => {
  expect(splitArguments(Slice.from(line))?.map(String)).toEqual(words);
});
