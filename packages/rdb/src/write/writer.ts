import { type BytesLike, Slice } from '@russet/bytes';
import { type Cell, Context, type Instant, LooseCell } from '@russet/containers/internals';
import { locate } from '../errors';
import { Opcode, type RdbType } from '../format';
import { ValueLoader } from '../load/value-loader';
import type { KeyAttributes, RdbRecord } from '../read/records';
import type { StoredValue } from '../read/stored-value';
import { Backlog, type Slices } from './backlog';
import type { Output, Sink } from './output';
import { SlicedValueWriter } from './sliced-value-writer';
import { requireVersion, SINCE, typeFor } from './value-type';
import { ValueWriter, type WriterOptions } from './value-writer';

export interface KeyEntry extends Omit<KeyAttributes, 'key'> {
  key: BytesLike;
  value: Cell;
}

/**
 * Writes an RDB file to a sink, holding back at most one chunk. What the version cannot hold is an
 * `RdbError` that names the key; nothing of that key is written, so the writer can go on.
 */
export class RdbWriter {
  /** Writes to the file, or to a backlog while a key is being written in slices. */
  private values: ValueWriter;
  private output: Output;
  private db = -1;
  /** Where `copy` builds each value. */
  private scratch: { cell: LooseCell; loader: ValueLoader } | undefined = undefined;

  constructor(sink: Sink, options: WriterOptions = {}) {
    this.values = ValueWriter.into(sink, options);
    this.output = this.values.output;
    this.output.raw(Slice.from(`REDIS${String(this.version).padStart(4, '0')}`));
  }

  get version(): number {
    return this.values.version;
  }

  /** The number of bytes written so far. */
  get offset(): number {
    return this.output.offset;
  }

  aux(name: BytesLike, value: BytesLike): void {
    this.output.byte(Opcode.Aux);
    this.output.string(Slice.from(name));
    this.output.string(Slice.from(value));
  }

  /** A function library: its source, with the `#!lua name=` line. */
  library(source: BytesLike): void {
    writeLibrary(this.values, source);
  }

  /** A hint that lets the loader size a database's tables once. */
  databaseSize(db: number, keys: number, expiringKeys: number): void {
    this.select(db);
    this.output.byte(Opcode.DatabaseSize);
    this.output.length(keys);
    this.output.length(expiringKeys);
  }

  /** Keys of different databases may come in any order. */
  key(entry: KeyEntry): void {
    const key = Slice.from(entry.key);
    try {
      const type = typeFor(entry.value, this.version);
      this.openKey(entry, key, type);
      this.values.write(entry.value, type);
    } catch (error) {
      throw locate(error, undefined, key);
    }
  }

  /**
   * As `key`, for a value that goes on changing. It is taken as it is now, and written about `sliceBytes` at a time by
   * the iterator; one such iterator must end before another begins. Keys that are written meanwhile wait in memory.
   * The caller then ends the instant. Undefined, with nothing done, for a value that can only be written at once.
   */
  keyInSlices(entry: KeyEntry, instant: Instant, sliceBytes: number): Iterable<void> | undefined {
    const key = Slice.from(entry.key).clone();
    try {
      const type = typeFor(entry.value, this.version);
      const backlog = new Backlog(this.output.compression, sliceBytes);
      const body = new SlicedValueWriter(backlog, this.version).freeze(entry.value, type, instant);
      return body && this.slices({ ...entry }, key, type, body, backlog);
    } catch (error) {
      throw locate(error, undefined, key);
    }
  }

  /**
   * Writes again what a reader read. Modules' data passes through as it is, and other values
   * are encoded afresh. Empty keys, cluster hints, the header and the end are left out.
   */
  copy(record: RdbRecord): void {
    if (record.kind === 'aux') this.aux(record.name, record.value);
    else if (record.kind === 'function') this.library(record.source);
    else if (record.kind === 'database-size') this.databaseSize(record.db, record.keys, record.expiringKeys);
    else if (record.kind === 'module-aux') {
      this.output.byte(Opcode.ModuleAux);
      this.output.raw(record.body);
    } else if (record.kind === 'key' && !record.value.isEmpty) {
      try {
        this.copyKey(record, record.value);
      } catch (error) {
        throw locate(error, record.offset, record.key);
      }
    }
  }

  /** Hands the sink what has been held back. */
  flush(): void {
    this.output.flush();
  }

  /** Ends the file and flushes it. */
  end(): void {
    this.output.byte(Opcode.End);
    this.output.finish();
  }

  private *slices(entry: KeyEntry, key: Slice, type: RdbType, body: Slices, backlog: Backlog): Slices {
    const { values, output } = this;
    const waiting = new Backlog(output.compression, backlog.sliceBytes);
    this.openKey(entry, key, type);
    this.output = waiting;
    this.values = new ValueWriter(waiting, this.version);
    for (let isDone = false; !isDone; ) {
      isDone = body.next().done === true;
      yield* backlog.moveTo(output);
      yield;
    }
    yield* waiting.moveTo(output);
    this.output = output;
    this.values = values;
  }

  private copyKey(attributes: KeyAttributes, value: StoredValue): void {
    if (value.isOpaque) {
      this.openKey(attributes, attributes.key, value.type);
      this.output.raw(value.body);
      return;
    }
    if (this.scratch === undefined) {
      const cell = new LooseCell(new Context());
      this.scratch = { cell, loader: new ValueLoader(cell) };
    }
    const { cell, loader } = this.scratch;
    try {
      loader.load(value);
      this.key({ ...attributes, value: cell });
    } finally {
      cell.release();
    }
  }

  private select(db: number): void {
    if (db === this.db) return;
    if (!Number.isSafeInteger(db) || db < 0) throw new RangeError(`${db} is not the number of a database`);
    this.db = db;
    this.output.byte(Opcode.SelectDatabase);
    this.output.length(db);
  }

  private openKey(attributes: Omit<KeyAttributes, 'key'>, key: Slice, type: RdbType): void {
    const { output } = this;
    const { expiresAt, idleSeconds, frequency, metadata } = attributes;
    if (metadata !== undefined) requireVersion(this.version, SINCE.keyMetadata, "a module's key metadata");
    this.select(attributes.db);
    if (expiresAt !== undefined) {
      output.byte(Opcode.ExpiryMs);
      output.integer(expiresAt, 8);
    }
    if (idleSeconds !== undefined) {
      output.byte(Opcode.Idle);
      output.length(Math.floor(idleSeconds));
    }
    if (frequency !== undefined) {
      output.byte(Opcode.Frequency);
      output.byte(frequency);
    }
    if (metadata !== undefined) {
      output.byte(Opcode.KeyMetadata);
      output.raw(metadata);
    }
    output.byte(type);
    output.string(key);
  }
}

export function writeLibrary({ output, version }: ValueWriter, source: BytesLike): void {
  requireVersion(version, SINCE.functions, 'a function library');
  output.byte(Opcode.Function);
  output.string(Slice.from(source));
}
