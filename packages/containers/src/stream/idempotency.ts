import type { Int64, Slice } from '@russet/bytes';
import type { Limits } from '../context';
import type { Footprint } from './footprint';
import type { StreamId } from './id';

/** What V8 takes for a producer's map and for one key in it, apart from their text. */
const PRODUCER_OBJECT_BYTES = 190;
const KEY_OBJECT_BYTES = 120;
const SWEEP_INTERVAL = 1000;

/** The recent idempotency keys of each producer, so that an entry sent twice is added once. */
export class Idempotency {
  /** A key is forgotten this long after the time in its entry's ID. */
  durationSeconds: number;
  /** The most keys kept for one producer. */
  maxSize: number;
  added: Int64 = 0;
  duplicates: Int64 = 0;
  keyCount = 0;
  /** Names and keys have one character per byte. A producer's oldest key comes first. */
  producers: Map<string, Map<string, StreamId>> | undefined = undefined;
  private sweptAt = 0;

  constructor(
    private readonly footprint: Footprint,
    limits: Limits,
  ) {
    this.durationSeconds = limits.streamIdmpDuration;
    this.maxSize = limits.streamIdmpMaxsize;
  }

  /** The entry that a producer added under this key, unless that is too long ago. */
  find(producer: Slice, key: Slice, now: number): StreamId | undefined {
    this.expireProducer(producer.latin1(), now);
    return this.producers?.get(producer.latin1())?.get(key.latin1());
  }

  remember(producer: Slice, key: Slice, id: StreamId): void {
    const name = producer.latin1();
    this.producers ??= new Map();
    const keys = this.producers.get(name) ?? new Map<string, StreamId>();
    if (keys.size === 0) this.footprint.account(PRODUCER_OBJECT_BYTES + name.length);
    this.producers.set(name, keys);
    this.forgetKey(keys, key.latin1());
    keys.set(key.latin1(), id.clone());
    this.keyCount++;
    this.footprint.account(KEY_OBJECT_BYTES + key.length);
    if (keys.size > this.maxSize) this.forgetKey(keys, keys.keys().next().value as string);
  }

  expire(now: number): void {
    for (const name of this.producers?.keys() ?? []) this.expireProducer(name, now);
  }

  /** Cheap enough for every write: it frees the keys of producers that have gone quiet. */
  sweep(now: number): void {
    if (this.producers === undefined || Math.abs(now - this.sweptAt) < SWEEP_INTERVAL) return;
    this.sweptAt = now;
    this.expire(now);
  }

  clear(): void {
    this.expire(Infinity);
  }

  private expireProducer(name: string, now: number): void {
    const keys = this.producers?.get(name);
    if (keys === undefined) return;
    for (const [key, id] of keys) {
      if (id.ms > now - this.durationSeconds * 1000) return;
      this.forgetKey(keys, key);
    }
    this.producers?.delete(name);
    if (this.producers?.size === 0) this.producers = undefined;
    this.footprint.account(-PRODUCER_OBJECT_BYTES - name.length);
  }

  private forgetKey(keys: Map<string, StreamId>, key: string): void {
    if (!keys.delete(key)) return;
    this.keyCount--;
    this.footprint.account(-KEY_OBJECT_BYTES - key.length);
  }
}
