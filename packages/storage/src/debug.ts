import {
  type Client,
  type Core,
  type DebugSpec,
  failure,
  type LoadOptions,
  RdbLoader,
  saveRdb,
} from '@russet/keyspace/host';
import { AppendLog } from './aof/append-log';
import { DumpNotes } from './aof/dump-notes';
import { replayFiles } from './aof/replay';
import { Rewriter } from './aof/rewriter';
import { onFiles, wordsAmong } from './commands';
import { dataPathOf, dir, dumpName } from './config/settings';
import { DumpFile } from './dump-file';
import { loadRdbFile } from './saving/loading';
import { Storage } from './storage';

/** Saves the data in memory, and returns a function that loads it. */
function keepCopy(core: Core) {
  const chunks: Uint8Array[] = [];
  saveRdb(core, (chunk) => chunks.push(chunk));
  return (options: LoadOptions) => {
    const loader = new RdbLoader(core, options);
    for (const chunk of chunks) loader.feed(chunk);
    return loader.finish();
  };
}

function undoingOnFailure(core: Core, load: () => void): void {
  const restore = keepCopy(core);
  try {
    load();
  } catch (error) {
    restore({ keepExpired: true });
    throw error;
  }
}

function reload(core: Core, given: string[]): void {
  const merging = given.includes('merge') ? 'replace' : 'append';
  // A key dropped here for its age would live on in the AOF and the replicas.
  const options = {
    policy: given.includes('noflush') ? merging : 'flush',
    keepExpired: core.feed.isActive,
  } as const;
  const storage = core.use(Storage);
  const saves = !given.includes('nosave');
  if (saves && core.config.get(dir) === '') {
    storage.lastLoad = keepCopy(core)(options);
    return;
  }
  if (saves) core.use(DumpFile).saveNow();
  const load = () => {
    storage.lastLoad = loadRdbFile(core, dataPathOf(core, dumpName), options);
  };
  if (options.policy === 'flush') load();
  else undoingOnFailure(core, load);
  if (saves) return;
  core.use(DumpNotes).rememberLoaded(dataPathOf(core, dumpName));
  core.use(AppendLog).rebase();
  storage.onReplaced();
}

function loadAof({ core, transaction }: Client): void {
  if (transaction !== undefined) throw failure('DEBUG LOADAOF is not allowed inside a transaction');
  const log = core.use(AppendLog);
  const rewriter = core.use(Rewriter);
  if (log.isOn && !log.isWhole) rewriter.rewriteNow();
  if (log.isOn && !log.syncNow()) throw log.fault;
  const { path, paths } = rewriter.openFolder();
  if (paths.length === 0) throw new Error(`There is no AOF in ${path}`);
  undoingOnFailure(core, () => {
    core.use(Storage).lastLoad = replayFiles(core, paths);
  });
  core.use(DumpFile).forgetChanges();
  if (!log.isOn) core.use(Storage).onReplaced();
}

export const FILE_DEBUGGING: DebugSpec[] = [
  {
    name: 'reload',
    arity: -2,
    syntax: '[NOSAVE] [NOFLUSH] [MERGE]',
    summary: 'Saves the RDB file and loads it. NOFLUSH adds it to the data, and MERGE lets it replace keys.',
    run(client, args) {
      const given = wordsAmong(args, 2, ['merge', 'noflush', 'nosave']);
      if (given === undefined)
        throw failure('DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.');
      onFiles(client, () => reload(client.core, given));
      client.core.hooks.flushed.emit();
      client.reply.ok();
    },
  },
  {
    name: 'loadaof',
    arity: 2,
    summary: 'Replaces the data with what the AOF holds.',
    run(client) {
      onFiles(client, () => loadAof(client));
      client.core.hooks.flushed.emit();
      client.reply.ok();
    },
  },
];
