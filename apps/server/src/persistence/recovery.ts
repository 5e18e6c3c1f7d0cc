import { existsSync, statSync } from 'node:fs';
import { Slice } from '@russet/bytes';
import type { Core, LoadReport } from '@russet/keyspace';
import { RdbReader } from '@russet/rdb';
import { AofFolder } from './aof/folder';
import { replayFiles } from './aof/replay';
import { Rewriter } from './aof/rewriter';
import { headOf, loadRdbFile } from './loading';
import { appendName, dumpName, pathOf } from './settings';

/** An auxiliary field in each RDB file that Russet saves: the fingerprint of an AOF that it is newer than, or nothing. */
const SUPERSEDES = 'russet-supersedes';
const HEADER_BYTES = 16 * 1024;

/** The auxiliary fields that tell a later start which of the RDB file and the AOF has the newer data. */
export function lineageOf(core: Core, isAofWhole: boolean): Record<string, string> {
  return { [SUPERSEDES]: (isAofWhole ? undefined : readableAof(core)?.fingerprint) ?? '' };
}

/** Loads the data for a server with no AOF. */
export function recoverFromDump(core: Core): LoadReport | undefined {
  const dump = pathOf(core, dumpName);
  const folder = readableAof(core);
  if (folder !== undefined && folder.parts.length > 0 && supersededBy(dump) !== folder.fingerprint) {
    core.log('warning', `The AOF in ${folder.path} is not loaded, because appendonly is off`);
  }
  return existsSync(dump) ? loadRdbFile(core, dump) : undefined;
}

/** Loads the data for a server whose AOF is on, and leaves that whole. `isChosen`: it is not on only by default. */
export function recoverFromAof(core: Core, isChosen: boolean): LoadReport | undefined {
  const rewriter = core.use(Rewriter);
  const folder = rewriter.openFolder();
  const dump = pathOf(core, dumpName);
  if (folder.parts.length === 0) return startAof(core);
  const superseded = supersededBy(dump);
  if (superseded === folder.fingerprint) {
    return adoptDump(core, () => {
      const aside = folder.setAside(core.now);
      core.log(
        'warning',
        `${dump} was saved while the AOF was off, and replaces it. The old AOF is kept in ${aside}`,
      );
    });
  }
  if (superseded === undefined && existsSync(dump) && statSync(dump).mtimeMs > folder.modifiedAt) {
    const doubt = `${dump} was not saved by Russet and is newer than the AOF in ${folder.path}`;
    if (!isChosen)
      throw new Error(
        `${doubt}: move that folder away to load the file, or set appendonly yes to load the AOF`,
      );
    core.log('warning', `${doubt}; loading the AOF`);
  }
  const report = replayFiles(
    core,
    folder.parts.map((part) => folder.pathOf(part)),
  );
  rewriter.resume(folder);
  return report;
}

/** With no manifest yet, the base is the single file that Redis 6 kept, or the RDB file, or empty. */
function startAof(core: Core): LoadReport | undefined {
  const single = pathOf(core, appendName);
  if (existsSync(single)) {
    const report = replayFiles(core, [single]);
    core.use(Rewriter).rewriteNow();
    core.log('notice', `${single} is now the base of a multi-part AOF, and will not be read again`);
    return report;
  }
  if (existsSync(pathOf(core, dumpName))) return adoptDump(core);
  core.use(Rewriter).rewriteNow();
  return undefined;
}

/** The base is a copy of the file, expired keys and all, so those must go by deletions that reach the AOF. */
function adoptDump(core: Core, onLoaded?: () => void): LoadReport {
  const dump = pathOf(core, dumpName);
  const report = loadRdbFile(core, dump, { keepExpired: true });
  onLoaded?.();
  core.use(Rewriter).rewriteNow((base) => base.copy(dump, report.size));
  return report;
}

/** A damaged manifest must not get in the way of a server that does not use it. */
function readableAof(core: Core): AofFolder | undefined {
  try {
    return new AofFolder(core);
  } catch {
    return undefined;
  }
}

/** Undefined unless Russet saved the file. */
function supersededBy(dump: string): string | undefined {
  try {
    const reader = new RdbReader();
    reader.feed(Slice.fromLatin1(headOf(dump, HEADER_BYTES)).bytes);
    for (
      let record = reader.next();
      record?.kind === 'header' || record?.kind === 'aux';
      record = reader.next()
    ) {
      if (record.kind === 'aux' && record.name.is(SUPERSEDES)) return record.value.latin1();
    }
  } catch {
    // A file that is missing or unreadable makes no claim; if it is needed, loading it says what is wrong.
  }
  return undefined;
}
