import { MAX_STRING_LENGTH, Slice } from '@russet/bytes/internals';
import { Encoding } from '@russet/containers/internals';
import { type KeyRecord, locate, quote, RdbError, RdbReader, type RdbRecord } from '@russet/rdb';
import { Database } from '../../data/database';
import { Entry } from '../../data/entry';
import { CommandError } from '../../errors';
import type { Core } from '../../runtime/core';
import { Libraries, type LoadPolicy } from '../scripting/libraries';
import { BATCH_KEYS, KeyBatch, type WaitingKey } from './key-batch';
import { isSearchData, type ModuleAux, SearchData } from './search-data';
import { rdbChecksum } from './settings';
import { restoreAccess } from './storing';
import { ROOM_BYTES, ValueBuilder } from './value-builder';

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
  private readonly batch: KeyBatch;
  private readonly policy: LoadPolicy;
  /** Keys and fields due before this are dropped. */
  private readonly cutOff: number;
  private readonly libraries: Slice[] = [];
  private readonly searchData: ModuleAux[] = [];
  /** Under `flush`, databases that no client can reach yet. */
  private targets: Database[];
  private fedBytes = 0;
  /** The key whose string is being written straight into it. */
  private stringInPlace: Entry | undefined = undefined;

  constructor(
    private readonly core: Core,
    { policy = 'flush', keepExpired = false }: LoadOptions = {},
  ) {
    this.policy = policy;
    this.cutOff = keepExpired || core.isReplica ? Number.NEGATIVE_INFINITY : core.now;
    this.builder = new ValueBuilder(core, this.cutOff, BATCH_KEYS);
    this.batch = new KeyBatch(core);
    this.reader = new RdbReader(
      { verifyChecksum: core.config.get(rdbChecksum) },
      { loader: this.builder.loader, roomForString: (record, length) => this.roomForString(record, length) },
    );
    this.targets = core.databases.map((live) => (policy === 'flush' ? new Database(core, live.index) : live));
  }

  /** Whether the end of the RDB data has been met, so that there is no need to feed what follows it. */
  get finished(): boolean {
    return this.reader.finished;
  }

  /** Does work in proportion to the chunk, even within one value. Its buffer may then be reused. Throws `RdbError`. */
  feed(chunk: Uint8Array): void {
    this.guarded(() => {
      this.core.context.heap.setFilling(true);
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        const piece = chunk.subarray(at, at + PIECE_BYTES);
        this.fedBytes += piece.length;
        this.reader.feed(piece);
        this.drain();
      }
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
    this.core.use(SearchData).keep(this.searchData, this.policy === 'flush');
    if (this.policy === 'flush') {
      this.core.atomically(() => {
        for (const target of this.targets)
          target.table = this.core.databases[target.index].replaceTable(target.table);
      });
    }
    this.abort();
    return this.report;
  }

  /** Frees all that the engine is not using. The loader can do no more after it. */
  abort(): void {
    this.builder.clear();
    this.core.context.heap.setFilling(false);
    if (this.policy === 'flush')
      for (const { table } of this.targets) this.core.reclaimer.discardTable(table);
    this.targets = [];
  }

  private guarded(work: () => void): void {
    if (this.targets.length === 0) throw new Error('This load has ended');
    try {
      this.core.whileLoading(work);
    } catch (error) {
      this.abort();
      throw error;
    }
  }

  private drain(): void {
    const { entries } = this.core;
    const mark = entries.mark();
    try {
      for (let record = this.reader.next(); record !== undefined; record = this.reader.next()) {
        this.take(record);
        entries.unwind(mark);
      }
    } finally {
      entries.unwind(mark);
      // A fault among these came first, and so stands in for any other.
      this.storeBatch();
    }
  }

  private take(record: RdbRecord): void {
    try {
      if (record.kind === 'key') this.loadKey(record);
      else this.note(record);
    } catch (error) {
      throw locate(error, record.offset, record.kind === 'key' ? record.key : undefined);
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
      if (!isSearchData(record))
        throw new RdbError('unsupported', `the data of the module ${record.module.name} is not supported`);
      this.searchData.push(record);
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
    const { report, builder, policy } = this;
    const { key, value } = record;
    if (this.stringInPlace !== undefined) {
      restoreAccess(this.core.access, this.stringInPlace, record);
      this.stringInPlace = undefined;
      report.loadedKeys++;
      return;
    }
    const database = this.targetOf(record);
    const cell = value.isEmpty || this.hasExpired(record) ? undefined : builder.build(record);
    const isKept = cell !== undefined && !(value.hasDeadlines && builder.hash.size === 0);
    // A failed flush leaves nothing behind, so it can spare a look-up and find the repeat afterwards.
    if (policy !== 'replace' && !(isKept && policy === 'flush') && this.isTaken(database, key))
      refuseRepeat(database);
    if (!isKept) {
      report[value.isEmpty ? 'emptyKeys' : 'expiredKeys']++;
      builder.clear();
      return;
    }
    const mayWait = policy === 'flush' && cell.end <= ROOM_BYTES;
    this.batch.add(record, database, cell);
    builder.handOver();
    if (!mayWait || this.batch.isFull) this.storeBatch();
  }

  private isTaken(database: Database, key: Slice): boolean {
    this.storeBatch();
    return database.table.dict.find(key) !== 0;
  }

  private storeBatch(): void {
    this.batch.storeEach(this.store);
  }

  private readonly store = (waiting: WaitingKey): void => {
    const { access, entries } = this.core;
    const { key, value, database } = waiting;
    const mark = entries.mark();
    const sizeBefore = database.table.size;
    try {
      restoreAccess(access, database.store(key, value, waiting.expiresAt), waiting);
      value.object = undefined;
      if (this.policy === 'flush' && database.table.size === sizeBefore) refuseRepeat(database);
      this.report.loadedKeys++;
    } catch (error) {
      throw locate(error, waiting.offset, key);
    } finally {
      entries.unwind(mark);
    }
  };

  /** Makes the key at once, if no client can see it half filled and nothing will be said against it. */
  private roomForString(record: KeyRecord, length: number): Entry | undefined {
    const { key, metadata, expiresAt } = record;
    const database = this.policy === 'flush' ? this.targets[record.db] : undefined;
    if (database === undefined || this.isTaken(database, key)) return undefined;
    if (length > MAX_STRING_LENGTH || metadata !== undefined || this.hasExpired(record)) return undefined;
    const { table, ref } = database.set(key, Encoding.String, 0, expiresAt);
    // The engine's own entries last only until the next command.
    this.stringInPlace = new Entry(table).open(table, ref);
    return this.stringInPlace;
  }

  private hasExpired({ expiresAt }: KeyRecord): boolean {
    return expiresAt !== undefined && expiresAt < this.cutOff;
  }

  private targetOf({ db }: KeyRecord): Database {
    const database = this.targets[db];
    if (database === undefined) {
      throw new RdbError(
        'unsupported',
        this.core.isCluster
          ? `it is in database ${db}, and cluster mode has only database 0`
          : `database ${db} is beyond the ${this.targets.length} that "databases" allows`,
      );
    }
    return database;
  }
}

function refuseRepeat({ index }: Database): never {
  throw new RdbError('corrupt', `the key is in database ${index} twice`);
}

/** Loads a whole file that is in memory. */
export function loadRdb(core: Core, file: Uint8Array, options?: LoadOptions): LoadReport {
  const loader = new RdbLoader(core, options);
  loader.feed(file);
  return loader.finish();
}
