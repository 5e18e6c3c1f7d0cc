import { allocating } from './heap/page';
import { wordAddressable } from './slice';

/** The largest array that a tool keeps between two uses. */
export const KEPT_BYTES = 64 * 1024;
const FIRST_LENGTH = 128;

/** Lends an array for one piece of work. A short one is kept, since making it costs more than a small command. */
export class Spare<Items extends Uint8Array | Int32Array | Float64Array> {
  private kept: Items | undefined = undefined;

  constructor(private readonly make: (length: number) => Items) {}

  /** At least `length` items, with any contents. */
  take(length: number): Items {
    const { kept } = this;
    return kept !== undefined && length <= kept.length ? kept : this.takeNew(length);
  }

  private takeNew(length: number): Items {
    const rounded = length > KEPT_BYTES ? length : 1 << (32 - Math.clz32(Math.max(FIRST_LENGTH, length) - 1));
    const items = allocating(() => this.make(rounded));
    if (items.byteLength <= KEPT_BYTES) this.kept = items;
    return items;
  }
}

export const spareBytes = () => new Spare<Uint8Array>(wordAddressable);
export const spareInts = () => new Spare<Int32Array>((length) => new Int32Array(length));
export const spareDoubles = () => new Spare<Float64Array>((length) => new Float64Array(length));
