import { Slice } from '@russet/bytes';
import { type Instant, readKey } from '@russet/containers/internals';
import { type KeyEntry, RdbWriter, type Sink } from '@russet/rdb';
import { Entry } from '../../data/entry';
import type { Core } from '../../runtime/core';
import { REDIS_VERSION } from '../../version';
import { maxMemoryPolicy } from '../memory/eviction';
import { Libraries } from '../scripting/libraries';
import { type ModuleAux, SearchData } from './search-data';
import { rdbChecksum, rdbOptions } from './settings';

export interface SaveOptions {
  /** Auxiliary fields to add to the usual ones, such as `repl-id`, or `aof-base: 1`. */
  aux?: Record<string, string | number>;
  /** In place of the `rdb-version` setting. */
  version?: number;
}

/** Writes an engine's file. What is not a key is taken when it is made. Its methods throw `RdbError`. */
export class KeyspaceWriter {
  savedKeys = 0;
  private readonly file: RdbWriter;
  private readonly searchData: readonly ModuleAux[];
  /** By database, until written. Redis applies a hint to the key after it, so each waits for its first key. */
  private readonly sizeHints: ([keys: number, expiringKeys: number] | undefined)[];
  private readonly savesIdleTime: boolean;
  private readonly key = new Slice();
  private readonly record: KeyEntry;

  constructor(
    private readonly core: Core,
    sink: Sink,
    { aux, version }: SaveOptions,
  ) {
    const options = rdbOptions(core);
    const checksum = core.config.get(rdbChecksum);
    this.file = new RdbWriter(sink, { ...options, version: version ?? options.version, checksum });
    this.sizeHints = core.databases.map(({ table }) => [table.size, table.deadlines.count]);
    this.savesIdleTime = core.config.get(maxMemoryPolicy).endsWith('-lru');
    this.record = {
      db: 0,
      key: this.key,
      value: new Entry(core.databases[0].table),
      expiresAt: undefined,
      idleSeconds: undefined,
      frequency: undefined,
    };
    const fields = {
      'redis-ver': REDIS_VERSION,
      'redis-bits': 64,
      ctime: Math.floor(core.now / 1000),
      'used-mem': core.context.heap.usedBytes,
      'aof-base': 0,
      ...aux,
    };
    for (const [name, value] of Object.entries(fields)) this.file.aux(name, String(value));
    for (const source of core.peek(Libraries)?.sources() ?? []) this.file.library(source);
    this.searchData = core.peek(SearchData)?.records ?? [];
    this.writeSearchData('before');
  }

  end(): void {
    this.writeSearchData('after');
    this.file.end();
  }

  save(db: number, entry: Entry): void {
    this.writeSizeHint(db);
    this.file.key(this.recordOf(db, entry));
    this.savedKeys++;
  }

  /** As `RdbWriter.keyInSlices`. */
  saveInSlices(db: number, entry: Entry, instant: Instant, sliceBytes: number): Iterator<void> | undefined {
    const slices = this.file.keyInSlices(this.recordOf(db, entry), instant, sliceBytes);
    return slices && this.writeSlices(db, slices);
  }

  private *writeSlices(db: number, slices: Iterable<void>): Iterator<void> {
    this.writeSizeHint(db);
    yield* slices;
    this.savedKeys++;
  }

  private writeSearchData(when: ModuleAux['when']): void {
    for (const record of this.searchData) if (record.when === when) this.file.copy(record);
  }

  private writeSizeHint(db: number): void {
    const hint = this.sizeHints[db];
    if (hint === undefined) return;
    this.file.databaseSize(db, ...hint);
    this.sizeHints[db] = undefined;
  }

  private recordOf(db: number, entry: Entry): KeyEntry {
    const { record } = this;
    const { access } = this.core;
    readKey(entry.table.heap, entry.ref, this.key);
    record.db = db;
    record.value = entry;
    record.expiresAt = entry.deadline;
    record.idleSeconds = this.savesIdleTime ? access.idleSeconds(entry) : undefined;
    record.frequency = access.countsFrequency ? access.frequency(entry) : undefined;
    return record;
  }
}

/** Saves the whole engine at once, and returns the number of keys. A time-sliced save may be under way. */
export function saveRdb(core: Core, sink: Sink, options: SaveOptions = {}): number {
  const writer = new KeyspaceWriter(core, sink, options);
  for (const { table, index } of core.databases) {
    const entry = new Entry(table);
    table.dict.forEach((ref) => {
      writer.save(index, entry.open(table, ref));
    });
  }
  writer.end();
  return writer.savedKeys;
}
