import { Slice } from '@russet/bytes';
import { type KeyRecord, locate, quote, RdbError, RdbReader, type RdbRecord } from '@russet/rdb';
import { Database } from '../../data/database';
import { CommandError } from '../../errors';
import type { Core } from '../../runtime/core';
import { Libraries, type LoadPolicy } from '../scripting/libraries';
import { rdbChecksum } from './settings';
import { restoreAccess } from './storing';
import { ValueBuilder } from './value-builder';

export interface LoadOptions {
  /**
   * `flush`, the default, puts the file in place of all that the engine holds, or on failure changes nothing.
   * `append` and `replace` add to it as they go, and differ in whether a key that exists is an error.
   */
  policy?: LoadPolicy;
  /** For the base of an AOF, whose later commands say when keys expire. A replica always keeps them. */
  keepExpired?: boolean;
}

export interface LoadReport {
  version: number;
  /** Where the RDB data ended. */
  size: number;
  loadedKeys: number;
  expiredKeys: number;
  /** Collections with no elements, which Redis skips too. */
  emptyKeys: number;
  /** The auxiliary fields, such as `repl-id`, with one character per byte. */
  aux: Map<string, string>;
}

/** A size hint is not trusted beyond this; a larger table grows as its keys arrive. */
const MAX_RESERVED_KEYS = 1 << 22;
/** Nor is it trusted beyond this many for each byte read. */
const RESERVED_KEYS_PER_BYTE = 64;
const PIECE_BYTES = 256 * 1024;

/** Loads an RDB file into an engine, chunk by chunk. Whatever it throws, it has cleaned up first. */
export class RdbLoader {
  readonly report: LoadReport = {
    version: 0,
    size: 0,
    loadedKeys: 0,
    expiredKeys: 0,
    emptyKeys: 0,
    aux: new Map(),
  };
  private readonly reader: RdbReader;
  private readonly builder: ValueBuilder;
  private readonly policy: LoadPolicy;
  /** Keys and fields due before this are dropped. */
  private readonly cutOff: number;
  private readonly libraries: Slice[] = [];
  /** Under `flush`, databases that no client can reach yet. */
  private targets: Database[];
  private fedBytes = 0;

  constructor(
    private readonly core: Core,
    { policy = 'flush', keepExpired = false }: LoadOptions = {},
  ) {
    this.reader = new RdbReader({ verifyChecksum: core.config.get(rdbChecksum) });
    this.builder = new ValueBuilder(core);
    this.policy = policy;
    this.cutOff = keepExpired || core.isReplica ? Number.NEGATIVE_INFINITY : core.now;
    this.targets = core.databases.map((live) => (policy === 'flush' ? new Database(core, live.index) : live));
  }

  /** Whether the end of the RDB data has been met, so that there is no need to feed what follows it. */
  get finished(): boolean {
    return this.reader.finished;
  }

  /** Does work in proportion to the chunk, whose buffer may then be reused. Throws `RdbError`. */
  feed(chunk: Uint8Array): void {
    this.fedBytes += chunk.length;
    this.guarded(() => {
      this.reader.feed(chunk);
      this.drain();
    });
  }

  /** Makes the loaded data the engine's. Throws `RdbError`. */
  finish(): LoadReport {
    this.guarded(() => {
      this.reader.end();
      this.drain();
      this.loadLibraries();
    });
    this.report.size = this.reader.offset;
    if (this.policy === 'flush') {
      this.core.atomically(() => {
        for (const target of this.targets)
          target.table = this.core.databases[target.index].replaceTable(target.table);
      });
    }
    this.abort();
    return this.report;
  }

  /** Frees the tables that the engine is not using. The loader can do no more after it. */
  abort(): void {
    if (this.policy === 'flush')
      for (const { table } of this.targets) this.core.reclaimer.discardTable(table);
    this.targets = [];
  }

  private guarded(work: () => void): void {
    if (this.targets.length === 0) throw new Error('This load has ended');
    try {
      this.core.whileLoading(work);
    } catch (error) {
      this.builder.clear();
      this.abort();
      throw error;
    }
  }

  private drain(): void {
    const { entries } = this.core;
    const mark = entries.mark();
    for (let record = this.reader.next(); record !== undefined; record = this.reader.next()) {
      try {
        if (record.kind === 'key') this.loadKey(record);
        else this.note(record);
      } catch (error) {
        throw locate(error, record.offset, record.kind === 'key' ? record.key : undefined);
      } finally {
        entries.unwind(mark);
      }
    }
  }

  private note(record: RdbRecord): void {
    if (record.kind === 'header') this.report.version = record.version;
    else if (record.kind === 'aux') this.report.aux.set(record.name.latin1(), record.value.latin1());
    else if (record.kind === 'function') this.libraries.push(record.source);
    else if (record.kind === 'database-size') {
      const trusted = Math.min(record.keys, MAX_RESERVED_KEYS, this.fedBytes * RESERVED_KEYS_PER_BYTE);
      this.targets[record.db]?.table.dict.reserve(trusted);
    } else if (record.kind === 'module-aux') {
      throw new RdbError('unsupported', `the data of the module ${record.module.name} is not supported`);
    }
  }

  private loadLibraries(): void {
    try {
      this.core.use(Libraries).loadAll(this.libraries, this.policy);
    } catch (error) {
      if (!(error instanceof CommandError)) throw error;
      throw new RdbError(
        'unsupported',
        `a function library does not load: ${quote(Slice.fromLatin1(error.message))}`,
      );
    }
  }

  private loadKey(record: KeyRecord): void {
    const { report, builder } = this;
    const { key, value, expiresAt } = record;
    const database = this.targetOf(record);
    if (value.isEmpty) {
      report.emptyKeys++;
      return;
    }
    if (expiresAt !== undefined && expiresAt < this.cutOff) {
      report.expiredKeys++;
      return;
    }
    const cell = builder.build(record);
    if (value.hasDeadlines && this.dropsEveryField()) {
      report.expiredKeys++;
      builder.clear();
      return;
    }
    restoreAccess(this.core.access, database.store(key, cell, expiresAt), record);
    builder.handOver();
    report.loadedKeys++;
  }

  private targetOf({ db, key }: KeyRecord): Database {
    const database = this.targets[db];
    if (database === undefined) {
      throw new RdbError(
        'unsupported',
        `database ${db} is beyond the ${this.targets.length} that "databases" allows`,
      );
    }
    if (this.policy !== 'replace' && database.table.dict.find(key) !== 0) {
      throw new RdbError('corrupt', `the key is in database ${db} twice`);
    }
    return database;
  }

  /** Drops the expired fields of the hash just built, and says whether that left none. */
  private dropsEveryField(): boolean {
    const { hash } = this.builder;
    hash.expire(this.cutOff);
    return hash.size === 0;
  }
}

/** Loads a whole file that is in memory. */
export function loadRdb(core: Core, file: Uint8Array, options?: LoadOptions): LoadReport {
  const loader = new RdbLoader(core, options);
  for (let at = 0; at < file.length; at += PIECE_BYTES) loader.feed(file.subarray(at, at + PIECE_BYTES));
  return loader.finish();
}
