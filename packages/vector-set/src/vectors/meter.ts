import { copyBytes } from '@russet/bytes/internals';
import { type Row, rangeOf } from './format';
import { mirrorOf } from './mirror';
import { distanceFrom, productOf } from './products';
import type { Rows } from './rows';
import { BATCH, type Kernels, QUERY_AT, type Station } from './station';

/** Rows of up to this many bytes in all are not worth compiling the kernels for. */
const FEW_BYTES = 1024;
/** Stands for NaN, which has no place in an order. */
const UNMEASURABLE = 4;

let queries = 0;

/** Measures the distances from one query to rows of a set, a batch at a time. */
export class Meter {
  /** The caller lists the rows here, and `measure` fills in their `distances`. */
  readonly slots: Int32Array = new Int32Array(BATCH);
  readonly distances: Float32Array = new Float32Array(BATCH);
  private rows!: Rows;
  private query!: Row;
  private range = 0;
  private queryNumber = 0;

  /** The rows must not change while it is aimed at them. */
  aim(rows: Rows, query: Row): void {
    this.rows = rows;
    this.query = query;
    this.range = rangeOf(rows, query);
    this.queryNumber = ++queries;
  }

  /** Lets go of the set, so that its memory can be collected. */
  rest(): void {
    this.rows = this.query = undefined as never;
  }

  distanceTo(slot: number): number {
    this.slots[0] = slot;
    this.measure(1);
    return this.distances[0];
  }

  measure(count: number): void {
    const { slots, rows } = this;
    const { stations, capacity } = rows;
    const mirror =
      stations === undefined && rows.count * rows.stride > FEW_BYTES
        ? mirrorOf(rows, slots, count)
        : undefined;
    for (let from = 0, to = 0; from < count; from = to) {
      const index = Math.floor(slots[from] / capacity);
      const first = index * capacity;
      while (to < count && slots[to] >= first && slots[to] < first + capacity) to++;
      const station = stations === undefined ? mirror : stations[index];
      if (station?.kernels === undefined) this.measurePlainly(from, to);
      else this.measureIn(station, first, from, to);
    }
  }

  private measurePlainly(from: number, to: number): void {
    const { rows, query } = this;
    for (let i = from; i < to; i++) {
      const row = rows.at(this.slots[i]);
      this.note(i, productOf(rows, query, row), rangeOf(rows, row));
    }
  }

  private measureIn(station: Station, firstSlot: number, from: number, to: number): void {
    const { quantization, dimensions, stride, firstAt } = this.rows;
    const { view, addresses, products } = station;
    const kernels = station.kernels as Kernels;
    const hasRange = quantization === 'int8';
    if (station.queryNumber !== this.queryNumber) {
      const { bytes, at } = this.query;
      copyBytes(bytes, at, at + stride, station.bytes, QUERY_AT);
      // The kernel's last step may take in the range, which this cancels.
      if (hasRange) view.setInt32(QUERY_AT + stride - 4, 0);
      station.queryNumber = this.queryNumber;
    }
    const count = to - from;
    for (let i = 0; i < count; i++) addresses[i] = firstAt + (this.slots[from + i] - firstSlot) * stride;
    if (hasRange) kernels.dotOfBytes(count, dimensions);
    else if (quantization === 'f32') kernels.dotOfFloats(count, dimensions);
    else kernels.differingBits(count, dimensions);
    for (let i = 0; i < count; i++)
      this.note(from + i, products[i], hasRange ? view.getFloat32(addresses[i] + stride - 4, true) : 0);
  }

  private note(index: number, product: number, range: number): void {
    const distance = distanceFrom(this.rows, product, this.range, range);
    this.distances[index] = Number.isNaN(distance) || distance > UNMEASURABLE ? UNMEASURABLE : distance;
  }
}
