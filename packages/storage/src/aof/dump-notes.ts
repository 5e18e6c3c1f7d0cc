import { Crc64 } from '@russet/bytes';
import type { Core } from '@russet/keyspace/host';
import { appendFolder, appendName } from '../config/settings';
import { nativeText } from '../config/text';
import { Files } from '../disk/files';
import type { OpenFile } from '../disk/open-file';
import { folderOf, join, nameOf } from '../disk/paths';
import { discardTemporaries, replaceText } from '../disk/replacement';
import type { Steps } from '../disk/steps';
import { readingFile } from '../saving/loading';

const SUFFIX = '.seen';
const CHECKSUM_BYTES = 8;
const SAMPLE_BYTES = 16 * 1024;

/** The RDB files that an AOF's engine knows under one name, by their fingerprints. */
export interface Note {
  /** The one that it last wrote or loaded. */
  own?: string;
  /** The one that is about to replace that. */
  next?: string;
  /** One that it has neither written nor loaded for certain, and has started beside. It is never overwritten. */
  passedOver?: string;
  /** The fingerprint of the AOF, if `own` was loaded in its place. */
  supersedes?: string;
}

export function mentions({ own, next, passedOver }: Note, fingerprint: string): boolean {
  return [own, next, passedOver].includes(fingerprint);
}

/** Its size, a checksum of its two ends, and the checksum that it ends with, which is zero under `rdbchecksum no`. */
export function fingerprintOf(file: Pick<OpenFile, 'size' | 'read'>): string {
  // Taken over data and its own checksum, a CRC is always zero.
  const end = Math.max(0, file.size - CHECKSUM_BYTES);
  const length = Math.min(end, SAMPLE_BYTES);
  const crc = new Crc64();
  for (const sample of [file.read(0, length), file.read(end - length, length)])
    crc.update(sample, 0, sample.length);
  const stated = Array.from(file.read(end, CHECKSUM_BYTES), (byte) => byte.toString(16).padStart(2, '0'));
  return `${file.size}-${crc.value.toString(16)}-${stated.join('')}`;
}

/**
 * Tells an RDB file that has been put beside an AOF from the engine's own. The note for `dump.rdb` is JSON in
 * `appendonlydir/appendonly.aof.dump.rdb.seen`, apart from the manifest, which stays exactly Redis's.
 */
export class DumpNotes {
  private readonly files: Files;
  /** By the RDB file's path. These are newer than the disk's. */
  private readonly notes = new Map<string, Note>();

  constructor(private readonly core: Core) {
    this.files = core.use(Files);
  }

  /** Undefined if there is no file. */
  fingerprintAt(dump: string): string | undefined {
    return this.files.disk.stat(dump)?.isFolder === false
      ? readingFile(this.core, dump, fingerprintOf)
      : undefined;
  }

  /** Not so without an AOF, nor beside one from Redis or from Russet's first release. */
  areKeptBeside(dump: string): boolean {
    return this.files.namesIn(folderOf(this.pathOf(dump))).some((name) => this.isNote(name));
  }

  of(dump: string): Note {
    try {
      return this.notes.get(dump) ?? { ...JSON.parse(this.files.textOf(this.pathOf(dump))) };
    } catch {
      // A note that is missing or damaged vouches for no file.
      return {};
    }
  }

  remember(dump: string, note: Note): void {
    this.notes.set(dump, note);
  }

  rememberLoaded(dump: string): void {
    const own = this.fingerprintAt(dump);
    if (own !== this.of(dump).own) this.remember(dump, { own });
  }

  /** Brings the note on the disk up to date. The AOF's folder exists. */
  *write(dump: string): Steps {
    const { files } = this;
    const path = this.pathOf(dump);
    const text = `${JSON.stringify(this.of(dump))}\n`;
    if (files.exists(path) && files.textOf(path) === text) return;
    discardTemporaries(files, folderOf(path), (name) => name === nameOf(path));
    // A power cut must not bring back a file that the note no longer mentions.
    yield files.folder(folderOf(dump));
    yield* replaceText(files, path, text);
  }

  private isNote(name: string): boolean {
    return name.startsWith(`${this.prefix}.`) && name.endsWith(SUFFIX);
  }

  private get prefix(): string {
    return nativeText(this.core.config.get(appendName));
  }

  private pathOf(dump: string): string {
    const folder = join(folderOf(dump), nativeText(this.core.config.get(appendFolder)));
    return join(folder, `${this.prefix}.${nameOf(dump)}${SUFFIX}`);
  }
}
