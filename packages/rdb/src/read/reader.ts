import { allocating, Crc64, wordAddressable } from '@russet/bytes/internals';
import { locate, RdbError, unsupported } from '../errors';
import { INCOMPLETE, Input } from './input';
import { KEPT_BYTES, MAX_RECORD_BYTES } from './lists';
import type { PieceTaker } from './pieces';
import { RecordParser } from './record-parser';
import type { KeyRecord, RdbRecord } from './records';
import type { Skimmer } from './skim';

const CHECKSUM_BYTES = 8;
/** An incomplete record is tried again once it has grown this much, which keeps the total work linear. */
const RETRY_GROWTH = 1.5;
/** `readRdb` feeds a large chunk in pieces, so that it is never copied whole. */
const PIECE_BYTES = 256 * 1024;

export interface ReaderOptions {
  /** On by default. */
  verifyChecksum?: boolean;
}

/**
 * Reads an RDB file from chunks: `feed` one, call `next` until it gives nothing, and repeat. After the
 * last, call `end` and drain it again, as records may be held back until then.
 */
export class RdbReader {
  /** Whether the end record has been read. Bytes after it are ignored. */
  finished = false;
  private readonly input = new Input();
  private readonly parser: RecordParser;
  private readonly crc: Crc64 | undefined;
  /** The bytes that have left the buffer. */
  private dropped = 0;
  /** Where the record being read starts. */
  private recordOffset = 0;
  /** The number of unread bytes that makes another try worthwhile. */
  private wanted = 0;
  private ended = false;

  /** With a `taker`, no key waits to be whole. That is for Russet's engine and tools, and may change in any release. */
  constructor({ verifyChecksum = true }: ReaderOptions = {}, taker?: PieceTaker | Skimmer) {
    this.parser = new RecordParser(taker);
    this.crc = verifyChecksum ? new Crc64() : undefined;
  }

  /** Where the next record starts; once finished, the length of the RDB data. */
  get offset(): number {
    return this.dropped + this.input.at;
  }

  /** Copies the chunk, so its buffer may be reused. */
  feed(chunk: Uint8Array): void {
    if (this.finished) return;
    const { input } = this;
    if (input.at > 0 || input.end + chunk.length > input.bytes.length) this.makeRoom(chunk.length);
    input.bytes.set(chunk, input.end);
    input.end += chunk.length;
    this.parser.patience = Math.min(chunk.length, PIECE_BYTES) >> 3;
  }

  /** Says that no more bytes will come. From now on, `next` throws if the file is cut short. */
  end(): void {
    this.ended = true;
  }

  /** The next record, or undefined if it needs more bytes or the file is finished. Throws `RdbError`. */
  next(): RdbRecord | undefined {
    const { input, parser } = this;
    const start = input.at;
    if (this.finished || (input.end - start < this.wanted && !this.ended)) return undefined;
    if (!parser.isWithinValue) this.recordOffset = this.offset;
    try {
      const record = this.readRecord();
      this.wanted = 0;
      return record;
    } catch (error) {
      if (!parser.isWithinValue) input.at = start;
      const fault = error === INCOMPLETE ? this.awaitMore() : error;
      if (fault === undefined) return undefined;
      throw locate(fault, this.recordOffset, parser.currentKey);
    }
  }

  private readRecord(): RdbRecord {
    const record = this.parser.read(this.input);
    const offset = this.recordOffset;
    const size = this.offset - offset;
    if (record.kind === 'key') return place(record, offset, size);
    if (record.kind === 'end') this.finish(record.checksum);
    return { ...record, offset, size };
  }

  /** Returns the fault if the rest of the record can never come. */
  private awaitMore(): RdbError | undefined {
    const { at, end, wantedEnd } = this.input;
    if (wantedEnd - at > MAX_RECORD_BYTES) return new RdbError('corrupt', 'a length of over 4 GB is stated');
    if (this.ended) return new RdbError('truncated', `the file is cut short at ${this.dropped + end} bytes`);
    const grown = end - at < 4096 ? 0 : Math.floor((end - at) * RETRY_GROWTH);
    this.wanted = this.parser.isWithinValue ? 0 : Math.max(wantedEnd - at, grown);
    return undefined;
  }

  private finish(stated: bigint | undefined): void {
    if (stated !== undefined && this.crc !== undefined) {
      const actual = this.crc.update(this.input.bytes, 0, this.input.at - CHECKSUM_BYTES).value;
      if (actual !== stated) {
        throw new RdbError('checksum', `the checksum is ${actual.toString(16)}, not ${stated.toString(16)}`);
      }
    }
    this.finished = true;
  }

  /** Drops what has been read, and resizes the buffer if it is too small or far too large. */
  private makeRoom(extra: number): void {
    const { input } = this;
    const { bytes, at, end } = input;
    const needed = end - at + extra;
    if (needed > MAX_RECORD_BYTES) unsupported(`the record at offset ${this.offset} takes over 4 GB`);
    if (needed > bytes.length || bytes.length > Math.max(needed * 8, KEPT_BYTES)) {
      input.bytes = allocating(() => wordAddressable(Math.min(needed * 2, MAX_RECORD_BYTES)));
    }
    this.crc?.update(bytes, 0, at);
    if (input.bytes === bytes) bytes.copyWithin(0, at, end);
    else input.bytes.set(bytes.subarray(at, end));
    this.dropped += at;
    input.at = 0;
    input.end = end - at;
  }
}

function place(record: KeyRecord, offset: number, size: number): KeyRecord {
  record.offset = offset;
  record.size = size;
  return record;
}

function copyOf(record: KeyRecord): KeyRecord {
  return {
    ...record,
    key: record.key.clone(),
    metadata: record.metadata?.clone(),
    value: record.value.clone(),
  };
}

/** The records at hand, safe to keep. */
function* drain(reader: RdbReader): Generator<RdbRecord> {
  for (let record = reader.next(); record !== undefined; record = reader.next()) {
    yield record.kind === 'key' ? copyOf(record) : record;
  }
}

/** The records of a whole file, or of its chunks. They are yours to keep. */
export function* readRdb(
  source: Uint8Array | Iterable<Uint8Array>,
  options?: ReaderOptions,
): Generator<RdbRecord> {
  const reader = new RdbReader(options);
  for (const chunk of ArrayBuffer.isView(source) ? [source] : source) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      reader.feed(chunk.subarray(at, at + PIECE_BYTES));
      yield* drain(reader);
    }
  }
  reader.end();
  yield* drain(reader);
}

/** Visits the records of a stream of chunks, such as a file being read, with no promise for each. They are yours to keep. */
export async function readRdbStream(
  chunks: AsyncIterable<Uint8Array>,
  visit: (record: RdbRecord) => void,
  options?: ReaderOptions,
): Promise<void> {
  const reader = new RdbReader(options);
  for await (const chunk of chunks) {
    reader.feed(chunk);
    for (const record of drain(reader)) visit(record);
  }
  reader.end();
  for (const record of drain(reader)) visit(record);
}
