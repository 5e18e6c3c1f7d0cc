import type { Int64, Slice } from '@russet/bytes';
import type { Limits } from '../context';
import type { Footprint } from './footprint';
import type { StreamId } from './id';
import { RadixTree } from './radix/radix-tree';

/** What V8 takes for a producer and for one of its keys, apart from their text. */
const PRODUCER_OBJECT_BYTES = 470;
const KEY_OBJECT_BYTES = 120;
const SWEEP_INTERVAL = 1000;

export interface Producer {
  readonly name: Uint8Array;
  /** The oldest comes first. A key has one character per byte. */
  readonly keys: Map<string, StreamId>;
}

/** The recent idempotency keys of each producer, so that an entry sent twice is added once. */
export class Idempotency {
  /** A key is forgotten this long after the time in its entry's ID. */
  durationSeconds: number;
  /** The most keys kept for one producer. */
  maxSize: number;
  added: Int64 = 0;
  duplicates: Int64 = 0;
  keyCount = 0;
  /** Made for the first producer, and dropped with the last. */
  producers: RadixTree<Producer> | undefined = undefined;
  private sweptAt = 0;

  constructor(
    private readonly footprint: Footprint,
    limits: Limits,
  ) {
    this.durationSeconds = limits.streamIdmpDuration;
    this.maxSize = limits.streamIdmpMaxsize;
  }

  /** The entry that a producer added under this key, unless that is too long ago. */
  find(name: Slice, key: Slice, now: number): StreamId | undefined {
    const producer = this.producers?.get(name);
    if (producer !== undefined) this.expireProducer(producer, now);
    return producer?.keys.get(key.latin1());
  }

  remember(name: Slice, key: Slice, id: StreamId): void {
    const { keys } = this.producers?.get(name) ?? this.addProducer(name);
    this.forgetKey(keys, key.latin1());
    keys.set(key.latin1(), id.clone());
    this.keyCount++;
    this.footprint.account(KEY_OBJECT_BYTES + key.length);
    if (keys.size > this.maxSize) this.forgetKey(keys, keys.keys().next().value as string);
  }

  expire(now: number): void {
    for (const producer of this.producers?.values() ?? []) this.expireProducer(producer, now);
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

  /** Forgets about `budget` keys, and returns what is left of the budget. */
  drain(budget: number): number {
    while (budget > 0 && this.producers !== undefined) {
      const producer = this.producers.last() as Producer;
      budget -= producer.keys.size;
      this.expireProducer(producer, Infinity);
    }
    return budget;
  }

  private addProducer(name: Slice): Producer {
    const producer = { name: name.toBytes(), keys: new Map() };
    this.producers ??= new RadixTree(this.footprint);
    this.producers.set(name, producer);
    this.footprint.account(PRODUCER_OBJECT_BYTES + name.length);
    return producer;
  }

  private expireProducer({ name, keys }: Producer, now: number): void {
    const producers = this.producers as RadixTree<Producer>;
    for (const [key, id] of keys) {
      if (id.ms > now - this.durationSeconds * 1000) return;
      producers.preserve(name);
      this.forgetKey(keys, key);
    }
    producers.delete(name);
    this.footprint.account(-PRODUCER_OBJECT_BYTES - name.length);
    if (producers.size > 0) return;
    producers.free();
    this.producers = undefined;
  }

  private forgetKey(keys: Map<string, StreamId>, key: string): void {
    if (!keys.delete(key)) return;
    this.keyCount--;
    this.footprint.account(-KEY_OBJECT_BYTES - key.length);
  }
}
