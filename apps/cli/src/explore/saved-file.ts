import type { Stats } from 'node:fs';
import { type FileHandle, open, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { RdbReader, readRdb } from '@russet/rdb';
import { reasonOf } from '../common/output';
import { formatBytes } from '../common/text';
import { WHOLE_FILE_BYTES } from './dump/origin';

/** It is held open, so it stays the same file when a server saves another under its name. */
export interface SavedFile {
  name: string;
  handle: FileHandle;
  stats: Stats;
  /** Of a small one. */
  bytes: Uint8Array | undefined;
}

const HEADER_BYTES = 9;

/** A small file is checked whole. The page checks the rest of a large one, as it must read it anyway. */
async function read(path: string, mustBeSmall: boolean): Promise<SavedFile> {
  if (!(await stat(path)).isFile()) throw new Error('it is not a regular file');
  const handle = await open(path);
  const file = { name: basename(path), handle, stats: await handle.stat() };
  if (file.stats.size <= WHOLE_FILE_BYTES) {
    const bytes = await handle.readFile();
    for (const _ of readRdb(bytes));
    return { ...file, bytes };
  }
  if (mustBeSmall) {
    const sizes = `at ${formatBytes(file.stats.size)}, it is more than the ${formatBytes(WHOLE_FILE_BYTES)}`;
    throw new Error(
      `${sizes} that can be put inside a page. Leave out --html, or drop the file on any explorer page.`,
    );
  }
  const reader = new RdbReader();
  reader.feed((await handle.read(new Uint8Array(HEADER_BYTES), 0, HEADER_BYTES, 0)).buffer);
  reader.next();
  return { ...file, bytes: undefined };
}

export function openSavedFile(path: string, mustBeSmall: boolean): Promise<SavedFile> {
  return read(path, mustBeSmall).catch((cause) => {
    throw new Error(`Could not explore ${path}: ${reasonOf(cause)}`, { cause });
  });
}
