import { type BytesLike, decimalLength, Slice, writeDecimal, writeLatin1 } from '@russet/bytes/internals';

/** Strings are sent as UTF-8, and numbers as JavaScript prints them. */
export type CommandArgument = BytesLike | number | bigint;

/** A command as a RESP array of bulk strings. */
export function encodeCommand(command: readonly CommandArgument[]): Uint8Array {
  const parts = command.map((part) => Slice.from(typeof part === 'object' ? part : String(part)));
  let size = headerLength(parts.length);
  for (const part of parts) size += headerLength(part.length) + part.length + 2;
  const bytes = new Uint8Array(size);
  let at = writeHeader(bytes, 0, '*', parts.length);
  for (const part of parts) {
    at = writeHeader(bytes, at, '$', part.length);
    at = writeLatin1(bytes, part.copyTo(bytes, at), '\r\n');
  }
  return bytes;
}

function headerLength(length: number): number {
  return decimalLength(length) + 3;
}

function writeHeader(bytes: Uint8Array, at: number, marker: string, length: number): number {
  return writeLatin1(bytes, writeDecimal(bytes, writeLatin1(bytes, at, marker), length), '\r\n');
}
