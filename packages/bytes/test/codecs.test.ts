import {
  CorruptDataError,
  Crc64,
  crc64,
  lzfCompress,
  lzfDecompress,
  Random,
  Slice,
} from '@russet/bytes/internals';
import { describe, expect, test, vi } from 'vitest';
import { codecKernels, ROOM_BYTES } from '../src/codecs/kernels';

function randomBytes(random, length, alphabet) {
  return Uint8Array.from({ length }, () => random.below(alphabet));
}

function compress(source, budget = source.length - 4) {
  const target = new Uint8Array(3 + Math.max(budget, 0));
  return target.slice(3, 3 + lzfCompress(Slice.from(source), target, 3, budget));
}

function decompress(data, length) {
  const target = new Uint8Array(2 + length);
  lzfDecompress(Slice.from(Uint8Array.from(data)), target, 2, length);
  return target.slice(2);
}

/** The rules that Redis's compressor follows, a byte at a time. Nothing means that it gives up. */
function plainCompress(bytes, budget) {
  const slots = new Map();
  const slotAt = (at) =>
    ((bytes[at] << 8) + bytes[at + 1] - 5 * ((bytes[at + 1] << 8) + bytes[at + 2])) & 0xffff;
  const out = [];
  let literals = [];
  const flush = () => {
    if (literals.length > 0) out.push(literals.length - 1, ...literals);
    literals = [];
  };
  const takeLiteral = (at) => literals.push(bytes[at]) === 32 && flush();
  let at = 0;
  while (at < bytes.length - 2) {
    const earlier = slots.get(slotAt(at)) ?? 0;
    slots.set(slotAt(at), at);
    if (earlier === 0 || at - earlier > 8192 || [0, 1, 2].some((i) => bytes[earlier + i] !== bytes[at + i])) {
      if (out.length + literals.length + 1 >= budget) return [];
      takeLiteral(at++);
      continue;
    }
    flush();
    if (out.length + 4 >= budget) return [];
    const room = Math.min(bytes.length - at - 2, 264);
    let length = 3;
    while (length < (room > 16 ? Math.max(room, 19) : room) && bytes[earlier + length] === bytes[at + length])
      length++;
    const back = at - earlier - 1;
    out.push((Math.min(length - 2, 7) << 5) | (back >> 8), ...(length < 9 ? [] : [length - 9]), back & 255);
    at += length;
    if (at < bytes.length - 2) slots.set(slotAt(at - 2), at - 2).set(slotAt(at - 1), at - 1);
  }
  if (out.length + literals.length + 4 > budget) return [];
  while (at < bytes.length) takeLiteral(at++);
  flush();
  return out;
}

describe('LZF', () => {
  test('follows the plain rules, and writes nothing outside its room', () => {
    const random = new Random(2);
    for (let round = 0; round < 600; round++) {
      const period = randomBytes(random, 1 + random.below(round % 2 ? 9 : 300), [2, 6, 256][round % 3]);
      const source = Uint8Array.from({ length: random.below(round % 50 ? 400 : 10_000) }, (_, i) =>
        random.below(40) ? period[i % period.length] : random.below(256),
      );
      const tightest = plainCompress(source, Infinity).length;
      for (const budget of [source.length * 2 + 8, Math.max(0, tightest + random.below(8) - 3)]) {
        const target = new Uint8Array(budget + 16).fill(7);
        const data = target.subarray(8, 8 + lzfCompress(new Slice(source), target, 8, budget));
        expect(data.join()).toBe(plainCompress(source, budget).join());
        expect([...target.subarray(0, 8), ...target.subarray(-8)].join('')).toBe('7'.repeat(16));
        if (data.length === 0) continue;
        const expanded = new Uint8Array(source.length + 8).fill(7);
        lzfDecompress(Slice.from(data), expanded, 0, source.length);
        expect(expanded.join()).toBe(`${source.join()}${',7'.repeat(8)}`);
      }
    }
  });

  test('writes what Redis writes', () => {
    expect(Buffer.from(compress('a'.repeat(100))).toString('hex')).toBe('016161e05700016161');
  });

  test('gives up on data that would not shrink enough', () => {
    expect(compress('abcdefghijklmnopqrstuvwxyz')).toHaveLength(0);
  });

  test('round-trips, wherever the input lies and whatever came before', () => {
    const random = new Random(1);
    for (let round = 0; round < 300; round++) {
      const padded = randomBytes(random, 6 + random.below(round % 10 ? 200 : 20_000), 1 + random.below(8));
      const source = new Slice(padded, 5, padded.length);
      const data = compress(source, source.length * 2 + 8);
      expect(Buffer.compare(decompress(data, source.length), source.view())).toBe(0);
      expect(Buffer.compare(compress(source.clone(), source.length * 2 + 8), data)).toBe(0);
    }
  });

  test.each([
    ['literals cut short', [3, 1, 2], 4],
    ['too many literals', [1, 1, 2], 1],
    ['a copy cut short', [0, 1, 0xe0], 20],
    ['a copy from before the start', [0, 1, 0x20, 1], 4],
    ['a copy past the end', [0, 1, 0x20, 0], 3],
    ['too little output', [0, 1], 2],
  ])('refuses %s', (_, data, length) => {
    expect(() => decompress(data, length)).toThrow(CorruptDataError);
  });
});

describe('CRC-64', () => {
  test('has the standard check value', () => {
    expect(crc64('123456789')).toBe(0xe9c6d914c4b8d9can);
  });

  test('is the same fed whole or byte by byte', () => {
    const bytes = randomBytes(new Random(2), 1003, 256).subarray(3);
    const crc = new Crc64();
    for (let at = 0; at < bytes.length; at++) crc.update(bytes, at, at + 1);
    expect(crc.value).toBe(crc64(bytes));
  });
});

test('WebAssembly agrees with the JavaScript that runs where it may not be compiled', async () => {
  expect(codecKernels()).not.toBeNull();
  const refuse = vi.spyOn(WebAssembly, 'Module').mockImplementation(function refusal() {
    throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
  });
  vi.resetModules();
  const plain = await import('@russet/bytes/internals');
  plain.crc64(new Uint8Array(1000));
  expect(refuse).toHaveBeenCalledOnce();
  refuse.mockRestore();

  const outcome = (expand, data, length) => {
    const target = new Uint8Array(length);
    try {
      expand(new Slice(data), target, 0, length);
      return Buffer.from(target).toString('latin1');
    } catch (error) {
      return error.message;
    }
  };
  const random = new Random(3);
  for (let round = 0; round < 600; round++) {
    const length = round % 20 ? 250 + random.below(900) : ROOM_BYTES - 2 + random.below(4);
    const period = randomBytes(random, 1 + random.below(round % 2 ? 20 : 9000), [2, 16, 256][round % 3]);
    const rarity = 1 + random.below(600);
    const source = Uint8Array.from({ length }, (_, i) =>
      random.below(rarity) ? period[i % period.length] : random.below(256),
    );
    expect(crc64(source)).toBe(plain.crc64(source));
    const data = compress(source, length * 2);
    for (const budget of [length * 2, data.length + random.below(8) - 3]) {
      const target = new Uint8Array(budget);
      const expected = target.subarray(0, plain.lzfCompress(new Slice(source), target, 0, budget));
      expect(Buffer.compare(compress(source, budget), expected)).toBe(0);
    }
    expect(Buffer.compare(decompress(data, length), source)).toBe(0);
    data[random.below(data.length)] = random.below(256);
    const damaged = data.subarray(0, data.length - random.below(2));
    expect(outcome(lzfDecompress, damaged, length)).toBe(outcome(plain.lzfDecompress, damaged, length));
  }
  const long = randomBytes(random, 3 * ROOM_BYTES + 21, 256);
  expect(new Crc64().update(long, 0, 5).update(long, 5).value).toBe(plain.crc64(long));
});
