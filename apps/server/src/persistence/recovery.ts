import { existsSync } from 'node:fs';
import type { Core, LoadReport } from '@russet/keyspace/host';
import { replayFiles } from './aof/replay';
import { Rewriter } from './aof/rewriter';
import { supersedes, unusedAof, wasCopiedIn } from './lineage';
import { loadRdbFile } from './loading';
import { appendName, dumpName, pathOf } from './settings';

/** Loads the data for a server with no AOF. */
export function recoverFromDump(core: Core): LoadReport | undefined {
  const dump = pathOf(core, dumpName);
  const folder = unusedAof(core);
  if (folder !== undefined && !supersedes(dump, folder)) {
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
  if (supersedes(dump, folder)) {
    return adoptDump(core, () => {
      const aside = folder.setAside(core.now);
      core.log(
        'warning',
        `${dump} was saved while the AOF was off, and replaces it. The old AOF is kept in ${aside}`,
      );
    });
  }
  if (wasCopiedIn(dump, folder)) {
    const doubt = `${dump} was not saved by Russet and is newer than the AOF in ${folder.path}`;
    if (!isChosen)
      throw new Error(
        `${doubt}: move that folder away to load the file, or set appendonly yes to load the AOF`,
      );
    core.log('warning', doubt);
  }
  if (existsSync(dump)) core.log('notice', `Loading the AOF in ${folder.path} rather than ${dump}`);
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
