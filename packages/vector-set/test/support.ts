import { readFileSync } from 'node:fs';
import { crc64 } from '@russet/bytes/internals';
import { createEngine } from '@russet/keyspace/host';
import { vectorSet } from '@russet/vector-set/extension';
import { expect, onTestFinished } from 'vitest';
import { feedTo } from '../../../tests/support/follower';

/** For a longer run, set FUZZ_ROUNDS. */
export const SEEDS = Array.from({ length: Number(process.env.FUZZ_ROUNDS ?? 3) }, (_, i) => i + 1);

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));
export const pick = (random, list) => list[random.below(list.length)];
export const randomVector = (random, dimensions) =>
  Float32Array.from({ length: dimensions }, () => random.fraction() - 0.5);
export const blobOf = (vector) => Buffer.from(Float32Array.from(vector).buffer);

export function start({ config, ...options } = {}) {
  const db = createEngine({
    extensions: [vectorSet],
    config: { 'enable-debug-command': 'yes', ...config },
    log: (_, message) => expect(message).not.toMatch(/internal error/i),
    ...options,
  });
  onTestFinished(() => db.close());
  return db;
}

/** The reply, or the error. */
export function attempt(db, ...command) {
  try {
    return db.callBytes(...command);
  } catch (error) {
    if (error.name !== 'ReplyError' || error.message.includes('internal error')) throw error;
    return error;
  }
}

/** A replica that starts from a snapshot of `primary`, and is then given its feed. */
export function follow(primary) {
  const replica = start({ rdb: primary.snapshot() });
  replica.core.demands.set(replica, { isReplica: true });
  feedTo(replica, primary);
  return replica;
}

/** The data, and every link of every set in its place. */
export function stateOf(db) {
  const linksIn = (key) => db.callBytes('VRANGE', key, '-', '+').map((name) => db.call('VLINKS', key, name));
  return JSON.stringify([db.call('DEBUG', 'DIGEST'), db.call('KEYS', '*').sort().map(linksIn)]);
}

export function sealed(payload) {
  payload.writeBigUInt64LE(crc64(payload.subarray(0, -8)), payload.length - 8);
  return payload;
}

/** For RESTORE, from numbers and buffers. */
export function payloadOf(items) {
  const length = (value) => {
    const bytes = Buffer.alloc(9, 0x81);
    bytes.writeBigUInt64BE(BigInt(value), 1);
    return bytes;
  };
  const encoded = items.flatMap((item) =>
    typeof item === 'object' ? [Buffer.of(5), length(item.length), item] : [Buffer.of(2), length(item)],
  );
  const type = Buffer.concat([Buffer.of(7, 0x81), Buffer.from('vectorsetAA', 'base64url')]);
  return sealed(Buffer.concat([type, ...encoded, Buffer.of(0, 14, 0), Buffer.alloc(8)]));
}
