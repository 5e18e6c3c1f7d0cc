import { copyBytes } from '@russet/bytes/internals';
import { MAX_DIMENSIONS } from '../limits';
import { type Row, rangeOf } from './format';
import { distanceFrom, productOf } from './products';
import type { Rows } from './rows';
import { BATCH, type Kernels, QUERY_AT, Station } from './station';

/** Up to this many bytes, copying a row to the kernels costs more than they save. */
const SHORT_ROW = 48;
/** Room for the longest query and the longest row. */
const SHARED_BYTES = QUERY_AT + 2 * 4 * MAX_DIMENSIONS;
/** Stands for NaN, which has no place in an order. */
const UNMEASURABLE = 4;

/** Where rows that lie in the heap are measured. */
let shared: Station | undefined;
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
    const { slots } = this;
    const { stations, capacity } = this.rows;
    if (stations === undefined) {
      this.measureCopies(0, count);
      return;
    }
    for (let from = 0, to = 0; from < count; from = to) {
      const index = Math.floor(slots[from] / capacity);
      const first = index * capacity;
      while (to < count && slots[to] >= first && slots[to] < first + capacity) to++;
      if (stations[index].kernels === undefined) this.measureCopies(from, to);
      else this.measureInPlace(stations[index], first, from, to);
    }
  }

  private measureInPlace(station: Station, firstSlot: number, from: number, to: number): void {
    const { stride, firstAt } = this.rows;
    for (let i = from; i < to; i++)
      station.addresses[i - from] = firstAt + (this.slots[i] - firstSlot) * stride;
    this.run(station, from, to);
  }

  private measureCopies(from: number, to: number): void {
    const { rows, slots } = this;
    const { stride, firstAt } = rows;
    if (stride > SHORT_ROW) shared ??= new Station(SHARED_BYTES);
    if (stride <= SHORT_ROW || shared?.kernels === undefined) {
      this.measurePlainly(from, to);
      return;
    }
    for (let next = from; next < to; ) {
      const first = next;
      for (let at = firstAt; next < to && at + stride <= SHARED_BYTES; at += stride, next++) {
        const row = rows.at(slots[next]);
        copyBytes(row.bytes, row.at, row.at + stride, shared.bytes, at);
        shared.addresses[next - first] = at;
      }
      this.run(shared, first, next);
    }
  }

  private measurePlainly(from: number, to: number): void {
    const { rows, query } = this;
    for (let i = from; i < to; i++) {
      const row = rows.at(this.slots[i]);
      this.note(i, productOf(rows, query, row), rangeOf(rows, row));
    }
  }

  private run(station: Station, from: number, to: number): void {
    const { quantization, dimensions, stride } = this.rows;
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
