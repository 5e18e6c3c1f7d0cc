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

/** Part of a file, in one reused buffer. */
export function* chunksOf(fd: number, start: number, end: number): Generator<Uint8Array> {
  const buffer = new Uint8Array(CHUNK_BYTES);
  for (let at = start; at < end; ) {
    const length = readSync(fd, buffer, 0, Math.min(CHUNK_BYTES, end - at), at);
    if (length === 0) return;
    yield buffer.subarray(0, length);
    at += length;
  }
}

/** The rest of a file that is being loaded. A long load logs how far it has got. */
export function* chunksWithProgress(core: Core, path: string, fd: number, start = 0): Generator<Uint8Array> {
  const { size } = fstatSync(fd);
  let at = start;
  let loggedAt = performance.now();
  for (const chunk of chunksOf(fd, start, size)) {
    yield chunk;
    at += chunk.length;
    if (performance.now() - loggedAt < PROGRESS_MS) continue;
    loggedAt = performance.now();
    core.log('notice', `Loading ${path}: ${Math.floor((100 * at) / size)}%`);
  }
}

export function loadRdbFile(core: Core, path: string, options?: LoadOptions): LoadReport {
  return readingFile(path, (fd) => {
    const loader = new RdbLoader(core, options);
    try {
      for (const chunk of chunksWithProgress(core, path, fd)) {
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
  const count = readingFile(path, (fd) => readSync(fd, head));
  return head.toString('latin1', 0, count);
}
