import { type Int64, Slice, wordAddressable } from '@russet/bytes/internals';
import { type Context, LooseCell, prefetchLookUps, willLookUp } from '@russet/containers/internals';
import type { KeyRecord } from '@russet/rdb';
import type { Database } from '../../data/database';
import type { Core } from '../../runtime/core';

export const BATCH_KEYS = 32;
const SHORT_KEY = 128;

/** A key that has been read and built, and what of its record is still needed. */
export class WaitingKey {
  readonly key = new Slice();
  readonly value: LooseCell;
  offset = 0;
  expiresAt: Int64 | undefined = undefined;
  idleSeconds: number | undefined = undefined;
  frequency: number | undefined = undefined;
  private readonly keyRoom = wordAddressable(SHORT_KEY);

  constructor(
    context: Context,
    public database: Database,
  ) {
    this.value = new LooseCell(context);
  }

  /** Takes over the cell's object, and points at its bytes. */
  take(record: KeyRecord, database: Database, cell: LooseCell): void {
    const { value } = this;
    const room = record.key.length <= SHORT_KEY ? this.keyRoom : new Uint8Array(record.key.length);
    this.key.point(room, 0, record.key.copyTo(room, 0));
    this.database = database;
    this.offset = record.offset;
    this.expiresAt = record.expiresAt;
    this.idleSeconds = record.idleSeconds;
    this.frequency = record.frequency;
    value.bytes = cell.bytes;
    value.end = cell.end;
    value.encoding = cell.encoding;
    value.object = cell.object;
  }
}

/** Keys on their way into tables. Each would wait for its chain to come from memory; together they share one wait. */
export class KeyBatch {
  private readonly keys: WaitingKey[] = [];
  private size = 0;

  constructor(private readonly core: Core) {}

  get isFull(): boolean {
    return this.size === BATCH_KEYS;
  }

  add(record: KeyRecord, database: Database, cell: LooseCell): void {
    if (this.size === this.keys.length) this.keys.push(new WaitingKey(this.core.context, database));
    this.keys[this.size].take(record, database, cell);
    this.size++;
  }

  /** Empties the batch, even if `store` throws. That must clear the value's object once a key has it. */
  storeEach(store: (waiting: WaitingKey) => void): void {
    const { keys, size, core } = this;
    if (size === 0) return;
    this.size = 0;
    for (let i = 0; i < size; i++) {
      const { dict } = keys[i].database.table;
      willLookUp(dict, dict.hash(keys[i].key));
    }
    prefetchLookUps(core.context.heap, true);
    try {
      for (let i = 0; i < size; i++) store(keys[i]);
    } catch (error) {
      for (const { value } of keys) if (value.object !== undefined) core.reclaimer.discard(value.object);
      keys.length = 0;
      throw error;
    }
  }
}
