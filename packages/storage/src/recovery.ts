import type { Core, LoadReport } from '@russet/keyspace/host';
import { Lineage, originOf, supersedes, unusedAof } from './aof/lineage';
import { replayFiles } from './aof/replay';
import { Rewriter } from './aof/rewriter';
import { appendName, dataPathOf, dumpName } from './config/settings';
import { Files } from './disk/files';
import { loadRdbFile } from './saving/loading';

/** Loads the data for a server with no AOF. */
export function recoverFromDump(core: Core): LoadReport | undefined {
  const dump = dataPathOf(core, dumpName);
  const folder = unusedAof(core);
  if (folder !== undefined && !supersedes(core, dump, folder))
    core.log('warning', `The AOF in ${folder.path} is not loaded, because appendonly is off`);
  if (!core.use(Files).exists(dump)) return undefined;
  core.use(Lineage).descendFrom(dump);
  return loadRdbFile(core, dump);
}

/** Loads the data for a server whose AOF is on, and leaves that whole. `isChosen`: it is not on only by default. */
export function recoverFromAof(core: Core, isChosen: boolean): LoadReport | undefined {
  const rewriter = core.use(Rewriter);
  const folder = rewriter.openFolder();
  const dump = dataPathOf(core, dumpName);
  if (folder.parts.length === 0) return startAof(core, isChosen);
  if (supersedes(core, dump, folder)) {
    return adoptDump(core, () => {
      const aside = folder.setAside(core.now);
      core.log(
        'warning',
        `${dump} was saved while the AOF was off, and replaces it. The old AOF is kept in ${aside}`,
      );
    });
  }
  passOverDump(core, folder.path, folder.paths[0], isChosen);
  const report = replayFiles(core, folder.paths);
  rewriter.resume(folder);
  return report;
}

/** With no manifest yet, the base is the single file that Redis 6 kept, or the RDB file, or empty. */
function startAof(core: Core, isChosen: boolean): LoadReport | undefined {
  const single = dataPathOf(core, appendName);
  if (core.use(Files).exists(single)) {
    passOverDump(core, single, single, isChosen);
    const report = replayFiles(core, [single]);
    core.use(Rewriter).rewriteNow();
    core.log('notice', `${single} is now the base of a multi-part AOF, and will not be read again`);
    return report;
  }
  if (core.use(Files).exists(dataPathOf(core, dumpName))) return adoptDump(core);
  core.use(Rewriter).rewriteNow();
  return undefined;
}

/**
 * The next save will overwrite an RDB file that is not loaded. That is safe for an earlier state of the AOF's own
 * data. Any other may have been put there to be loaded, as Redis by default would.
 */
function passOverDump(core: Core, aof: string, base: string, isChosen: boolean): void {
  const dump = dataPathOf(core, dumpName);
  core.use(Lineage).descendFrom(base);
  if (!core.use(Files).exists(dump)) return;
  const isRelated = originOf(core, dump) === originOf(core, base);
  if (!isRelated && !isChosen) {
    throw new Error(
      `${dump} and the AOF in ${aof} may hold different data: move one of them away, or set appendonly yes to load the AOF`,
    );
  }
  core.log(isRelated ? 'notice' : 'warning', `Loading the AOF in ${aof} rather than ${dump}`);
}

/** The base is a copy of the file, expired keys and all, so those must go by deletions that reach the AOF. */
function adoptDump(core: Core, onLoaded?: () => void): LoadReport {
  const dump = dataPathOf(core, dumpName);
  const report = loadRdbFile(core, dump, { keepExpired: true });
  core.use(Lineage).descendFrom(dump);
  onLoaded?.();
  core.use(Rewriter).rewriteNow((base) => base.copy(dump, report.size));
  return report;
}
