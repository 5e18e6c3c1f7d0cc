import { type Int64, narrow } from './int64';

const TWO_32 = 2 ** 32;

export function readInt16(bytes: Uint8Array, at: number): number {
  return ((bytes[at] << 16) | (bytes[at + 1] << 24)) >> 16;
}

export function readInt32(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

export function readInt64(bytes: Uint8Array, at: number): Int64 {
  const low = readInt32(bytes, at) >>> 0;
  const high = readInt32(bytes, at + 4);
  const value = high * TWO_32 + low;
  return Number.isSafeInteger(value) ? value : narrow((BigInt(high) << 32n) + BigInt(low));
}

export function writeInt32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}

/** Writes the low `width` bytes: 1 to 4, or 8. */
export function writeInteger(bytes: Uint8Array, at: number, width: number, value: Int64): void {
  if (typeof value !== 'number') {
    writeInt32(bytes, at, Number(BigInt.asIntN(32, value)));
    writeInt32(bytes, at + 4, Number(value >> 32n));
  } else if (width === 8) {
    writeInt32(bytes, at, value | 0);
    writeInt32(bytes, at + 4, Math.floor(value / TWO_32));
  } else {
    for (let i = 0; i < width; i++) bytes[at + i] = value >> (i * 8);
  }
}
