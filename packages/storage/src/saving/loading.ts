import { type Core, type LoadOptions, type LoadReport, RdbLoader, stopwatch } from '@russet/keyspace/host';
import { Files } from '../disk/files';
import type { OpenFile } from '../disk/open-file';

const PROGRESS_MS = 2000;

/** Puts the file's name in front of whatever goes wrong. */
export function loading<Result>(path: string, load: () => Result): Result {
  try {
    return load();
  } catch (cause) {
    throw new Error(`Cannot load ${path}: ${(cause as Error).message}`, { cause });
  }
}

export function readingFile<Result>(core: Core, path: string, read: (file: OpenFile) => Result): Result {
  return loading(path, () => core.use(Files).reading(path, read));
}

/** The rest of a file that is being loaded. A long load logs how far it has got. */
export function* chunksWithProgress(
  core: Core,
  path: string,
  file: OpenFile,
  start = 0,
): Generator<Uint8Array> {
  const { size } = file;
  let at = start;
  let loggedAt = stopwatch();
  for (const chunk of file.chunks(start, size)) {
    yield chunk;
    at += chunk.length;
    if (stopwatch() - loggedAt < PROGRESS_MS) continue;
    loggedAt = stopwatch();
    core.log('notice', `Loading ${path}: ${Math.floor((100 * at) / size)}%`);
  }
}

export function loadRdbFile(core: Core, path: string, options?: LoadOptions): LoadReport {
  return readingFile(core, path, (file) => {
    const loader = new RdbLoader(core, options);
    try {
      for (const chunk of chunksWithProgress(core, path, file)) {
        loader.feed(chunk);
        if (loader.finished) break;
      }
      return loader.finish();
    } finally {
      loader.abort();
    }
  });
}
