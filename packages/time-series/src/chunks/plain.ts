/*
 * An uncompressed chunk, little-endian:
 *
 *     | time: 8 | value: 8 | time: 8 | value: 8 | ...
 */

import {
  float64At,
  type Int64,
  offsetOf,
  readInt64,
  type Slice,
  writeInteger,
} from '@russet/bytes/internals';
import { Chunk, type Cursor, setDouble } from './chunk';

export const SAMPLE_BYTES = 16;

export class PlainChunk extends Chunk {
  /** Takes saved bytes, and says whether they are samples in order. */
  restore(data: Slice, count: number): boolean {
    this.fill(data.bytes, data.start, count * SAMPLE_BYTES);
    return this.retrace(new PlainReader(this, count));
  }

  get usedBytes(): number {
    return this.count * SAMPLE_BYTES;
  }

  append(time: Int64, value: number): boolean {
    const at = this.usedBytes;
    if (at + SAMPLE_BYTES > this.size) return false;
    this.reserve(at + SAMPLE_BYTES);
    writeInteger(this.heap.bytes(this.ref), offsetOf(this.ref) + at, 8, time);
    this.noteAppended(time, value);
    return this.replaceLast(value);
  }

  forceAppend(time: Int64, value: number): void {
    while (!this.append(time, value)) this.size += SAMPLE_BYTES;
  }

  replaceLast(value: number): boolean {
    setDouble(this.heap.view(this.ref), offsetOf(this.ref) + this.usedBytes - 8, value);
    this.lastValue = value;
    return true;
  }

  fit(): void {
    this.size = this.usedBytes;
  }

  reader(): Cursor {
    return new PlainReader(this, this.count);
  }

  blank(size: number): PlainChunk {
    return new PlainChunk(this.heap, size);
  }
}

class PlainReader implements Cursor {
  time: Int64 = 0;
  value = 0;
  private readonly bytes: Uint8Array;
  private readonly view: DataView;
  private readonly end: number;
  private at: number;

  constructor({ heap, ref }: Chunk, count: number) {
    this.bytes = heap.bytes(ref);
    this.view = heap.view(ref);
    this.at = offsetOf(ref);
    this.end = this.at + count * SAMPLE_BYTES;
  }

  next(): boolean {
    const { at } = this;
    if (at === this.end) return false;
    this.time = readInt64(this.bytes, at);
    this.value = float64At(this.view, at + 8);
    this.at = at + SAMPLE_BYTES;
    return true;
  }
}
