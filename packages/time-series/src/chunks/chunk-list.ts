import { type Heap, type Int64, invariant } from '@russet/bytes/internals';
import { END_OF_TIME } from '../time';
import type { Chunk } from './chunk';
import { GorillaChunk } from './gorilla';
import { PlainChunk } from './plain';

/** A chunk that late samples have stretched by more than this is halved before it takes another. */
const STRETCH = 1.2;

/** The samples of a series. Only a list without samples has an empty chunk, and then no other. */
export class ChunkList {
  count = 0;
  private compacted = 0;

  constructor(
    readonly heap: Heap,
    readonly isCompressed: boolean,
    /** Of chunks that are yet to be made. */
    public chunkSize: number,
    readonly chunks: Chunk[] = [new (isCompressed ? GorillaChunk : PlainChunk)(heap, chunkSize)],
  ) {
    for (const chunk of chunks) this.count += chunk.count;
  }

  get last(): Chunk {
    return this.chunks[this.chunks.length - 1];
  }

  get blockBytes(): number {
    return this.chunks.reduce((sum, chunk) => sum + chunk.capacity, 0);
  }

  /** The last chunk that starts at or before `time`, or else the first. */
  indexOf(time: Int64): number {
    let low = 0;
    for (let high = this.chunks.length - 1; low < high; ) {
      const middle = (low + high + 1) >>> 1;
      if (this.chunks[middle].firstTime <= time) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Says whether that began a chunk. `time` must be after the last. */
  append(time: Int64, value: number): boolean {
    const fits = this.writableLast().append(time, value);
    if (!fits) {
      const chunk = this.last.blank(this.chunkSize);
      chunk.forceAppend(time, value);
      this.chunks.push(chunk);
    }
    this.count++;
    return !fits;
  }

  /** Adds a sample anywhere. If one is there, `merge` gives the value to keep, or undefined to refuse. */
  upsert(time: Int64, value: number, merge: (old: number, value: number) => number | undefined): boolean {
    let index = this.indexOf(time);
    const old = valueAt(this.chunks[index], time);
    const kept = old === undefined ? value : merge(old, value);
    if (kept === undefined) return false;
    const { size, count } = this.chunks[index];
    if (size > this.chunkSize * STRETCH && count > 1) {
      this.replace(index, 1, halves(this.chunks[index]));
      index = this.indexOf(time);
    }
    if (time !== this.last.lastTime || !this.writableLast().replaceLast(kept))
      this.replace(index, 1, [spliced(this.chunks[index], time, time, kept)]);
    return true;
  }

  /** Both ends are included. Returns the number of samples that went. */
  delete(from: Int64, to: Int64): number {
    const { chunks, count } = this;
    if (count === 0 || from > to) return 0;
    const first = this.indexOf(from);
    const touched = chunks.slice(first, this.indexOf(to) + 1);
    const rest = touched
      .filter((chunk) => chunk.firstTime < from || chunk.lastTime > to)
      .map((chunk) => spliced(chunk, from, to));
    if (rest.length === 0 && touched.length === chunks.length) rest.push(this.last.blank(this.last.size));
    this.replace(first, touched.length, rest);
    return count - this.count;
  }

  /** Drops the whole chunks that end before `time`. */
  trim(time: Int64): void {
    let count = 0;
    while (count < this.chunks.length - 1 && this.chunks[count].lastTime < time) count++;
    if (count > 0) this.replace(0, count, []);
  }

  clone(heap: Heap): ChunkList {
    heap.ensureRoom(this.blockBytes);
    const chunks = this.chunks.map((chunk) => chunk.clone(heap));
    return new ChunkList(heap, this.isCompressed, this.chunkSize, chunks);
  }

  /** Frees up to `budget` chunks, and says whether all are gone. */
  release(budget: number): boolean {
    for (; budget > 0 && this.chunks.length > 0; budget--) drop(this.chunks.pop() as Chunk);
    return this.chunks.length === 0;
  }

  /** Moves up to `budget` chunks out of pages that are being emptied, and says whether a pass has ended. */
  compact(budget: number): boolean {
    for (; budget > 0 && this.compacted < this.chunks.length; budget--)
      this.chunks[this.compacted++].compact();
    if (this.compacted < this.chunks.length) return false;
    this.compacted = 0;
    return true;
  }

  check(): void {
    let previous: Int64 = -1;
    let count = 0;
    for (const chunk of this.chunks) {
      const reader = chunk.reader();
      for (let i = 0; reader.next(); i++, count++) {
        invariant(reader.time > previous && reader.time <= END_OF_TIME, 'samples are in order of time');
        invariant(i > 0 || reader.time === chunk.firstTime, 'a chunk knows its first time');
        previous = reader.time;
      }
      invariant(chunk.count > 0 || this.chunks.length === 1, 'only a lone chunk is empty');
      invariant(chunk.usedBytes <= Math.min(chunk.size, chunk.capacity), 'samples fit their chunk');
      invariant(
        chunk.lastTime === reader.time && Object.is(chunk.lastValue, reader.value),
        'a chunk knows its last sample',
      );
    }
    invariant(count === this.count, 'a list counts its samples');
  }

  private writableLast(): Chunk {
    if (this.last.isOwed) this.replace(this.chunks.length - 1, 1, [this.last.clone()]);
    return this.last;
  }

  private replace(index: number, count: number, chunks: Chunk[]): void {
    for (const chunk of chunks) this.count += chunk.count;
    for (const chunk of this.chunks.splice(index, count, ...chunks)) {
      this.count -= chunk.count;
      drop(chunk);
    }
  }
}

/** The chunks of a list as they were at an instant. The list leaves them as they are until they have been read. */
export class ChunkImage {
  private readonly left: Chunk[];

  constructor({ chunks }: ChunkList) {
    this.left = [...chunks].reverse();
    for (const chunk of chunks) chunk.isOwed = true;
  }

  /** Says whether there was another chunk. */
  readNext(read: (chunk: Chunk) => void): boolean {
    const chunk = this.left.at(-1);
    if (chunk === undefined) return false;
    read(chunk);
    this.left.pop();
    chunk.isOwed = false;
    if (chunk.isDropped) chunk.free();
    return true;
  }

  close(): void {
    while (this.readNext(() => {}));
  }
}

function drop(chunk: Chunk): void {
  if (chunk.isOwed) chunk.isDropped = true;
  else chunk.free();
}

function valueAt(chunk: Chunk, time: Int64): number | undefined {
  if (time >= chunk.lastTime) return time === chunk.lastTime ? chunk.lastValue : undefined;
  const reader = chunk.reader();
  while (reader.next() && reader.time < time);
  return reader.time === time ? reader.value : undefined;
}

/** A copy without the samples between two times, and with `value`, if given, at the first. It grows if it must. */
function spliced(chunk: Chunk, from: Int64, to: Int64, value?: number): Chunk {
  const copy = chunk.blank(chunk.size);
  const reader = chunk.reader();
  let hasMore = reader.next();
  for (; hasMore && reader.time < from; hasMore = reader.next()) copy.forceAppend(reader.time, reader.value);
  if (value !== undefined) copy.forceAppend(from, value);
  for (; hasMore; hasMore = reader.next()) if (reader.time > to) copy.forceAppend(reader.time, reader.value);
  return copy;
}

function halves(chunk: Chunk): Chunk[] {
  const parts = [chunk.blank(chunk.size), chunk.blank(chunk.size)];
  const reader = chunk.reader();
  for (let i = 0; reader.next(); i++)
    parts[i * 2 < chunk.count ? 0 : 1].forceAppend(reader.time, reader.value);
  for (const part of parts) part.fit();
  return parts;
}
