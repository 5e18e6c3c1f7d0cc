import { type Core, realTimers } from '@russet/keyspace/host';
import { AppendLog } from '../aof/append-log';
import { Rewriter } from '../aof/rewriter';
import { appendOnly, rewriteMinSize, savePoints } from '../config/settings';
import {
  alreadyOpen,
  checkOpenOptions,
  configuredCore,
  load,
  type OpenOptions,
  rewriteIfOvergrown,
} from '../embedded/opening';
import { type Mount, StoredEngine } from '../embedded/stored-engine';
import { DiskFaults } from '../saving/refusals';
import { OpfsFolder, PATIENCE_MS } from './folder';
import { PageDisk } from './page-disk';
import { resolvePath } from './table-disk';
import { WorkerDisk } from './worker-disk';

/** Every page load replays the AOF, and a quota can be small. */
const REWRITE_MIN_BYTES = 4 * 1024 * 1024;

/** An engine that keeps its data in a folder of the browser's origin private file system. */
export async function openEngine<Text extends string = never>(
  options: OpenOptions<Text>,
): Promise<StoredEngine> {
  checkOpenOptions(options);
  const root = resolvePath(options.dir);
  if (/^\/$|\\|\/\.\.(\/|$)/.test(root))
    throw new TypeError(`dir must name a folder in OPFS, such as 'data' or 'app/data', not '${options.dir}'`);
  const isInWorker = checkSupport();
  const unlock = await lock(root);
  let disk: WorkerDisk | PageDisk | undefined;
  const release = async () => {
    try {
      await disk?.release();
    } finally {
      await unlock();
    }
  };
  try {
    disk = await openDisk(root, isInWorker ? WorkerDisk : PageDisk);
    return await start(options, disk, release);
  } catch (error) {
    await release().catch(() => {});
    throw error;
  }
}

async function start<Text extends string>(
  options: OpenOptions<Text>,
  disk: WorkerDisk | PageDisk,
  release: Mount['release'],
) {
  const core = configuredCore(options, disk);
  const { config } = core;
  // Nobody could copy an RDB file out of OPFS, so beside an AOF it would only use up the quota.
  const appends = !config.isSet(appendOnly) || config.get(appendOnly);
  if (appends && !config.isSet(savePoints)) config.record(savePoints, []);
  if (!config.isSet(rewriteMinSize)) config.record(rewriteMinSize, REWRITE_MIN_BYTES);
  load(core, options.rdb);
  if (disk instanceof PageDisk) await followPage(core, disk);
  else rewriteIfOvergrown(core);
  return new StoredEngine(core, { stored: () => disk.stored(), release });
}

/** Says whether there are synchronous handles. */
function checkSupport(): boolean {
  const file = globalThis.FileSystemFileHandle?.prototype ?? {};
  const isInWorker = 'createSyncAccessHandle' in file;
  if (!globalThis.navigator?.locks || !(isInWorker || 'createWritable' in file)) {
    throw new Error(
      'openEngine needs OPFS and Web Locks. Browsers give them to pages from https or localhost, and some only in a worker',
    );
  }
  return isInWorker;
}

/** The browser ends a lock with its page or worker, but a moment after a reload has begun. */
function lock(root: string): Promise<() => Promise<void>> {
  const patience = new AbortController();
  const stopWaiting = realTimers.after(PATIENCE_MS, () => patience.abort());
  return new Promise((resolve, reject) => {
    const held = navigator.locks
      .request(`russet:${root}`, { signal: patience.signal }, () => {
        stopWaiting();
        return new Promise<void>((end) =>
          resolve(async () => {
            end();
            await held;
          }),
        );
      })
      .catch((error) => {
        stopWaiting();
        reject(patience.signal.aborted ? alreadyOpen(root, 'here or in another tab or worker') : error);
      });
  });
}

async function openDisk(root: string, kind: typeof WorkerDisk | typeof PageDisk) {
  try {
    let handle = await navigator.storage.getDirectory();
    for (const name of root.slice(1).split('/'))
      handle = await handle.getDirectoryHandle(name, { create: true });
    return await kind.open(root, new OpfsFolder(handle, realTimers));
  } catch (cause) {
    throw new Error(`Cannot open ${root}: ${(cause as Error).message}`, { cause });
  }
}

/** Refuses writes while they cannot be stored, and stores them at once when the page may be going. */
async function followPage(core: Core, disk: PageDisk): Promise<void> {
  const storeNow = () => disk.stored().catch(() => {});
  disk.onFault = (fault) => {
    core.use(DiskFaults).setLateFault(fault);
    if (fault === undefined) core.log('notice', 'The data can be stored again');
    else core.log('warning', `Cannot store the data, so writes are refused: ${fault.message}`);
  };
  // A shared worker or a service worker has no document.
  disk.isHurried = () => globalThis.document?.hidden === true;
  for (const event of ['beforeunload', 'pagehide', 'visibilitychange']) {
    globalThis.addEventListener(event, storeNow);
    core.hooks.closed.listen(() => globalThis.removeEventListener(event, storeNow));
  }
  await storeNow();
  // Only a rewrite in the background finds out in time that there is no room for it.
  if (core.use(AppendLog).isOn) core.use(Rewriter).requestIfDue();
}
