import { CorruptDataError, invariant } from '../invariant';
import { Sds } from '../sds';
import { type BytesLike, Slice } from '../slice';
import { Registers } from './registers';
import {
  describeHll,
  type HyperLogLogDescription,
  hllAdd,
  hllCacheCount,
  hllCachedCount,
  hllEstimate,
  hllInit,
  hllIsDense,
  hllMergeInto,
  hllStoreUnion,
  isHll,
  validateHllRuns,
} from './sketch';

/** Counts distinct elements in at most 12 KB, with a standard error of 0.81%. */
export class HyperLogLog {
  private data = new Sds();

  /** The sketch turns dense rather than grow past `sparseMaxBytes`. */
  constructor(private readonly sparseMaxBytes = 3000) {
    hllInit(this.data);
  }

  /** Copies untrusted bytes, such as the reply to a GET, or throws `CorruptDataError`. */
  static fromBytes(bytes: Uint8Array, sparseMaxBytes?: number): HyperLogLog {
    const sketch = new HyperLogLog(sparseMaxBytes);
    sketch.data = new Sds(bytes);
    if (!isHll(sketch.data)) throw new CorruptDataError('Invalid HyperLogLog: wrong header or size');
    validateHllRuns(sketch.data);
    return sketch;
  }

  /** Returns whether a register changed. */
  add(element: BytesLike): boolean {
    return hllAdd(this.data, Slice.from(element), this.sparseMaxBytes);
  }

  count(): number {
    const count = hllCachedCount(this.data) ?? hllEstimate(this.data);
    hllCacheCount(this.data, count);
    return Number(count);
  }

  /** Takes in all that the others have seen. */
  merge(...others: HyperLogLog[]): this {
    const sources = [this, ...others].map((sketch) => sketch.data);
    const registers = new Registers();
    for (const source of sources) hllMergeInto(source, registers);
    hllStoreUnion(this.data, registers, sources.some(hllIsDense), this.sparseMaxBytes);
    return this;
  }

  /** What Redis would hold for the same elements: SET it, and PFCOUNT reads it. */
  toBytes(): Uint8Array {
    return this.data.view().slice();
  }

  describe(): HyperLogLogDescription {
    return describeHll(this.data);
  }

  check(): void {
    invariant(isHll(this.data), 'a HyperLogLog has its header');
    const count = hllEstimate(this.data);
    invariant((hllCachedCount(this.data) ?? count) === count, 'a cached count is stale or right');
  }
}
