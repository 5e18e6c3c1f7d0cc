import type { Int64, Slice } from '@russet/bytes';
import type { ModuleId } from './module';
import type { StoredValue } from './stored-value';

/** Where a record lies in the file. */
interface Extent {
  offset: number;
  size: number;
}

/** What a file says of a key besides its value. */
export interface KeyAttributes {
  db: number;
  key: Slice;
  /** In Unix milliseconds. */
  expiresAt?: Int64 | undefined;
  /** Saved under an LRU policy. */
  idleSeconds?: number | undefined;
  /** The counter saved under an LFU policy. */
  frequency?: number | undefined;
  /** What modules have attached to the key, as opaque bytes. */
  metadata?: Slice | undefined;
}

/** `RdbReader` reuses one for every key: it and its slices are then valid until the reader is next called. */
export interface KeyRecord extends KeyAttributes, Extent {
  kind: 'key';
  value: StoredValue;
}

/** The records other than keys, which are yours to keep. */
export type Directive =
  | { kind: 'header'; version: number }
  | { kind: 'aux'; name: Slice; value: Slice }
  | { kind: 'function'; source: Slice }
  | { kind: 'select'; db: number }
  | { kind: 'database-size'; db: number; keys: number; expiringKeys: number }
  | { kind: 'slot-size'; slot: number; keys: number; expiringKeys: number }
  | { kind: 'slot-import'; job: Slice; ranges: [first: number, last: number][] }
  | { kind: 'template'; id: number; fields: Slice[] }
  /** `when` is its place beside the keys. */
  | { kind: 'module-aux'; module: ModuleId; when: 'before' | 'after'; body: Slice }
  /** The checksum is undefined if the file has none. */
  | { kind: 'end'; checksum: bigint | undefined };

export type RdbRecord = KeyRecord | (Directive & Extent);
