/*
 * What DUMP and FUNCTION DUMP return:
 *
 *     | type and value, or function records | RDB version: u16 LE | CRC-64 of all before it: LE |
 */
import { type BytesLike, crc64, readInt16, readInt64, Slice } from '@russet/bytes/internals';
import type { Cell, ReadonlyCell } from '@russet/containers/internals';
import { corrupt, locate, RdbError, unsupported } from './errors';
import { isReadableVersion, Opcode } from './format';
import { toCell } from './load/value-loader';
import { INCOMPLETE, Input } from './read/input';
import { skipKeyMetadata } from './read/module';
import { type PieceLoader, readFor } from './read/pieces';
import type { ReaderOptions } from './read/reader';
import { StoredValue } from './read/stored-value';
import { readString } from './read/string-table';
import { ValueParser } from './read/value-parser';
import { opaqueTypeFor, typeFor } from './write/value-type';
import { ValueWriter, type WriterOptions } from './write/value-writer';
import { writeLibrary } from './write/writer';

const CHECKSUM_BYTES = 8;
const FOOTER_BYTES = 2 + CHECKSUM_BYTES;

export interface Payload {
  version: number;
  /** It points into the payload's bytes. */
  value: StoredValue;
  /** What modules have attached to the key, as opaque bytes. */
  metadata: Slice | undefined;
}

function seal(options: WriterOptions, writeBody: (writer: ValueWriter) => void): Uint8Array {
  const chunks: Uint8Array[] = [];
  const writer = ValueWriter.into((chunk) => chunks.push(chunk), options);
  writeBody(writer);
  writer.output.integer(writer.version, 2);
  writer.output.finish();
  const payload = new Uint8Array(writer.output.offset);
  chunks.reduce((at, chunk) => new Slice(chunk).copyTo(payload, at), 0);
  return payload;
}

function open<Body>(
  payload: BytesLike,
  { verifyChecksum = true }: ReaderOptions,
  readBody: (input: Input, version: number) => Body,
): Body {
  const { bytes, start, end, length } = Slice.from(payload);
  if (length < FOOTER_BYTES) throw new RdbError('checksum', 'the payload is too short to have a checksum');
  const version = readInt16(bytes, end - FOOTER_BYTES) & 0xffff;
  if (!isReadableVersion(version)) throw new RdbError('version', `RDB version ${version} cannot be read`);
  const stated = BigInt.asUintN(64, BigInt(readInt64(bytes, end - CHECKSUM_BYTES)));
  if (verifyChecksum && stated !== 0n && stated !== crc64(new Slice(bytes, start, end - CHECKSUM_BYTES))) {
    throw new RdbError('checksum', 'the checksum of the payload is wrong');
  }
  try {
    return readBody(new Input().point(new Slice(bytes, start, end - FOOTER_BYTES)), version);
  } catch (error) {
    throw error === INCOMPLETE
      ? new RdbError('truncated', 'the payload is cut short')
      : locate(error, undefined);
  }
}

/** A value as DUMP returns it. Throws `RdbError` if the version cannot hold it. */
export function dump(value: ReadonlyCell | StoredValue, options: WriterOptions = {}): Uint8Array {
  return seal(options, (writer) => {
    if (value instanceof StoredValue && value.isOpaque) {
      writer.output.byte(opaqueTypeFor(value, writer.version));
      writer.output.raw(value.body);
      return;
    }
    const cell = value instanceof StoredValue ? toCell(value) : (value as Cell);
    const type = typeFor(cell, writer.version);
    writer.output.byte(type);
    writer.write(cell, type);
  });
}

/** Reads and validates what DUMP returned. Throws `RdbError`. The `loader` is for Russet's engine, which builds the value. */
export function readDump(payload: BytesLike, options: ReaderOptions = {}, loader?: PieceLoader): Payload {
  return open(payload, options, (input, version) => {
    let metadata: Slice | undefined;
    let type = input.byte();
    if (type === Opcode.KeyMetadata) {
      const start = input.at;
      skipKeyMetadata(input);
      metadata = new Slice(input.bytes, start, input.at);
      type = input.byte();
    }
    const parser = new ValueParser();
    parser.expect(type, version);
    return { version, value: loader ? readFor(loader, parser, input) : parser.read(input), metadata };
  });
}

/** The sources of function libraries, as FUNCTION DUMP returns them. */
export function dumpFunctions(sources: Iterable<BytesLike>, options: WriterOptions = {}): Uint8Array {
  return seal(options, (writer) => {
    for (const source of sources) writeLibrary(writer, source);
  });
}

/** The sources in what FUNCTION DUMP returned. Throws `RdbError`. */
export function readFunctionDump(payload: BytesLike, options: ReaderOptions = {}): Slice[] {
  return open(payload, options, (input) => {
    const sources: Slice[] = [];
    while (input.at < input.end) {
      const opcode = input.byte();
      if (opcode === Opcode.DraftFunction) unsupported('Pre-GA function format not supported');
      if (opcode !== Opcode.Function) corrupt('given type is not a function');
      sources.push(readString(input));
    }
    return sources;
  });
}
