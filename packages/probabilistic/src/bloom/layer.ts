import { type Heap, MURMUR_HIGH, MURMUR_LOW, murmur32, murmur64, type Slice } from '@russet/bytes/internals';
import { Region } from '../memory/region';
import type { LayerShape } from './shape';

const NARROW_SEED = 0x9747b28c | 0;

/** The two hashes, a and b, from which all of an item's probes follow. Each is a high and a low half. */
export class ItemHashes {
  readonly a = new Int32Array(2);
  readonly b = new Int32Array(2);

  /** Old filters have hashes of 32 bits. */
  of(item: Slice, isWide: boolean): this {
    const { a, b } = this;
    if (isWide) {
      a[0] = MURMUR_HIGH;
      a[1] = MURMUR_LOW;
      murmur64(item, a);
      b[0] = a[0];
      b[1] = a[1];
      murmur64(item, b);
    } else {
      a[0] = 0;
      b[0] = 0;
      a[1] = murmur32(item, NARROW_SEED);
      b[1] = murmur32(item, a[1]);
    }
    return this;
  }

  /** ((a + index × b) mod 2^64) mod bits, in doubles: no step passes 2^50. */
  probe(index: number, bits: number): number {
    const { a, b } = this;
    const low = (a[1] >>> 0) + index * (b[1] >>> 0);
    const high = (a[0] + Math.imul(index, b[0]) + ((low / 2 ** 32) | 0)) >>> 0;
    const upper = high * 65536 + (low >>> 16);
    const rest = (upper - Math.floor(upper / bits) * bits) * 65536 + (low & 0xffff);
    return rest - Math.floor(rest / bits) * bits;
  }
}

/** One array of bits. Bit x is in byte x / 8, counted from the low end. */
export class Layer extends Region {
  constructor(
    heap: Heap,
    readonly shape: LayerShape,
    public items: number,
    readonly older: Layer | undefined,
  ) {
    super(heap, shape.length);
  }

  has(item: ItemHashes): boolean {
    const { view, start } = this;
    const { hashes, bits } = this.shape;
    for (let i = 0; i < hashes; i++) {
      const bit = item.probe(i, bits);
      const at = start + ((bit / 8) | 0);
      if ((view.getUint8(at) & (1 << (bit & 7))) === 0) return false;
    }
    return true;
  }

  add(item: ItemHashes): void {
    const { view, start } = this;
    const { hashes, bits } = this.shape;
    for (let i = 0; i < hashes; i++) {
      const bit = item.probe(i, bits);
      const at = (bit / 8) | 0;
      this.willChange(at, 1);
      view.setUint8(start + at, view.getUint8(start + at) | (1 << (bit & 7)));
    }
    this.items++;
  }
}
