import { copyBytes, type Heap, type Int64, offsetOf, type Ref } from '@russet/bytes/internals';
import { END_OF_TIME } from '../time';

export interface Sample {
  time: Int64;
  value: number;
}

/** Holds the sample that `next` last went to. It is valid until the series changes. */
export interface Cursor extends Sample {
  next(): boolean;
}

const FIRST_BLOCK = 32;

/** Samples in order of time, in one block of a heap. */
export abstract class Chunk {
  count = 0;
  firstTime: Int64 = 0;
  lastTime: Int64 = 0;
  lastValue = 0;
  /** A save has yet to write it, so it may be neither changed nor freed. */
  isOwed = false;
  /** It has left its series while it was owed. */
  isDropped = false;
  /** That of the block, which grows towards `size` as it fills. */
  capacity = 0;
  ref: Ref = 0;

  /** `size` is the room for samples in bytes, as Redis counts it. */
  constructor(
    readonly heap: Heap,
    public size: number,
  ) {}

  abstract get usedBytes(): number;

  /** Says whether there was room. `time` must be after `lastTime`. */
  abstract append(time: Int64, value: number): boolean;

  /** Makes room if there is none. */
  abstract forceAppend(time: Int64, value: number): void;

  /** Says whether that could be done without reading the chunk. */
  abstract replaceLast(value: number): boolean;

  /** Gives up the room that is not used. */
  abstract fit(): void;

  abstract reader(): Cursor;

  /** An empty chunk of the same kind. */
  abstract blank(size: number): Chunk;

  clone(heap = this.heap): Chunk {
    const copy = Object.assign(this.blank(this.size), this, { heap, ref: 0, capacity: 0, isOwed: false });
    copy.fill(this.heap.bytes(this.ref), offsetOf(this.ref), this.usedBytes);
    return copy;
  }

  /** Padded with zeros. */
  toBytes(length = this.size): Uint8Array {
    const bytes = new Uint8Array(length);
    const start = offsetOf(this.ref);
    copyBytes(this.heap.bytes(this.ref), start, start + this.usedBytes, bytes, 0);
    return bytes;
  }

  compact(): void {
    if (this.heap.shouldMove(this.ref)) this.ref = this.heap.relocate(this.ref);
  }

  free(): void {
    if (this.ref !== 0) this.heap.free(this.ref);
    this.ref = 0;
    this.capacity = 0;
  }

  /** Gives a chunk that has no block yet its bytes. */
  protected fill(bytes: Uint8Array, start: number, length: number): void {
    if (length === 0) return;
    this.ref = this.heap.allocate(length);
    this.capacity = this.heap.capacity(this.ref);
    copyBytes(bytes, start, start + length, this.heap.bytes(this.ref), offsetOf(this.ref));
  }

  protected reserve(length: number): void {
    if (length <= this.capacity) return;
    const { heap, ref, capacity } = this;
    const wanted = Math.max(length, Math.min(this.size, Math.max(FIRST_BLOCK, capacity * 2)));
    this.ref = ref === 0 ? heap.allocate(wanted) : heap.reallocate(ref, wanted, capacity);
    this.capacity = heap.capacity(this.ref);
  }

  /** Counts the samples of saved bytes, and says whether they are in order. */
  protected retrace(reader: Cursor): boolean {
    while (reader.next()) {
      if (this.count > 0 && reader.time <= this.lastTime) return false;
      this.noteAppended(reader.time, reader.value);
    }
    return this.firstTime >= 0 && this.lastTime <= END_OF_TIME;
  }

  protected noteAppended(time: Int64, value: number): void {
    if (this.count++ === 0) this.firstTime = time;
    this.lastTime = time;
    this.lastValue = value;
  }
}

/** A NaN's other bits differ between processors, and would make replicas differ. */
export function setDouble(view: DataView, at: number, value: number): void {
  if (Number.isNaN(value)) {
    view.setInt32(at, 0, true);
    view.setInt32(at + 4, 0x7ff80000, true);
  } else {
    view.setFloat64(at, value, true);
  }
}
