// Numbers in plain byte arrays: little-endian, unless the name says otherwise.

import { type Int64, narrow } from './int64';

const TWO_32 = 2 ** 32;

const double = new DataView(new ArrayBuffer(8));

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

export function readFloat64(bytes: Uint8Array, at: number): number {
  double.setInt32(0, readInt32(bytes, at), true);
  double.setInt32(4, readInt32(bytes, at + 4), true);
  return double.getFloat64(0, true);
}

export function writeFloat64(bytes: Uint8Array, at: number, value: number): void {
  double.setFloat64(0, value, true);
  writeInt32(bytes, at, double.getInt32(0, true));
  writeInt32(bytes, at + 4, double.getInt32(4, true));
}

export function readBigEndian32(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

/** Returns the offset after it. */
export function writeBigEndian32(bytes: Uint8Array, at: number, value: number): number {
  bytes[at] = value >> 24;
  bytes[at + 1] = value >> 16;
  bytes[at + 2] = value >> 8;
  bytes[at + 3] = value;
  return at + 4;
}
