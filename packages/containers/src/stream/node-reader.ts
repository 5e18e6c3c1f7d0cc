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
  integerAt,
  LISTPACK_HEADER_SIZE,
  ListpackReader,
  listpackEnd,
  NO_BYTES,
  Slice,
  sizeAt,
  sizeBefore,
} from '@russet/bytes/internals';
import { StreamId } from './id';

export const DELETED = 1;
export const SAME_FIELDS = 2;

/** Most of a node's integers are 0 to 127, which a listpack holds as that byte and a backlen of 1. */
export const SMALL_INTEGER_SIZE = 2;

export interface StreamEntry {
  id: StreamId;
  fields: [field: Uint8Array, value: Uint8Array][];
}

export function liveCountOf(bytes: Uint8Array, start: number): number {
  return integerAt(bytes, start + LISTPACK_HEADER_SIZE) as number;
}

/** Walks the entries of one valid node, deleted ones too. Its offsets are into `bytes`. */
export class StreamNodeReader {
  readonly masterId = new StreamId();
  liveCount = 0;
  deletedCount = 0;
  bytes = NO_BYTES;

  /** Of the current entry. */
  readonly id = new StreamId();
  flags = 0;
  fieldCount = 0;
  /** Where its flags are. */
  entryStart = 0;
  /** Where its next name is, if it has the master entry's, and its next element of its own. */
  fieldAt = 0;
  at = 0;

  private masterFieldCount = 0;
  private masterFields = 0;
  private end = 0;
  /** The elements from `at` up to the next entry. */
  private unread = 0;
  private readonly names = new ListpackReader();
  private readonly values = new ListpackReader();

  /** Stands before the first entry. */
  openNode(bytes: Uint8Array, start: number, masterId: StreamId): this {
    this.bytes = bytes;
    this.masterId.copy(masterId);
    this.at = start + LISTPACK_HEADER_SIZE;
    this.liveCount = this.readInteger() as number;
    this.deletedCount = this.readInteger() as number;
    this.masterFieldCount = this.readInteger() as number;
    this.masterFields = this.at;
    this.end = start + listpackEnd(bytes, start);
    this.entryStart = this.end;
    this.rewind();
    return this;
  }

  get isDeleted(): boolean {
    return (this.flags & DELETED) !== 0;
  }

  get hasMasterFields(): boolean {
    return (this.flags & SAME_FIELDS) !== 0;
  }

  /** Where the current entry is, in a measure that holds when the node moves or its counts change size. */
  get place(): number {
    return this.entryStart - this.masterFields;
  }

  /** Stands before the first entry again. */
  rewind(): void {
    this.at = this.masterFields;
    this.unread = this.masterFieldCount + 1;
  }

  /** Stands before the entry that had this `place`. */
  standBefore(place: number): void {
    this.at = this.masterFields + place;
    this.unread = 0;
  }

  /** Right after `openNode`: passes over the live entries below `id`, having looked only at the others. */
  seekFromEnd(id: StreamId): void {
    for (let left = this.liveCount; left > 0 && this.previousEntry(); ) {
      if (this.isDeleted) continue;
      const order = this.id.compare(id);
      if (order < 0) return;
      left = order === 0 ? 0 : left - 1;
    }
    this.standBefore(this.place);
  }

  nextEntry(): boolean {
    const { bytes } = this;
    let { at } = this;
    for (let left = this.unread; left > 0; left--) at += sizeAt(bytes, at);
    if (at === this.end) return false;
    this.readEntry(at);
    return true;
  }

  /** Right after `openNode`, this goes to the last entry. */
  previousEntry(): boolean {
    const { bytes } = this;
    let at = this.entryStart - sizeBefore(bytes, this.entryStart);
    const count = integerAt(bytes, at) as number;
    if (count === 0) return false;
    for (let left = count; left > 0; left--) at -= sizeBefore(bytes, at);
    this.readEntry(at);
    return true;
  }

  /** Call this and `nextValue` in turn, up to `fieldCount` times. */
  nextField(): Slice {
    if (!this.hasMasterFields) return this.readText(this.names);
    const name = this.names.read(this.bytes, 0, this.fieldAt);
    this.fieldAt = this.names.next;
    return name;
  }

  nextValue(): Slice {
    return this.readText(this.values);
  }

  /** For whoever has read all the fields straight from `bytes`, and found them to end at `at`. */
  passFields(at: number): void {
    this.at = at;
    this.unread = 1;
  }

  /** A copy of the current entry, whose fields must still be unread. */
  toEntry(): StreamEntry {
    const pair = (): [Uint8Array, Uint8Array] => [this.nextField().toBytes(), this.nextValue().toBytes()];
    return { id: this.id.clone(), fields: Array.from({ length: this.fieldCount }, pair) };
  }

  private readEntry(at: number): void {
    this.entryStart = at;
    this.flags = this.bytes[at];
    this.at = at + SMALL_INTEGER_SIZE;
    this.id.setOffset(this.masterId, this.readInteger(), this.readInteger());
    if (this.hasMasterFields) {
      this.fieldCount = this.masterFieldCount;
      this.fieldAt = this.masterFields;
      this.unread = this.fieldCount + 1;
    } else {
      this.fieldCount = this.readInteger() as number;
      this.unread = this.fieldCount * 2 + 1;
    }
  }

  private readInteger(): Int64 {
    const { bytes, at } = this;
    const head = bytes[at];
    this.at = at + (head < 128 ? SMALL_INTEGER_SIZE : sizeAt(bytes, at));
    return head < 128 ? head : integerAt(bytes, at);
  }

  private readText(reader: ListpackReader): Slice {
    const text = reader.read(this.bytes, 0, this.at);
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
