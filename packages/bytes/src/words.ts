/*
 * Fields of heap blocks, little-endian. Calling a DataView directly is as fast only while the arguments are
 * plain: if working them out takes a branch, V8 forgets what the receiver is and makes a real call.
 */

export function int32At(view: DataView, at: number): number {
  return view.getInt32(at, true);
}

export function setInt32At(view: DataView, at: number, value: number): void {
  view.setInt32(at, value, true);
}

export function uint16At(view: DataView, at: number): number {
  return view.getUint16(at, true);
}

export function setUint16At(view: DataView, at: number, value: number): void {
  view.setUint16(at, value, true);
}

export function float64At(view: DataView, at: number): number {
  return view.getFloat64(at, true);
}

export function setFloat64At(view: DataView, at: number, value: number): void {
  view.setFloat64(at, value, true);
}
