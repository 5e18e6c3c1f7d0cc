import { INT64_MAX, INT64_MIN, type Int64, narrow } from '../int64';
import { Sds } from '../sds';
import {
  describeIntset,
  type IntsetDescription,
  intsetAdd,
  intsetCount,
  intsetDelete,
  intsetFind,
  intsetGet,
  intsetInit,
  validateIntset,
} from './encoding';

function exact(value: number | bigint): Int64 {
  const integer = BigInt(value);
  if (integer < INT64_MIN || integer > INT64_MAX)
    throw new RangeError(`${value} does not fit in 64 signed bits`);
  return narrow(integer);
}

/** A set of 64-bit integers in one sorted run of bytes. */
export class Intset implements Iterable<Int64> {
  private readonly data = new Sds();

  constructor(values: Iterable<number | bigint> = []) {
    intsetInit(this.data);
    for (const value of values) this.add(value);
  }

  /** Copies untrusted bytes, or throws `CorruptDataError`. */
  static fromBytes(bytes: Uint8Array): Intset {
    const intset = new Intset();
    intset.data.write(0, validateIntset(bytes));
    return intset;
  }

  get size(): number {
    return intsetCount(this.data.bytes, 0);
  }

  has(value: number | bigint): boolean {
    return intsetFind(this.data.bytes, 0, exact(value)) >= 0;
  }

  /** Returns whether the value is new. */
  add(value: number | bigint): boolean {
    return intsetAdd(this.data, exact(value));
  }

  delete(value: number | bigint): boolean {
    return intsetDelete(this.data, exact(value));
  }

  *[Symbol.iterator](): Iterator<Int64> {
    for (let i = 0; i < this.size; i++) yield intsetGet(this.data.bytes, 0, i);
  }

  toBytes(): Uint8Array {
    return this.data.view().slice();
  }

  describe(): IntsetDescription {
    return describeIntset(this.data.bytes);
  }

  check(): void {
    validateIntset(this.data.view());
  }
}
