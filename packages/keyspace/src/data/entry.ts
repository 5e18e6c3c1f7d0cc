import {
  type Int64,
  int32At,
  MAX_SLAB_BLOCK,
  NO_BYTES,
  NO_VIEW,
  parseInt64,
  type Ref,
  Slice,
  sdsCapacityFor,
  setInt32At,
} from '@russet/bytes/internals';
import {
  type Cell,
  type Context,
  Encoding,
  encodingNameOf,
  isObjectEncoding,
  type LargeValue,
  type ReadonlyCell,
  readKey,
  setTagIn,
  setValueLength,
  TableOpener,
  type TypeName,
  tagIn,
  typeNameOf,
  type ValueType,
  valueCapacityOf,
  valueLengthIn,
  valueOffsetIn,
} from '@russet/containers/internals';
import { WRONG_TYPE } from '../errors';
import { HANDLE_BYTES, isHeader, type KeyTable, SLOT_BYTES, Tag } from './key-table';

/** Redis embeds a string while it fits one cache line together with its key. */
export const MAX_EMBEDDED = 41;

const KEPT_SPARE_BYTES = 64;

/** A key opened for reading. Only `Database` turns it into an `Entry`, once a running snapshot has had the value. */
export interface ReadonlyEntry
  extends ReadonlyCell,
    Readonly<
      Pick<
        Entry,
        | 'ref'
        | 'type'
        | 'length'
        | 'key'
        | 'string'
        | 'encodingName'
        | 'memoryUsage'
        | 'holdsObjects'
        | 'spareBytes'
        | 'hasDeadline'
        | 'deadline'
        | 'access'
      >
    > {
  as<Value extends View, View>(type: ValueType<Value, View>): View;
}

/** An entry for a walk of a table, which opens one key after another in it. */
export function entryReader(table: KeyTable): (ref: Ref) => ReadonlyEntry {
  const entry = new Entry(table);
  return (ref) => entry.open(table, ref);
}

/**
 * One key, opened for writing. Entries are reused, and are valid until the command ends or the key is changed
 * through another entry: a command that may name one key twice must notice that.
 */
export class Entry implements Cell {
  ref: Ref = 0;
  bytes = NO_BYTES;
  start = 0;
  end = 0;
  encoding = Encoding.String;
  object: LargeValue | undefined = undefined;
  readonly context: Context;
  private view = NO_VIEW;
  private tag = 0;
  private opener: TableOpener | undefined = undefined;
  private readonly slice = new Slice();
  private readonly wrappers: { type: ValueType<unknown>; value: unknown }[] = [];

  constructor(public table: KeyTable) {
    this.context = table.context;
  }

  open(table: KeyTable, ref: Ref): this {
    const view = table.heap.view(ref);
    const tag = tagIn(view, ref);
    const encoding = tag & Tag.Encoding;
    this.table = table;
    this.view = view;
    this.tag = tag;
    this.encoding = encoding;
    this.locate(ref);
    this.object = isObjectEncoding(encoding) ? this.openObject() : undefined;
    return this;
  }

  get type(): TypeName {
    return typeNameOf(this.encoding);
  }

  /** The length of the flat bytes. */
  get length(): number {
    return this.end - this.start;
  }

  /** A new slice on the key's bytes, which move when the value is resized. */
  key(): Slice {
    return readKey(this.table.heap, this.ref, new Slice());
  }

  /** The value of a string key. Throws WRONGTYPE for any other. */
  string(): Slice {
    if (this.encoding > Encoding.RawString) throw WRONG_TYPE;
    return this.slice.point(this.bytes, this.start, this.end);
  }

  /** The value behind its class. Throws WRONGTYPE for any other type. */
  as<Value extends View, View>(type: ValueType<Value, View>): Value {
    if (this.type !== type.name) throw WRONG_TYPE;
    const { wrappers } = this;
    for (let i = 0; i < wrappers.length; i++)
      if (wrappers[i].type === type) return wrappers[i].value as Value;
    const value = type.wrap(this);
    wrappers.push({ type, value });
    return value;
  }

  /** For Redis's own types, the reply of OBJECT ENCODING. */
  encodingName(): string {
    if (this.encoding > Encoding.TextString) return encodingNameOf(this.encoding);
    if (this.encoding === Encoding.String && parseInt64(this.string()) !== undefined) return 'int';
    return this.key().length + this.length <= MAX_EMBEDDED ? 'embstr' : 'raw';
  }

  /** The bytes held for this key and its value. */
  memoryUsage(): number {
    return this.table.heap.capacity(this.ref) + (this.object?.memoryUsage() ?? 0);
  }

  /** Whether the value may take any of the JavaScript heap. A block outside the slabs has an array of its own. */
  get holdsObjects(): boolean {
    if (this.object === undefined) return this.ref < 0;
    return this.ref < 0 || !isHeader(this.handle) || this.object.memoryUsage() > MAX_SLAB_BLOCK;
  }

  /** Whether the value is a dict or a skiplist with no object of its own. */
  get isInHeap(): boolean {
    return this.object !== undefined && isHeader(this.handle);
  }

  /** How far the flat bytes can grow without moving. */
  get spareBytes(): number {
    return valueCapacityOf(this.table.heap, this.ref) - this.length - (this.hasDeadline ? SLOT_BYTES : 0);
  }

  get hasDeadline(): boolean {
    return (this.tag & Tag.HasDeadline) !== 0;
  }

  /** When the key expires, in Unix milliseconds. */
  get deadline(): Int64 | undefined {
    return this.hasDeadline ? this.table.deadlines.get(this.slot) : undefined;
  }

  /** 24 bits of LRU clock, or of LFU time and counter. */
  get access(): number {
    return this.tag >>> Tag.AccessShift;
  }

  set access(access: number) {
    this.retag((this.tag & Tag.BelowAccess) | (access << Tag.AccessShift));
  }

  get isOwedToSnapshot(): boolean {
    return (this.tag & Tag.Epoch) !== this.table.epoch;
  }

  markSnapshotted(): void {
    this.retag(this.tag ^ Tag.Epoch);
  }

  /** Says whether the mark is new. */
  markCounted(): boolean {
    const isNew = (this.tag & Tag.Counted) === 0;
    this.retag(this.tag | Tag.Counted);
    return isNew;
  }

  /** Call before changing a string's bytes `from` up to `to` in place: a save may be half way through a long one. */
  preserveBytes(from: number, to: number): void {
    if (this.ref < 0) this.context.byteImages?.get(this.bytes)?.preserve(from, to);
  }

  /**
   * A raw string grows as an SDS does and never shrinks. A collection keeps a little room that it has had, or one
   * element coming and going would move it each time. Other values always fit their block.
   */
  resize(length: number): void {
    const { encoding, hasDeadline } = this;
    if (encoding > Encoding.RawString) {
      const spare = this.spareBytes + this.length - length;
      if (spare >= 0 && spare <= KEPT_SPARE_BYTES + (length >> 4)) {
        this.resizeInPlace(length);
        return;
      }
    }
    this.reshape(length, hasDeadline, encoding === Encoding.RawString);
  }

  shrinkToFit(): void {
    this.reshape(this.length, this.hasDeadline, false);
  }

  holdBytes(encoding: Encoding, length: number): void {
    this.hold(encoding, length, this.hasDeadline, encoding === Encoding.RawString);
  }

  holdObject(encoding: Encoding, object: LargeValue): void {
    this.hold(encoding, HANDLE_BYTES, this.hasDeadline, false);
    setInt32At(this.view, this.start, this.table.addObject(object));
    this.object = object;
  }

  /** Call after anything that may have kept a value in the heap, or moved its header. */
  updateHandle(): void {
    if (this.isInHeap) this.holdObject(this.encoding, this.object as LargeValue);
  }

  /** For `Database`: makes room for a new value and deadline in one move. */
  reset(encoding: Encoding, length: number, deadline: Int64 | undefined): void {
    this.preserveBytes(0, length + SLOT_BYTES);
    this.hold(encoding, length, deadline !== undefined, false);
    if (deadline !== undefined) this.table.deadlines.set(this.slot, deadline);
  }

  /** For `Database`, which also starts active expiry. */
  storeDeadline(deadline: Int64 | undefined): void {
    const hasDeadline = deadline !== undefined;
    if (hasDeadline !== this.hasDeadline)
      this.reshape(this.length, hasDeadline, this.encoding === Encoding.RawString, true);
    if (deadline !== undefined) this.table.deadlines.set(this.slot, deadline);
  }

  /** For `Database`. An object is the caller's to release. */
  remove(): void {
    if (this.object !== undefined) this.table.removeObject(this.handle);
    if (this.hasDeadline) this.table.removeSlot(this.slot);
    this.table.dict.remove(this.ref);
  }

  private get handle(): number {
    return int32At(this.view, this.start);
  }

  private get slot(): number {
    return int32At(this.view, this.end);
  }

  private openObject(): LargeValue | undefined {
    const { handle } = this;
    if (!isHeader(handle)) return handle === 0 ? undefined : this.table.objects[~handle];
    this.opener ??= new TableOpener(this.context);
    return this.opener.open(this.encoding, handle);
  }

  private locate(ref: Ref): void {
    const { view } = this;
    const start = valueOffsetIn(view, ref);
    this.ref = ref;
    this.bytes = this.table.heap.bytes(ref);
    this.start = start;
    this.end = start + valueLengthIn(view, ref) - (this.tag & Tag.HasDeadline ? SLOT_BYTES : 0);
  }

  private resizeInPlace(length: number): void {
    const { view, hasDeadline } = this;
    const end = this.start + length;
    if (hasDeadline) setInt32At(view, end, this.slot);
    setValueLength(view, this.ref, hasDeadline ? length + SLOT_BYTES : length);
    this.end = end;
  }

  private retag(tag: number): void {
    if (tag === this.tag) return;
    this.tag = tag;
    setTagIn(this.view, this.ref, tag);
  }

  private hold(encoding: Encoding, length: number, hasDeadline: boolean, keepsSlack: boolean): void {
    const handle = this.object === undefined ? 0 : this.handle;
    // Only a raw string can have much slack, so any other value of the same shape can stay in its block.
    if (length !== this.length || hasDeadline !== this.hasDeadline || this.encoding === Encoding.RawString) {
      this.reshape(length, hasDeadline, keepsSlack);
    }
    if (handle !== 0) this.table.removeObject(handle);
    this.object = undefined;
    this.encoding = encoding;
    this.retag((this.tag & ~Tag.Encoding) | encoding);
  }

  /** Allocates before it changes anything, so that running out of memory leaves the key as it was. */
  private reshape(
    length: number,
    hasDeadline: boolean,
    keepsSlack: boolean,
    growsExactly = !keepsSlack,
  ): void {
    const { table } = this;
    let slot = this.hasDeadline ? this.slot : -1;
    if (hasDeadline && slot < 0) table.deadlines.reserve();
    const stored = hasDeadline ? length + SLOT_BYTES : length;
    let { ref } = this;
    if (keepsSlack && stored <= valueCapacityOf(table.heap, ref)) {
      setValueLength(this.view, ref, stored);
    } else {
      ref = table.dict.resizeValue(ref, stored, growsExactly ? stored : sdsCapacityFor(stored));
    }
    if (hasDeadline) {
      if (slot < 0) slot = table.deadlines.add(ref);
      table.setSlot(ref, slot);
    } else if (slot >= 0) {
      table.removeSlot(slot);
    }
    this.ref = ref;
    this.view = table.heap.view(ref);
    this.retag(hasDeadline ? this.tag | Tag.HasDeadline : this.tag & ~Tag.HasDeadline);
    this.locate(ref);
  }
}
