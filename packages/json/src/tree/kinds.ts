import type { Int64 } from '@russet/bytes/internals';

/**
 * What a container holds. Redis packs an array of only integers or only floats in the narrowest type that has held
 * them all. That shows in its file, in the digits that it prints, and in how it rounds arithmetic.
 */
export enum Kind {
  Object,
  /** Also any empty array. */
  Mixed,
  I8,
  U8,
  I16,
  U16,
  I32,
  U32,
  I64,
  U64,
  F16,
  BF16,
  F32,
  F64,
}

const MAX_HALF = 65_504;

let floatView: DataView | undefined;

/** Bytes for each element of a packed array. */
export function widthOf(kind: Kind): number {
  if (kind < Kind.F16) return 1 << ((kind - Kind.I8) >> 1);
  return kind === Kind.F64 ? 8 : kind === Kind.F32 ? 4 : 2;
}

export function isSigned(kind: Kind): boolean {
  return (kind & 1) === 0;
}

/** The kind of an array after an integer is added. Undefined stands for an empty array. */
export function withInteger(kind: Kind | undefined, value: Int64): Kind {
  if (kind !== undefined && (kind < Kind.I8 || kind > Kind.U64)) return Kind.Mixed;
  const needsSign = value < 0 || (kind !== undefined && isSigned(kind));
  for (let wider = kind ?? Kind.I8; wider <= Kind.U64; wider++) {
    const width = widthOf(wider);
    const range = width === 8 ? 2 ** 64 : width === 4 ? 2 ** 32 : 1 << (width * 8);
    if (isSigned(wider) ? value >= -range / 2 && value < range / 2 : !needsSign && value < range)
      return wider;
  }
  return Kind.Mixed;
}

export function withFloat(kind: Kind | undefined, value: number): Kind {
  if (kind !== undefined && kind < Kind.F16) return Kind.Mixed;
  if (kind === Kind.F64 || Math.fround(value) !== value) return Kind.F64;
  const bits = bitsOf(Kind.F32, value);
  const isHalf = (bits & 0x1fff) === 0 && Math.abs(value) <= MAX_HALF && Number.isInteger(value * 2 ** 24);
  if (isHalf && (kind ?? Kind.F16) === Kind.F16) return Kind.F16;
  return (bits & 0xffff) === 0 && (kind ?? Kind.BF16) === Kind.BF16 ? Kind.BF16 : Kind.F32;
}

/** The nearest float of a kind, which is infinite if the value is too large. */
export function roundTo(kind: Kind, value: number): number {
  if (kind === Kind.F64 || value === 0) return value;
  const single = Math.fround(value);
  if (kind === Kind.F32 || !Number.isFinite(single)) return single;
  const size = Math.abs(value);
  const exponent = Math.floor(Math.log2(size));
  const lastBit = kind === Kind.F16 ? Math.max(exponent, -14) - 10 : Math.max(exponent, -126) - 7;
  // The sum has no room for lower bits, so the processor rounds them off.
  const offset = 2 ** (lastBit + 52);
  const rounded = size + offset - offset;
  return Math.sign(value) * (kind === Kind.F16 && rounded > MAX_HALF ? Infinity : Math.fround(rounded));
}

/** The bits of a float that is exact in F16, BF16 or F32. */
export function bitsOf(kind: Kind, value: number): number {
  floatView ??= new DataView(new ArrayBuffer(4));
  floatView.setFloat32(0, value);
  const bits = floatView.getInt32(0);
  if (kind !== Kind.F16) return kind === Kind.F32 ? bits : bits >>> 16;
  const size = Math.abs(value);
  return (
    ((bits >>> 16) & 0x8000) | (size < 2 ** -14 ? size * 2 ** 24 : ((bits & 0x7fffffff) >> 13) - (112 << 10))
  );
}

export function fromBits(kind: Kind, bits: number): number {
  floatView ??= new DataView(new ArrayBuffer(4));
  if (kind !== Kind.F16) {
    floatView.setInt32(0, kind === Kind.F32 ? bits : bits << 16);
    return floatView.getFloat32(0);
  }
  floatView.setInt32(0, ((bits & 0x8000) << 16) | ((bits & 0x7fff) << 13));
  return floatView.getFloat32(0) * ((bits & 0x7c00) === 0x7c00 ? Infinity : 2 ** 112);
}
