import { readFileSync } from 'node:fs';
import { createEngine } from '@russet/keyspace/host';
import { probabilistic } from '@russet/probabilistic/extension';
import { expect, onTestFinished } from 'vitest';
import { feedTo } from '../../../tests/support/follower';

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

export function start({ config, ...options } = {}) {
  const db = createEngine({
    extensions: [probabilistic],
    config: { 'enable-debug-command': 'yes', ...config },
    log: (_, message) => expect(message).not.toMatch(/internal error/i),
    ...options,
  });
  onTestFinished(() => db.close());
  return db;
}

export const digestOf = (db) => db.call('DEBUG', 'DIGEST');

/** A replica that starts from a snapshot of `primary`, and is then given its feed. */
export function follow(primary, config) {
  const replica = start({ config, rdb: primary.snapshot() });
  replica.core.demands.set(replica, { isReplica: true });
  feedTo(replica, primary);
  return replica;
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

/** MurmurHash64A, written out plainly. */
export function plainHash64(bytes, seed) {
  const times = (value) => BigInt.asUintN(64, value * 0xc6a4a7935bd1e995n);
  const littleEndian = (part) => part.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const shifted = (value) => value ^ (value >> 47n);
  let hash = seed ^ times(BigInt(bytes.length));
  for (let at = 0; at < bytes.length; at += 8) {
    const word = littleEndian(bytes.subarray(at, at + 8));
    hash = times(hash ^ (at + 8 <= bytes.length ? times(shifted(times(word))) : word));
  }
  return shifted(times(shifted(hash)));
}
