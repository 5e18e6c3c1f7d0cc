import { readFileSync } from 'node:fs';
import { crc64 } from '@russet/bytes/internals';
import { JSON_TYPE, json } from '@russet/json/extension';
import { createEngine } from '@russet/keyspace/host';
import { expect, onTestFinished } from 'vitest';

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

/** For a longer run, set FUZZ_ROUNDS. */
export const SEEDS = Array.from({ length: Number(process.env.FUZZ_ROUNDS ?? 2) }, (_, i) => i + 1);

/** The engine's own check does not open flat values. */
const CHECK = {
  name: 'check',
  arity: 2,
  flags: 'readonly',
  summary: '',
  run(call, [, key]) {
    const document = call.find(key, JSON_TYPE);
    if (document) JSON_TYPE.check(document);
    call.reply.ok();
  },
};
const extensions = [json, { name: 'checks', commands: [CHECK] }];

export function start({ config, ...options } = {}) {
  const db = createEngine({
    extensions,
    config: { 'enable-debug-command': 'yes', ...config },
    log: (_, message) => expect(message).not.toMatch(/internal error/i),
    ...options,
  });
  onTestFinished(() => db.close());
  return db;
}

export const digestOf = (db) => db.call('DEBUG', 'DIGEST');

/** A payload for RESTORE, from a version of the format and its items: numbers, bytes or text, and `{ double }`. */
export function payloadOf(version, ...items) {
  const word = (prefix, value) => [prefix, ...Buffer.from(value.toString(16).padStart(16, '0'), 'hex')];
  const parts = items.map((item) => {
    if (typeof item === 'number') return [2, ...word(0x81, BigInt.asUintN(64, BigInt(item)))];
    if ('double' in Object(item)) return [4, ...new Uint8Array(Float64Array.of(item.double).buffer)];
    return [5, ...word(0x81, Buffer.byteLength(item)), ...Buffer.from(item)];
  });
  const type = word(0x81, 0x45e25238df912c00n + BigInt(version));
  const payload = Buffer.from([7, ...type, ...parts.flat(), 0, 9, 0, ...new Uint8Array(8)]);
  payload.writeBigUInt64LE(crc64(payload.subarray(0, -8)), payload.length - 8);
  return payload;
}

export const pick = (random, list) => list[random.below(list.length)];

export const NAMES = ['a', 'b', 'c', 'list', 'é"\\'];

export const nameFrom = (random) => (random.below(3) ? pick(random, NAMES) : `name${random.below(400)}`);

function scalarFrom(random) {
  return pick(random, [
    () => random.below(9),
    () => random.int32() * 2 ** random.below(22) + 1,
    () => random.below(1000) / 100 - 0.005,
    () => (random.fraction() - 0.5) * 10 ** (random.below(40) - 30),
    () => pick(random, [null, true, false, '', 'red', '雪\n\0"🦊']),
    () => 'long '.repeat(random.below(random.below(10) ? 20 : 500)),
  ])();
}

/** A plain value of about `size` parts. One of some hundreds has containers that are B-trees. */
export function valueFrom(random, size) {
  if (size <= 1) return scalarFrom(random);
  const count = random.below(random.below(3) ? Math.min(size, 6) : size);
  const members = Array.from({ length: count }, () => valueFrom(random, Math.floor(size / (count + 1))));
  if (random.below(6) === 0) return members.map(() => random.below(300));
  return random.below(2) ? members : Object.fromEntries(members.map((value) => [nameFrom(random), value]));
}
