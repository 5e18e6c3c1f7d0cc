import { Slice } from '@russet/bytes';
import { entryReader } from '../data/entry';
import { loadRdb, payloadOf, saveRdb } from '../features/rdb';
import type { Core } from '../runtime/core';
import { ANY_DATABASE } from '../runtime/feed';

export function saveState(core: Core): Uint8Array {
  if (core.depth > 0) throw new Error('Cannot take a snapshot while a script is running');
  const chunks: Uint8Array[] = [];
  saveRdb(core, (chunk) => chunks.push(chunk));
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  chunks.reduce((at, chunk) => new Slice(chunk).copyTo(bytes, at), 0);
  return bytes;
}

/** `dumpFunctions` gives the FUNCTION DUMP of what has been loaded. */
export function restoreState(core: Core, rdb: Uint8Array, dumpFunctions: () => Uint8Array): void {
  if (!ArrayBuffer.isView(rdb)) throw new TypeError('Expected the bytes of an RDB file, as a Uint8Array');
  if (core.isClosed) throw new Error('The engine is closed');
  if (core.depth > 0) throw new Error('Cannot restore while a script is running');
  loadRdb(core, rdb);
  core.countChanges();
  core.hooks.flushed.emit();
  if (core.feed.isActive) feedEverything(core, dumpFunctions());
  core.blocking.serveReady();
}

/** An AOF or a replica must end up with the restored data too. */
function feedEverything(core: Core, functions: Uint8Array): void {
  const { feed } = core;
  core.atomically(() => {
    feed.append(ANY_DATABASE, ['FLUSHALL']);
    feed.append(ANY_DATABASE, ['FUNCTION', 'RESTORE', new Slice(functions), 'FLUSH']);
    for (const { index, table } of core.databases) {
      const open = entryReader(table);
      for (const ref of table.dict.entries()) {
        const entry = open(ref);
        feed.append(index, ['RESTORE', entry.key(), entry.deadline ?? 0, payloadOf(core, entry), 'ABSTTL']);
      }
    }
  });
}
