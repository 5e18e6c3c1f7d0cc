import { type Heap, type Int64, invariant } from '@russet/bytes/internals';
import { END_OF_TIME } from '../time';
import type { Chunk, Sample } from './chunk';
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
    let chunk = this.chunks[index];
    const isStretched = chunk.size > this.chunkSize * STRETCH && chunk.count > 1;
    const isLast = time === this.last.lastTime;
    let samples = isLast && !isStretched ? undefined : samplesOf(chunk);
    const old = samples === undefined ? chunk.lastValue : samples.find((each) => each.time === time)?.value;
    const kept = old === undefined ? value : merge(old, value);
    if (kept === undefined) return false;
    if (samples === undefined && this.writableLast().replaceLast(kept)) return true;
    samples ??= samplesOf(this.last);
    if (isStretched) {
      const halves = [samples, samples.splice((samples.length + 1) >> 1)];
      this.replace(
        index,
        1,
        halves.map((half) => fitted(chunkOf(chunk, half))),
      );
      if (time >= halves[1][0].time) [index, samples] = [index + 1, halves[1]];
    }
    chunk = this.chunks[index];
    const after = samples.findIndex((each) => each.time >= time);
    samples.splice(after < 0 ? samples.length : after, old === undefined ? 0 : 1, { time, value: kept });
    this.replace(index, 1, [chunkOf(chunk, samples)]);
    return true;
  }

  /** Both ends are included. Returns the number of samples that went. */
  delete(from: Int64, to: Int64): number {
    const { chunks, count } = this;
    if (count === 0 || from > to) return 0;
    const first = this.indexOf(from);
    const touched = chunks.slice(first, this.indexOf(to) + 1);
    const rest: Chunk[] = [];
    for (const chunk of touched) {
      if (chunk.firstTime >= from && chunk.lastTime <= to) continue;
      const kept = samplesOf(chunk).filter(({ time }) => time < from || time > to);
      rest.push(chunkOf(chunk, kept));
    }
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
      const samples = samplesOf(chunk);
      for (const { time } of samples) {
        invariant(time > previous && time <= END_OF_TIME, 'samples are in order of time');
        previous = time;
      }
      const last = samples.at(-1) ?? { time: 0, value: 0 };
      invariant(chunk.count > 0 || this.chunks.length === 1, 'only a lone chunk is empty');
      invariant(chunk.usedBytes <= Math.min(chunk.size, chunk.capacity), 'samples fit their chunk');
      invariant(chunk.firstTime === (samples[0]?.time ?? 0), 'a chunk knows its first time');
      invariant(
        chunk.lastTime === last.time && Object.is(chunk.lastValue, last.value),
        'a chunk knows its last sample',
      );
      count += samples.length;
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

function samplesOf(chunk: Chunk): Sample[] {
  const samples: Sample[] = [];
  for (const reader = chunk.reader(); reader.next(); )
    samples.push({ time: reader.time, value: reader.value });
  return samples;
}

/** A chunk of the kind and size of `model`, or larger if it must be. */
function chunkOf(model: Chunk, samples: Sample[]): Chunk {
  const chunk = model.blank(model.size);
  for (const { time, value } of samples) chunk.forceAppend(time, value);
  return chunk;
}

function fitted(chunk: Chunk): Chunk {
  chunk.fit();
  return chunk;
}
