import { readInt32, writeInt32 } from '../byte-order';
import { type BytesLike, copyBytes, dataViewOf, Slice } from '../slice';
import { int32At, setInt32At } from '../words';
import { type CodecKernels, codecKernels, INPUT, OUTPUT, ROOM_BYTES, WORTH_COPYING } from './kernels';

// The Jones polynomial, bit-reversed.
const POLYNOMIAL_HIGH = 0x95ac9329 | 0;
const POLYNOMIAL_LOW = 0xac4bc9b5 | 0;

/** Entry 256k + b is the CRC of the byte b followed by k zero bytes, as a low and then a high half. */
const TABLE = /* @__PURE__ */ new Int32Array(8 * 256 * 2);

/** On first use, since it takes over a millisecond. */
function fillTable(table: Int32Array): void {
  for (let byte = 0; byte < 256; byte++) {
    let low = byte;
    let high = 0;
    for (let zeros = 0; zeros < 8; zeros++) {
      for (let bit = 0; bit < 8; bit++) {
        const mask = -(low & 1);
        low = ((low >>> 1) | (high << 31)) ^ (POLYNOMIAL_LOW & mask);
        high = (high >>> 1) ^ (POLYNOMIAL_HIGH & mask);
      }
      table[zeros * 512 + byte * 2] = low;
      table[zeros * 512 + byte * 2 + 1] = high;
    }
  }
}

/** The checksum that ends RDB files and DUMP payloads, fed in pieces of any size. */
export class Crc64 {
  private low = 0;
  private high = 0;

  get value(): bigint {
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }

  /** @internal Writes the value as it is stored, with no BigInt. */
  writeTo(bytes: Uint8Array, at: number): void {
    writeInt32(bytes, at, this.low);
    writeInt32(bytes, at + 4, this.high);
  }

  /** @internal */
  isStoredAt(bytes: Uint8Array, at: number): boolean {
    return readInt32(bytes, at) === this.low && readInt32(bytes, at + 4) === this.high;
  }

  update(bytes: Uint8Array, start = 0, end = bytes.length): this {
    const kernels = end - start < WORTH_COPYING ? null : codecKernels();
    return kernels === null ? this.updateHere(bytes, start, end) : this.updateIn(kernels, bytes, start, end);
  }

  private updateHere(bytes: Uint8Array, at: number, end: number): this {
    const table = TABLE;
    if (table[2] === 0) fillTable(table);
    const view = dataViewOf(bytes);
    let low = this.low | 0;
    let high = this.high | 0;
    for (; at + 8 <= end; at += 8) {
      low ^= view.getInt32(at, true);
      high ^= view.getInt32(at + 4, true);
      const a = ((low << 1) & 510) | 3584;
      const b = ((low >> 7) & 510) | 3072;
      const c = ((low >> 15) & 510) | 2560;
      const d = ((low >> 23) & 510) | 2048;
      const e = ((high << 1) & 510) | 1536;
      const f = ((high >> 7) & 510) | 1024;
      const g = ((high >> 15) & 510) | 512;
      const h = (high >> 23) & 510;
      low = table[a] ^ table[b] ^ table[c] ^ table[d] ^ (table[e] ^ table[f] ^ table[g] ^ table[h]);
      high = table[a | 1] ^ table[b | 1] ^ table[c | 1] ^ table[d | 1];
      high ^= table[e | 1] ^ table[f | 1] ^ table[g | 1] ^ table[h | 1];
    }
    for (; at < end; at++) {
      const entry = ((low ^ bytes[at]) & 255) << 1;
      low = ((low >>> 8) | (high << 24)) ^ table[entry];
      high = (high >>> 8) ^ table[entry | 1];
    }
    this.low = low;
    this.high = high;
    return this;
  }

  private updateIn(kernels: CodecKernels, bytes: Uint8Array, start: number, end: number): this {
    const state = dataViewOf(kernels.bytes);
    setInt32At(state, OUTPUT, this.low);
    setInt32At(state, OUTPUT + 4, this.high);
    for (let at = start; at < end; at += ROOM_BYTES)
      kernels.crc(copyBytes(bytes, at, Math.min(at + ROOM_BYTES, end), kernels.bytes, INPUT) - INPUT);
    this.low = int32At(state, OUTPUT);
    this.high = int32At(state, OUTPUT + 4);
    return this;
  }
}

export function crc64(data: BytesLike): bigint {
  const { bytes, start, end } = Slice.from(data);
  return new Crc64().update(bytes, start, end).value;
}
