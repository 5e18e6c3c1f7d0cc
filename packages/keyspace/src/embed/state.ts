import { Slice } from '@russet/bytes';
import { RDB_VERSION } from '@russet/rdb';
import { Offer } from '../catalog/offer';
import { entryReader } from '../data/entry';
import { loadRdb, payloadOf, type SaveOptions, saveRdb } from '../features/rdb';
import { rdbOptions } from '../features/rdb/settings';
import { Libraries } from '../features/scripting/libraries';
import type { Core } from '../runtime/core';
import { ANY_DATABASE } from '../runtime/feed';

export function saveState(core: Core, options?: SaveOptions): Uint8Array {
  if (core.depth > 0) throw new Error('Cannot take a snapshot while a script is running');
  const chunks: Uint8Array[] = [];
  saveRdb(core, (chunk) => chunks.push(chunk), options);
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => new Slice(chunk).copyTo(bytes, at), 0);
  return bytes;
}

export function restoreState(core: Core, rdb: Uint8Array): void {
  if (!ArrayBuffer.isView(rdb)) throw new TypeError('Expected the bytes of an RDB file, as a Uint8Array');
  if (core.isClosed) throw new Error('The engine is closed');
  if (core.depth > 0) throw new Error('Cannot restore while a script is running');
  const hadLibraries = librariesOf(core).length > 0;
  if (core.feed.isActive && rdbOptions(core).version !== RDB_VERSION) loadIfWritable(core, rdb);
  else loadRdb(core, rdb);
  core.countChanges();
  core.hooks.flushed.emit();
  if (core.feed.isActive) feedEverything(core, hadLibraries);
  core.blocking.serveReady();
}

/** What an older `rdb-version` cannot hold could not reach the feed, whose readers would then lose it. */
function loadIfWritable(core: Core, rdb: Uint8Array): void {
  const before = saveState(core, { version: RDB_VERSION });
  loadRdb(core, rdb);
  try {
    saveRdb(core, () => {});
  } catch (error) {
    loadRdb(core, before, { keepExpired: true });
    throw error;
  }
}

function librariesOf(core: Core): Slice[] {
  return [...(core.peek(Libraries)?.sources() ?? [])];
}

/** An AOF or a replica must end up with the restored data too. */
function feedEverything(core: Core, hadLibraries: boolean): void {
  const { feed } = core;
  core.atomically(() => {
    feed.append(ANY_DATABASE, ['FLUSHALL']);
    // Redis 6.2 has no FUNCTION, and so hears of none.
    if (hadLibraries || !core.use(Offer).predates('7.0.0')) feed.append(ANY_DATABASE, ['FUNCTION', 'FLUSH']);
    for (const source of librariesOf(core)) feed.append(ANY_DATABASE, ['FUNCTION', 'LOAD', source]);
    for (const { index, table } of core.databases) {
      const open = entryReader(table);
      for (const ref of table.dict.entries()) {
        const entry = open(ref);
        feed.append(index, ['RESTORE', entry.key(), entry.deadline ?? 0, payloadOf(core, entry), 'ABSTTL']);
      }
    }
  });
}
