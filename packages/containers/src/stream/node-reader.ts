// A stream node is a listpack, filed under its master ID: that of the first entry ever put in it.
//
//     master entry     | live | deleted | N | field 1 | ... | field N | 0 |
//     same fields      | flags | ms delta | seq delta | value 1 | ... | value N | N + 3 |
//     other fields     | flags | ms delta | seq delta | M | field 1 | value 1 | ... | 2M + 4 |
//
// Deltas are from the master ID, modulo 2^64. The last element of an entry counts those before it,
// for walking backwards. A deleted entry keeps its bytes and gains a flag.

import {
  type Int64,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  listpackEnd,
  listpackInteger,
  listpackPrevious,
  listpackSkip,
  NO_BYTES,
  Slice,
} from '@russet/bytes/internals';
import { StreamId } from './id';

export const DELETED = 1;
export const SAME_FIELDS = 2;

export interface StreamEntry {
  id: StreamId;
  fields: [field: Uint8Array, value: Uint8Array][];
}

/** Walks the entries of one valid node, deleted ones too. */
export class StreamNodeReader {
  readonly masterId = new StreamId();
  liveCount = 0;
  deletedCount = 0;
  masterFieldCount = 0;

  /** Of the current entry. */
  readonly id = new StreamId();
  flags = 0;
  fieldCount = 0;
  /** The position of the current entry's flags. */
  entryStart = 0;

  private bytes = NO_BYTES;
  private start = 0;
  private end = 0;
  private masterFields = 0;
  private fieldAt = 0;
  /** The position of the next element to read, and how many are left of the current entry. */
  private at = 0;
  private unread = 0;
  private readonly names = new ListpackReader();
  private readonly values = new ListpackReader();

  /** Stands before the first entry. */
  openNode(bytes: Uint8Array, start: number, masterId: StreamId): this {
    this.bytes = bytes;
    this.start = start;
    this.masterId.copy(masterId);
    this.at = LISTPACK_HEADER_SIZE;
    this.liveCount = this.readInteger() as number;
    this.deletedCount = this.readInteger() as number;
    this.masterFieldCount = this.readInteger() as number;
    this.masterFields = this.at;
    this.unread = this.masterFieldCount + 1;
    this.end = listpackEnd(bytes, start);
    this.entryStart = this.end;
    return this;
  }

  get isDeleted(): boolean {
    return (this.flags & DELETED) !== 0;
  }

  nextEntry(): boolean {
    const position = listpackSkip(this.bytes, this.start, this.at, this.unread);
    if (position === this.end) return false;
    this.readEntry(position);
    return true;
  }

  /** Right after `openNode`, this goes to the last entry. */
  previousEntry(): boolean {
    const { bytes, start } = this;
    let position = listpackPrevious(bytes, start, this.entryStart);
    const count = listpackInteger(bytes, start, position) as number;
    if (count === 0) return false;
    for (let i = 0; i < count; i++) position = listpackPrevious(bytes, start, position);
    this.readEntry(position);
    return true;
  }

  /** Call this and `nextValue` in turn, up to `fieldCount` times. */
  nextField(): Slice {
    if ((this.flags & SAME_FIELDS) === 0) return this.readText(this.names);
    const name = this.names.read(this.bytes, this.start, this.fieldAt);
    this.fieldAt = this.names.next;
    return name;
  }

  nextValue(): Slice {
    return this.readText(this.values);
  }

  /** A copy of the current entry, whose fields must still be unread. */
  toEntry(): StreamEntry {
    const pair = (): [Uint8Array, Uint8Array] => [this.nextField().toBytes(), this.nextValue().toBytes()];
    return { id: this.id.clone(), fields: Array.from({ length: this.fieldCount }, pair) };
  }

  /** Whether every other one of `items`, from `from` up to `to`, is the master entry's field in that place. */
  hasMasterFields(items: readonly Slice[], from: number, to: number): boolean {
    if (to - from !== this.masterFieldCount * 2) return false;
    for (let i = from, at = this.masterFields; i < to; i += 2, at = this.names.next) {
      if (!this.names.read(this.bytes, this.start, at).equals(items[i])) return false;
    }
    return true;
  }

  private readEntry(position: number): void {
    this.entryStart = position;
    this.at = position;
    this.flags = this.readInteger() as number;
    this.id.setOffset(this.masterId, this.readInteger(), this.readInteger());
    if (this.flags & SAME_FIELDS) {
      this.fieldCount = this.masterFieldCount;
      this.fieldAt = this.masterFields;
      this.unread = this.fieldCount + 1;
    } else {
      this.fieldCount = this.readInteger() as number;
      this.unread = this.fieldCount * 2 + 1;
    }
  }

  private readInteger(): Int64 {
    const { bytes, start, at } = this;
    // Most are 0 to 127: that byte and a backlen.
    const head = bytes[start + at];
    this.at = head < 128 ? at + 2 : listpackSkip(bytes, start, at, 1);
    return head < 128 ? head : (listpackInteger(bytes, start, at) as Int64);
  }

  private readText(reader: ListpackReader): Slice {
    const text = reader.read(this.bytes, this.start, this.at);
    this.at = reader.next;
    this.unread--;
    return text;
  }
}

/** The live entries of a valid node. */
export function* streamNodeEntries(masterId: StreamId, listpack: Uint8Array): Generator<StreamEntry> {
  const { bytes, start } = Slice.from(listpack);
  const reader = new StreamNodeReader().openNode(bytes, start, masterId);
  while (reader.nextEntry()) if (!reader.isDeleted) yield reader.toEntry();
}
