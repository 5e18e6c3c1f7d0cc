import { copyBytes, type Heap, offsetOf, type Ref } from '@russet/bytes/internals';
import { type Format, type Quantization, type Row, strideOf } from './format';
import { forgetRow, MAX_MIRRORED_BYTES } from './mirror';
import { QUERY_AT, Station } from './station';

/** The system backs only the part that has been written. */
const MAX_STATION_BYTES = 2 ** 28;

let serials = 0;

/**
 * A set's vectors, one row after another. A few are a block of the heap, from which they are copied to be measured.
 * Many lie where the kernels can read them: in one station, replaced as they grow, or in several of the largest size.
 */
export class Rows implements Format {
  readonly stride: number;
  readonly serial: number = ++serials;
  count = 0;
  stations: Station[] | undefined = undefined;
  /** The rows of the block, or of each station. */
  capacity = 0;
  private block: Ref = 0;
  /** The most rows that the stations have held. */
  private written = 0;

  constructor(
    private readonly heap: Heap,
    readonly quantization: Quantization,
    readonly dimensions: number,
  ) {
    this.stride = strideOf(quantization, dimensions);
  }

  get blockBytes(): number {
    return this.block === 0 ? 0 : this.heap.capacity(this.block);
  }

  get stationBytes(): number {
    return this.stations === undefined ? 0 : this.written * this.stride;
  }

  /** The offset of a station's first row. */
  get firstAt(): number {
    return QUERY_AT + this.stride;
  }

  /** Valid until the rows change or the heap is compacted. */
  at(slot: number): Row {
    const { heap, block, stations, stride, capacity } = this;
    if (stations === undefined)
      return { bytes: heap.bytes(block), view: heap.view(block), at: offsetOf(block) + slot * stride };
    const { bytes, view } = stations[Math.floor(slot / capacity)];
    return { bytes, view, at: this.firstAt + (slot % capacity) * stride };
  }

  /** The same, for writing. */
  open(slot: number): Row {
    forgetRow(this, slot);
    return this.at(slot);
  }

  /** The only step of adding a row that can fail. */
  makeRoom(): void {
    const { count, capacity, stations, stride } = this;
    if (count < capacity * (stations?.length ?? 1)) return;
    if (capacity === Math.floor(MAX_STATION_BYTES / stride)) stations?.push(this.newStation(capacity));
    else this.move(count * 2 * stride > MAX_MIRRORED_BYTES ? count * 4 : Math.max(1, count * 2));
  }

  /** The new row's contents are undefined. */
  push(): void {
    this.written = Math.max(this.written, ++this.count);
  }

  /** Drops a row, whose place the last one takes. */
  remove(slot: number): void {
    const last = this.at(--this.count);
    const hole = this.open(slot);
    if (slot !== this.count) copyBytes(last.bytes, last.at, last.at + this.stride, hole.bytes, hole.at);
  }

  /** Gives back memory once most of it is unused. */
  trim(): void {
    const { count, capacity, stations } = this;
    if (stations !== undefined && stations.length > 1) {
      if (count > (stations.length - 1.25) * capacity) return;
      stations.pop();
      this.written = Math.min(this.written, stations.length * capacity);
    } else if (count > 0 && count * 4 <= this.written) this.move(count * 2);
  }

  compact(): void {
    if (this.heap.shouldMove(this.block)) this.block = this.heap.relocate(this.block);
  }

  release(): void {
    if (this.block !== 0) this.heap.free(this.block);
    this.block = 0;
    this.stations = undefined;
  }

  private newStation(capacity: number): Station {
    return new Station(this.firstAt + capacity * this.stride);
  }

  private move(wanted: number): void {
    const { count, stride } = this;
    const capacity = Math.min(wanted, Math.floor(MAX_STATION_BYTES / stride));
    const station = capacity * stride > MAX_MIRRORED_BYTES ? this.newStation(capacity) : undefined;
    const block = station ? 0 : this.heap.allocate(capacity * stride);
    if (count > 0) {
      const { bytes, at } = this.at(0);
      const target = station?.bytes ?? this.heap.bytes(block);
      copyBytes(bytes, at, at + count * stride, target, station ? this.firstAt : offsetOf(block));
    }
    this.release();
    this.block = block;
    this.stations = station && [station];
    this.capacity = capacity;
    this.written = count;
  }
}
