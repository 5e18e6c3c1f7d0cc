/*
 * What DUMP and FUNCTION DUMP return:
 *
 *     | type and value, or function records | RDB version: u16 LE | CRC-64 of all before it: LE |
 */
import { type BytesLike, Crc64, readInt16, readInt32, Slice } from '@russet/bytes/internals';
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
import { CHECKSUM_BYTES, PayloadOutput } from './write/payload-output';
import { typeFor } from './write/value-type';
import { ValueWriter, type WriterOptions, writtenVersion } from './write/value-writer';
import { writeLibrary } from './write/writer';

const FOOTER_BYTES = 2 + CHECKSUM_BYTES;

export interface Payload {
  version: number;
  /** It points into the payload's bytes. */
  value: StoredValue;
  /** What modules have attached to the key, as opaque bytes. */
  metadata: Slice | undefined;
}

/** Writes one payload after another, each valid until the next. It is for Russet's engine, and may change in any release. */
export class PayloadWriter {
  private readonly output: PayloadOutput;
  private readonly values: ValueWriter;
  private readonly hasChecksum: boolean;

  /** Unless `isAlone`, a module's value keeps its links to other keys, as in a file. */
  constructor({ version, compression = true, checksum = true }: WriterOptions = {}, isAlone = true) {
    this.output = new PayloadOutput(compression, isAlone);
    this.values = new ValueWriter(this.output, writtenVersion(version));
    this.hasChecksum = checksum;
  }

  value(value: ReadonlyCell | StoredValue): Slice {
    const { output, values } = this;
    output.begin();
    if (value instanceof StoredValue && value.isOpaque) {
      output.byte(value.type);
      output.raw(value.body);
    } else {
      const cell = value instanceof StoredValue ? toCell(value) : (value as Cell);
      const type = typeFor(cell, values.version);
      output.byte(type);
      values.write(cell, type);
    }
    return this.seal();
  }

  functions(sources: Iterable<BytesLike>): Slice {
    this.output.begin();
    for (const source of sources) writeLibrary(this.values, source);
    return this.seal();
  }

  private seal(): Slice {
    this.output.integer(this.values.version, 2);
    return this.output.seal(this.hasChecksum);
  }
}

/** Zero means that none was computed. */
function hasRightChecksum(bytes: Uint8Array, start: number, checksumAt: number): boolean {
  if ((readInt32(bytes, checksumAt) | readInt32(bytes, checksumAt + 4)) === 0) return true;
  return new Crc64().update(bytes, start, checksumAt).isStoredAt(bytes, checksumAt);
}

/** Checks the footer, points `input` at what comes before it, and returns the version. */
function open(payload: BytesLike, { verifyChecksum = true }: ReaderOptions, input: Input): number {
  const whole = Slice.from(payload);
  const { bytes, start, end, length } = whole;
  if (length < FOOTER_BYTES) throw new RdbError('checksum', 'the payload is too short to have a checksum');
  const version = readInt16(bytes, end - FOOTER_BYTES) & 0xffff;
  if (!isReadableVersion(version)) throw new RdbError('version', `RDB version ${version} cannot be read`);
  if (verifyChecksum && !hasRightChecksum(bytes, start, end - CHECKSUM_BYTES)) {
    throw new RdbError('checksum', 'the checksum of the payload is wrong');
  }
  input.point(whole).end -= FOOTER_BYTES;
  return version;
}

function faultInBody(error: unknown): unknown {
  return error === INCOMPLETE
    ? new RdbError('truncated', 'the payload is cut short')
    : locate(error, undefined);
}

/** A value as DUMP returns it. Throws `RdbError` if the version cannot hold it. */
export function dump(value: ReadonlyCell | StoredValue, options: WriterOptions = {}): Uint8Array {
  return new PayloadWriter(options).value(value).toBytes();
}

/** Reads one payload after another into the same value. It is for Russet's engine, and may change in any release. */
export class PayloadReader {
  private readonly parser = new ValueParser();

  /** As `readDump`. A stream goes straight to the `loader`, which is to build the value. */
  read(payload: BytesLike, options: ReaderOptions, loader?: PieceLoader): Payload {
    const { parser } = this;
    const input = new Input();
    const version = open(payload, options, input);
    try {
      let metadata: Slice | undefined;
      let type = input.byte();
      if (type === Opcode.KeyMetadata) {
        const start = input.at;
        skipKeyMetadata(input);
        metadata = new Slice(input.bytes, start, input.at);
        type = input.byte();
      }
      parser.expect(type, version);
      return { version, value: loader ? readFor(loader, parser, input) : parser.read(input), metadata };
    } catch (error) {
      throw faultInBody(error);
    }
  }
}

/** Reads and validates what DUMP returned. Throws `RdbError`. */
export function readDump(payload: BytesLike, options: ReaderOptions = {}): Payload {
  return new PayloadReader().read(payload, options);
}

/** The sources of function libraries, as FUNCTION DUMP returns them. */
export function dumpFunctions(sources: Iterable<BytesLike>, options: WriterOptions = {}): Uint8Array {
  return new PayloadWriter(options).functions(sources).toBytes();
}

/** The sources in what FUNCTION DUMP returned. Throws `RdbError`. */
export function readFunctionDump(payload: BytesLike, options: ReaderOptions = {}): Slice[] {
  const input = new Input();
  open(payload, options, input);
  try {
    const sources: Slice[] = [];
    while (input.at < input.end) {
      const opcode = input.byte();
      if (opcode === Opcode.DraftFunction) unsupported('Pre-GA function format not supported');
      if (opcode !== Opcode.Function) corrupt('given type is not a function');
      sources.push(readString(input));
    }
    return sources;
  } catch (error) {
    throw faultInBody(error);
  }
}
