import type { StorageSettings } from '@russet/keyspace';
import {
  Core,
  catalogSource,
  checkOptions,
  configChanges,
  ENGINE_FEATURES,
  ENGINE_OPTIONS,
  Engine,
  type EngineOptions,
} from '@russet/keyspace/host';
import { AppendLog } from '../aof/append-log';
import { AofFolder } from '../aof/folder';
import { Rewriter } from '../aof/rewriter';
import { appendName, appendOnly, dataPathOf, dumpName, savePoints } from '../config/settings';
import type { Disk } from '../disk/disk';
import { Files } from '../disk/files';
import { DumpFile } from '../dump-file';
import { persistence } from '../feature';
import { Storage } from '../storage';

export interface OpenOptions<Text = string> extends EngineOptions<StorageSettings, Text> {
  /** The folder for the data, which is made if it is missing. In a browser it is a path in OPFS. */
  dir: string;
  /** The first data of a new database. It is not used if `dir` holds one already, even an empty one. */
  rdb?: Uint8Array;
}

const catalogOf = /* @__PURE__ */ catalogSource(/* @__PURE__ */ ENGINE_FEATURES.concat(persistence));

export function checkOpenOptions<Text>(options: OpenOptions<Text> = { dir: '' }): void {
  checkOptions(options, { caller: 'openEngine', names: ['dir', ...ENGINE_OPTIONS], catalog: catalogOf });
  if (typeof options.dir !== 'string' || options.dir === '')
    throw new TypeError("openEngine needs a folder, as in openEngine({ dir: 'data' })");
  if (Object.keys(options.config ?? {}).some((name) => name.toLowerCase() === 'dir'))
    throw new TypeError('openEngine takes dir as an option, not in config');
}

export function alreadyOpen(dir: string, where: string): Error {
  return Object.assign(new Error(`The database in ${dir} is already open, ${where}`), { code: 'LOCKED' });
}

/** A core with its settings, and no file touched. */
export function configuredCore<Text extends string>(options: OpenOptions<Text>, disk: Disk): Core {
  const core = new Core(catalogOf(options.extensions), options);
  core.use(Storage).attach(disk);
  core.config.change(configChanges({ dir: options.dir, ...options.config }));
  return core;
}

/** Loads the data, or starts a new database with `seed`. If that fails, the core is closed. */
export function load(core: Core, seed: Uint8Array | undefined): void {
  const { config } = core;
  // To a server, an empty `save` means that it is only a cache. Here a folder has been asked for.
  const savesNever = config.isSet(savePoints) && config.get(savePoints).length === 0;
  if (savesNever && !config.isSet(appendOnly)) config.record(appendOnly, true);
  try {
    const isSeeded = seed !== undefined && !holdsDatabase(core);
    // The seed goes into the first files, so that no crash leaves a database without it.
    if (isSeeded) new Engine(core).restore(seed);
    core.use(Storage).open();
    if (isSeeded && !core.use(AppendLog).isOn) core.use(DumpFile).saveNow();
  } catch (error) {
    core.close();
    throw error;
  }
}

/** A program that never lives long enough for a background rewrite must not grow its AOF for ever. */
export function rewriteIfOvergrown(core: Core): void {
  const rewriter = core.use(Rewriter);
  try {
    if (core.use(AppendLog).isOn && rewriter.hasGrown) rewriter.rewriteNow();
  } catch {
    // It has been logged, and the old files are in force.
  }
}

function holdsDatabase(core: Core): boolean {
  const files = core.use(Files);
  const hasFile = [dumpName, appendName].some((name) => files.exists(dataPathOf(core, name)));
  return hasFile || new AofFolder(core).parts.length > 0;
}
