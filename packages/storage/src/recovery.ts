import type { Core, LoadReport } from '@russet/keyspace/host';
import { DumpNotes, mentions } from './aof/dump-notes';
import type { AofFolder } from './aof/folder';
import { Lineage, originOf, supersedes, unusedAof } from './aof/lineage';
import { replayFiles } from './aof/replay';
import { Rewriter } from './aof/rewriter';
import { appendName, dataPathOf, dumpName, savePoints } from './config/settings';
import { Files } from './disk/files';
import { runNow } from './disk/steps';
import { loadRdbFile } from './saving/loading';

/** Loads the data for an engine with no AOF. */
export function recoverFromDump(core: Core): LoadReport | undefined {
  const dump = dataPathOf(core, dumpName);
  const notes = core.use(DumpNotes);
  const folder = unusedAof(core);
  if (folder !== undefined && !isNewerThan(core, dump, folder))
    core.log('warning', `The AOF in ${folder.path} is not loaded, because appendonly is off`);
  if (!core.use(Files).exists(dump)) return undefined;
  core.use(Lineage).descendFrom(dump);
  const report = loadRdbFile(core, dump);
  const own = notes.fingerprintAt(dump);
  const note = notes.of(dump);
  if (own === undefined || own === note.own) return report;
  // To load a file that has been put here is to choose it over the AOF.
  const isChosen = notes.areKeptBeside(dump) && !mentions(note, own);
  notes.remember(dump, { own, supersedes: isChosen ? folder?.fingerprint : undefined });
  if (isChosen && core.config.get(savePoints).length > 0) updateNote(core, dump);
  return report;
}

/** Loads the data for an engine whose AOF is on, and leaves that whole. `isChosen`: it is not on only by default. */
export function recoverFromAof(core: Core, isChosen: boolean): LoadReport | undefined {
  const rewriter = core.use(Rewriter);
  const folder = rewriter.openFolder();
  const dump = dataPathOf(core, dumpName);
  if (folder.parts.length === 0) return startAof(core, isChosen);
  refuseStranger(core, dump, folder.path);
  if (isNewerThan(core, dump, folder)) {
    return adoptDump(core, () => {
      const aside = folder.setAside(core.now);
      core.log(
        'warning',
        `${dump} was in use while the AOF was off, and replaces it. The old AOF is kept in ${aside}`,
      );
    });
  }
  passOverDump(core, folder.path, folder.paths[0], isChosen);
  const report = replayFiles(core, folder.paths, folder.syncedSizes);
  rewriter.resume(folder);
  updateNote(core, dump);
  return report;
}

/** With no manifest yet, the base is the single file that Redis 6 kept, or the RDB file, or empty. */
function startAof(core: Core, isChosen: boolean): LoadReport | undefined {
  const files = core.use(Files);
  const dump = dataPathOf(core, dumpName);
  const single = dataPathOf(core, appendName);
  if (files.exists(single)) {
    refuseStranger(core, dump, single);
    passOverDump(core, single, single, isChosen);
    const report = replayFiles(core, [single]);
    core.use(Rewriter).rewriteNow();
    core.log('notice', `${single} is now the base of a multi-part AOF, and will not be read again`);
    return report;
  }
  if (files.exists(dump)) return adoptDump(core);
  core.use(Rewriter).rewriteNow();
  return undefined;
}

function ambiguity(dump: string, aof: string): Error {
  return new Error(
    `${dump} was not the last RDB file saved or loaded beside the AOF, so the two may hold different data: ` +
      `to load it, move ${aof} away; to load the AOF, move ${dump} away`,
  );
}

function refuseStranger(core: Core, dump: string, aof: string): void {
  const notes = core.use(DumpNotes);
  const present = notes.fingerprintAt(dump);
  if (present !== undefined && notes.areKeptBeside(dump) && !mentions(notes.of(dump), present))
    throw ambiguity(dump, aof);
}

/** Whether the file was saved or chosen while the AOF was off, and the AOF has not changed since. */
function isNewerThan(core: Core, dump: string, aof: AofFolder): boolean {
  const notes = core.use(DumpNotes);
  const note = notes.of(dump);
  const wasChosen = note.supersedes === aof.fingerprint && note.own === notes.fingerprintAt(dump);
  return wasChosen || supersedes(core, dump, aof);
}

/** With no notes to go by, a file is taken for the AOF's companion if both have one origin, or the user says so. */
function passOverDump(core: Core, aof: string, base: string, isChosen: boolean): void {
  const dump = dataPathOf(core, dumpName);
  const notes = core.use(DumpNotes);
  const present = notes.fingerprintAt(dump);
  core.use(Lineage).descendFrom(base);
  if (present === undefined) return;
  const isExpected = notes.areKeptBeside(dump) || originOf(core, dump) === originOf(core, base);
  if (!isExpected && !isChosen) throw ambiguity(dump, aof);
  const { own, next = own } = notes.of(dump);
  notes.remember(dump, present === next ? { own: present } : { passedOver: present });
  core.log(isExpected ? 'notice' : 'warning', `Loading the AOF in ${aof} rather than ${dump}`);
}

/** A full disk must not keep the data from being read. The next save writes the note before it replaces anything. */
function updateNote(core: Core, dump: string): void {
  try {
    runNow(core.use(DumpNotes).write(dump));
  } catch (error) {
    core.log('warning', `Cannot note which RDB file is this server's: ${(error as Error).message}`);
  }
}

/** The base is a copy of the file, expired keys and all, so those must go by deletions that reach the AOF. */
function adoptDump(core: Core, onLoaded?: () => void): LoadReport {
  const dump = dataPathOf(core, dumpName);
  const report = loadRdbFile(core, dump, { keepExpired: true });
  core.use(Lineage).descendFrom(dump);
  core.use(DumpNotes).rememberLoaded(dump);
  onLoaded?.();
  core.use(Rewriter).rewriteNow((base) => base.copy(dump, 0, report.size));
  return report;
}
