import { existsSync, statSync } from 'node:fs';
import { Slice } from '@russet/bytes';
import type { Core } from '@russet/keyspace/host';
import { RdbReader } from '@russet/rdb';
import { AofFolder } from './aof/folder';
import { headOf } from './loading';

// Which of an RDB file and an AOF beside it has the newer data.

/** An auxiliary field of each file that Russet saves: the fingerprint of the AOF that it is newer than, if any. */
const SUPERSEDES = 'russet-supersedes';
const HEADER_BYTES = 16 * 1024;

/** The auxiliary fields for a file that is about to be saved. */
export function lineage(superseded?: AofFolder): Record<string, string> {
  return { [SUPERSEDES]: superseded?.fingerprint ?? '' };
}

/** Whether the file was saved while this AOF was off, and the AOF has not changed since. */
export function supersedes(dump: string, aof: AofFolder): boolean {
  return auxOf(dump).get(SUPERSEDES) === aof.fingerprint;
}

/** Whether the file looks like one that somebody has put there to be loaded, as Redis by default would. */
export function wasCopiedIn(dump: string, aof: AofFolder): boolean {
  if (!existsSync(dump) || auxOf(dump).has(SUPERSEDES) || statSync(dump).mtimeMs <= aof.modifiedAt)
    return false;
  const [first] = aof.parts;
  const base = aof.pathOf(first);
  const aux = auxOf(base);
  const isAofOfRedis = !aux.has(SUPERSEDES) && (aux.get('aof-base') === '1' || !base.endsWith('.rdb'));
  const isBase =
    aof.sizeOf(first) === statSync(dump).size && headOf(base, HEADER_BYTES) === headOf(dump, HEADER_BYTES);
  return !isAofOfRedis && !isBase;
}

/** A damaged manifest must not get in the way of a server that does not use it. */
export function unusedAof(core: Core): AofFolder | undefined {
  try {
    const aof = new AofFolder(core);
    return aof.parts.length > 0 ? aof : undefined;
  } catch {
    return undefined;
  }
}

function auxOf(path: string): Map<string, string> {
  const aux = new Map<string, string>();
  try {
    const reader = new RdbReader();
    reader.feed(Slice.fromLatin1(headOf(path, HEADER_BYTES)).bytes);
    for (let record = reader.next(); record !== undefined; record = reader.next()) {
      if (record.kind === 'aux') aux.set(record.name.latin1(), record.value.latin1());
      else if (record.kind !== 'header') break;
    }
  } catch {
    // A file that is missing or unreadable makes no claim; if it is needed, loading it says what is wrong.
  }
  return aux;
}
