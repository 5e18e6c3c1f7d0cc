import {
  type Core,
  INT_MAX,
  integer,
  memory,
  oneOf,
  type Setting,
  SettingError,
  type SettingType,
  setting,
  TEXT,
  words,
  YES_OR_NO,
} from '@russet/keyspace/host';
import { Files } from '../disk/files';
import { join } from '../disk/paths';
import { nativeText, settingText } from './text';

interface SavePoint {
  seconds: number;
  changes: number;
}

const NO_DIR = 'this server keeps its data in memory only; start it with a dir to use files';

function plainName(complaint: string): SettingType<string> {
  return {
    parse(text) {
      if (/^\.{0,2}$|[/\\\0]/.test(text)) throw new SettingError(complaint);
      return text;
    },
    format: (name) => name,
  };
}

const SAVE_POINTS: SettingType<SavePoint[]> = {
  parse(text) {
    const numbers = words(text).map((word) => (/^\d{1,15}$/.test(word) ? Number(word) : Number.NaN));
    const points: SavePoint[] = [];
    for (let i = 0; i < numbers.length; i += 2) points.push({ seconds: numbers[i], changes: numbers[i + 1] });
    if (points.every(({ seconds, changes }) => seconds >= 1 && changes >= 0)) return points;
    throw new SettingError('Invalid save parameters');
  },
  format: (points) => points.map(({ seconds, changes }) => `${seconds} ${changes}`).join(' '),
};

/** Passes changes of the settings on, once the files are open. */
export class Reconfiguration {
  apply: () => void = () => {};
}

function reconfigure(core: Core): void {
  const { config } = core;
  try {
    const folder = nativeText(config.get(dir));
    if (folder !== '') config.record(dir, settingText(core.use(Files).disk.resolve(folder)));
    core.use(Reconfiguration).apply();
  } catch (error) {
    throw new SettingError(settingText((error as Error).message));
  }
}

export const dir: Setting<string> = setting({
  name: 'dir',
  type: TEXT,
  default: '',
  access: 'protected',
  summary: 'The folder for data files. For `russet-server` the default is the working directory.',
  apply: reconfigure,
});

export const dumpName = setting({
  name: 'dbfilename',
  type: plainName("dbfilename can't be a path, just a filename"),
  default: 'dump.rdb',
  access: 'protected',
  summary: 'The name of the RDB file.',
  apply: reconfigure,
});

export const savePoints = setting<SavePoint[]>({
  name: 'save',
  type: SAVE_POINTS,
  default: [],
  multiword: true,
  summary:
    'Pairs of seconds and changes after which the RDB file is saved. With a `dir` the default is `3600 1 300 100 60 10000`.',
  apply: reconfigure,
});

export const stopsWritesOnSaveError = setting({
  name: 'stop-writes-on-bgsave-error',
  type: YES_OR_NO,
  default: true,
  summary: 'Whether writes are refused while there are save points and the last background save has failed.',
  apply: reconfigure,
});

export const appendOnly = setting({
  name: 'appendonly',
  type: YES_OR_NO,
  default: false,
  summary:
    'Whether every write goes to the AOF. With a `dir` the default is yes, unless `save` is given empty.',
  apply: reconfigure,
});

export type FsyncPolicy = 'everysec' | 'always' | 'no';

export const appendFsync = setting<FsyncPolicy>({
  name: 'appendfsync',
  type: oneOf('everysec', 'always', 'no'),
  default: 'everysec',
  summary: 'When the AOF is forced to the disk: everysec, always (before each reply) or no.',
});

export const appendName = setting({
  name: 'appendfilename',
  type: plainName("appendfilename can't be a path, just a filename"),
  default: 'appendonly.aof',
  access: 'startup',
  summary: "What the names of the AOF's files start with.",
});

export const appendFolder = setting({
  name: 'appenddirname',
  type: plainName("appenddirname can't be a path, just a dirname"),
  default: 'appendonlydir',
  access: 'startup',
  summary: "The folder in `dir` for the AOF's files.",
});

export const rewriteGrowth = setting({
  name: 'auto-aof-rewrite-percentage',
  type: integer(0, INT_MAX),
  default: 100,
  summary: 'The growth since the last rewrite at which the AOF is rewritten; 0 is never.',
});

export const rewriteMinSize = setting({
  name: 'auto-aof-rewrite-min-size',
  type: memory(),
  default: 64 * 1024 * 1024,
  summary: 'An AOF smaller than this is not rewritten automatically.',
});

export const skipsFsyncWhileSaving = setting({
  name: 'no-appendfsync-on-rewrite',
  type: YES_OR_NO,
  default: false,
  summary: 'Whether `appendfsync` counts as no during a background save or rewrite.',
});

export const loadsTruncated = setting({
  name: 'aof-load-truncated',
  type: YES_OR_NO,
  default: true,
  summary:
    'Whether an unfinished command or transaction at the end of the AOF is cut off; if not, it stops start-up.',
});

export const corruptTailLimit = setting({
  name: 'aof-load-corrupt-tail-max-size',
  type: memory(),
  default: 0,
  summary: 'How many bytes that are not commands may be cut off the end of the AOF.',
});

export const writesTimestamps = setting({
  name: 'aof-timestamp-enabled',
  type: YES_OR_NO,
  default: false,
  summary: 'Whether the AOF notes the time, once a second, for `redis-check-aof --truncate-to-timestamp`.',
});

const rdbPreamble = setting({
  name: 'aof-use-rdb-preamble',
  type: YES_OR_NO,
  default: true,
  summary:
    'Accepted for compatibility: a base of either kind is read, and one in RDB format is always written.',
});

export const FILE_SETTINGS: Setting[] = [
  dir,
  dumpName,
  savePoints,
  stopsWritesOnSaveError,
  appendOnly,
  appendFsync,
  appendName,
  appendFolder,
  rewriteGrowth,
  rewriteMinSize,
  skipsFsyncWhileSaving,
  loadsTruncated,
  corruptTailLimit,
  writesTimestamps,
  rdbPreamble,
];

/** The file or folder in `dir` that a setting names. */
export function dataPathOf({ config }: Core, name: Setting<string>): string {
  if (config.get(dir) === '') throw new Error(NO_DIR);
  return join(nativeText(config.get(dir)), nativeText(config.get(name)));
}

export function checkFolder(core: Core): void {
  const path = nativeText(core.config.get(dir));
  if (!core.use(Files).disk.stat(path)?.isFolder) throw new Error(`${path} is not a directory`);
}
