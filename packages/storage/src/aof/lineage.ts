import { Slice } from '@russet/bytes';
import { type Core, randomHex } from '@russet/keyspace/host';
import { RdbReader } from '@russet/rdb';
import { Files } from '../disk/files';
import { AofFolder } from './folder';

/** Names a data set. Each file inherits it from the one that its server started from. */
const ORIGIN = 'russet-origin';
/** The fingerprint of an AOF that was off when this file was saved. */
const SUPERSEDES = 'russet-supersedes';
const HEADER_BYTES = 16 * 1024;

/** The auxiliary fields by which start-up tells how an RDB file is related to an AOF beside it. */
export class Lineage {
  private origin = randomHex(8);

  constructor(private readonly core: Core) {}

  descendFrom(path: string): void {
    this.origin = originOf(this.core, path);
  }

  fields(superseded?: AofFolder): Record<string, string> {
    return { [ORIGIN]: this.origin, ...(superseded && { [SUPERSEDES]: superseded.fingerprint }) };
  }
}

/** Whether the file was saved while this AOF was off, and the AOF has not changed since. */
export function supersedes(core: Core, dump: string, aof: AofFolder): boolean {
  return auxOf(core, dump).get(SUPERSEDES) === aof.fingerprint;
}

/** A file of Redis's is an origin of its own. */
export function originOf(core: Core, path: string): string {
  const aux = auxOf(core, path);
  return aux.get(ORIGIN) ?? `${aux.get('ctime') ?? 0}-${aux.get('used-mem') ?? 0}`;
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

function auxOf(core: Core, path: string): Map<string, string> {
  const aux = new Map<string, string>();
  try {
    const reader = new RdbReader();
    reader.feed(Slice.fromLatin1(core.use(Files).textOf(path, HEADER_BYTES)).bytes);
    for (let record = reader.next(); record !== undefined; record = reader.next()) {
      if (record.kind === 'aux') aux.set(record.name.latin1(), record.value.latin1());
      else if (record.kind !== 'header') break;
    }
  } catch {
    // A file that is missing or unreadable makes no claim; if it is needed, loading it says what is wrong.
  }
  return aux;
}
