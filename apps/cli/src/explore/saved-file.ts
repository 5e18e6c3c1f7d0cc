import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { type RdbRecord, readRdb } from '@russet/rdb';
import { reasonOf } from '../common/output';
import { formatBytes } from '../common/text';
import { engineOf, type SavedFile } from './page/connection';

const MAX_FILE_BYTES = 16 * 2 ** 20;
/** LZF can hide far more than the size of a file suggests. */
const MAX_EXPANDED_BYTES = 128 * 2 ** 20;

function tooBig(reason: string, limit: number): Error {
  return new Error(
    `${reason} more than the ${formatBytes(limit)} that a page can hold. Try \`russet rdb memory\`.`,
  );
}

function expandedSize(record: RdbRecord): number {
  if (record.kind !== 'key') return 0;
  let size = record.key.length;
  for (let index = 0; index < record.value.partCount; index++) size += record.value.part(index).length;
  return size;
}

async function read(path: string): Promise<SavedFile> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > MAX_FILE_BYTES) throw tooBig(`at ${formatBytes(stats.size)}, it is`, MAX_FILE_BYTES);
  const file = { name: basename(path), savedAt: 0, bytes: await readFile(path) };
  let expanded = 0;
  for (const record of readRdb(file.bytes)) {
    if (record.kind === 'aux' && record.name.is('ctime') && /^\d{1,12}$/.test(`${record.value}`)) {
      file.savedAt = Number(`${record.value}`) * 1000;
    }
    expanded += expandedSize(record);
    if (expanded > MAX_EXPANDED_BYTES) throw tooBig('it expands to', MAX_EXPANDED_BYTES);
  }
  // What the page would fail to load is better refused here.
  engineOf(file).close();
  return file;
}

export function readSavedFile(path: string): Promise<SavedFile> {
  return read(path).catch((cause) => {
    throw new Error(`Could not explore ${path}: ${reasonOf(cause)}`, { cause });
  });
}
