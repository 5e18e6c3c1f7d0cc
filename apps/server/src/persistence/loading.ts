import { fstatSync, readSync } from 'node:fs';
import { type Core, type LoadOptions, type LoadReport, RdbLoader } from '@russet/keyspace/host';
import { withFile } from './files';

const CHUNK_BYTES = 256 * 1024;
const PROGRESS_MS = 2000;

/** Puts the file's name in front of whatever goes wrong. */
export function readingFile<Result>(path: string, read: (fd: number) => Result): Result {
  try {
    return withFile(path, 'r', read);
  } catch (cause) {
    throw new Error(`Cannot load ${path}: ${(cause as Error).message}`, { cause });
  }
}

/** A file from `offset` on, in one reused buffer. A long read logs its progress. */
export function* chunksOf(core: Core, path: string, fd: number, offset = 0): Generator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  let loggedAt = performance.now();
  for (let at = offset; ; ) {
    const length = readSync(fd, buffer, 0, CHUNK_BYTES, at);
    if (length === 0) return;
    yield buffer.subarray(0, length);
    at += length;
    if (performance.now() - loggedAt < PROGRESS_MS) continue;
    loggedAt = performance.now();
    core.log('notice', `Loading ${path}: ${Math.floor((100 * at) / fstatSync(fd).size)}%`);
  }
}

export function loadRdbFile(core: Core, path: string, options?: LoadOptions): LoadReport {
  return readingFile(path, (fd) => {
    const loader = new RdbLoader(core, options);
    try {
      for (const chunk of chunksOf(core, path, fd)) {
        loader.feed(chunk);
        if (loader.finished) break;
      }
      return loader.finish();
    } finally {
      loader.abort();
    }
  });
}

/** The first bytes of a file, with one character for each. */
export function headOf(path: string, length: number): string {
  const head = Buffer.alloc(length);
  return head.toString(
    'latin1',
    0,
    readingFile(path, (fd) => readSync(fd, head)),
  );
}
