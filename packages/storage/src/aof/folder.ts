import { Slice } from '@russet/bytes';
import type { Core } from '@russet/keyspace/host';
import { appendFolder, appendName, dataPathOf } from '../config/settings';
import { nativeText } from '../config/text';
import { Files } from '../disk/files';
import { join, nameOf } from '../disk/paths';
import { discardTemporaries, Replacement } from '../disk/replacement';
import { runNow, type Steps, type Syncable } from '../disk/steps';
import { loading } from '../saving/loading';
import { Increment } from './increment';
import { formatManifest, type Part, parseManifest } from './manifest';
import { SyncedMark } from './synced-mark';

/** The files of an AOF. Replacing the manifest is the one step that changes what a restart loads. */
export class AofFolder {
  readonly path: string;
  readonly manifestPath: string;
  readonly mark: SyncedMark;
  private readonly prefix: string;
  private readonly files: Files;
  private listed: Part[];

  /** Reads the manifest, if there is one. */
  constructor(core: Core) {
    this.files = core.use(Files);
    this.path = dataPathOf(core, appendFolder);
    this.prefix = nativeText(core.config.get(appendName));
    this.manifestPath = join(this.path, `${this.prefix}.manifest`);
    this.mark = new SyncedMark(this.files, join(this.path, `${this.prefix}.synced`));
    this.listed = this.files.exists(this.manifestPath)
      ? loading(this.manifestPath, () => parseManifest(this.files.textOf(this.manifestPath)))
      : [];
  }

  /** What a restart loads, in order. */
  get parts(): Part[] {
    return ['b', 'i'].flatMap((wanted) => this.listed.filter(({ type }) => type === wanted));
  }

  get paths(): string[] {
    return this.parts.map((part) => this.pathOf(part));
  }

  /** For each of `paths`, how much no power cut can have touched. */
  get syncedSizes(): number[] {
    return this.parts.map((part) => this.mark.sizeOf(part));
  }

  get size(): number {
    return this.parts.reduce((sum, part) => sum + this.sizeOf(part), 0);
  }

  /** Changes whenever the data does, and survives a copy of the folder. */
  get fingerprint(): string {
    return this.parts.map((part) => `${part.type}${part.sequence}:${this.sizeOf(part)}`).join(' ');
  }

  pathOf({ name }: { name: string }): string {
    return join(this.path, name);
  }

  private sizeOf(part: { name: string }): number {
    return this.files.sizeOf(this.pathOf(part));
  }

  nextBase(): Part {
    return this.next('b', 'base.rdb');
  }

  nextIncrement(): Part {
    return this.next('i', 'incr.aof');
  }

  /** What to list while a new base is being made. Where no base is listed, one that appears would be taken for a stray. */
  partsAwaiting(base: Part, increment: Part): Part[] {
    const { parts } = this;
    return parts[0]?.type === 'i' ? [...parts, { ...base, type: 'h' }, increment] : [...parts, increment];
  }

  /** It is made if it is missing. */
  openIncrement(part: Part, unsyncedFolder?: Syncable): Increment {
    const { files, mark } = this;
    mark.limit(part, this.sizeOf(part));
    return new Increment(files.open(this.pathOf(part)), (size) => mark.set(part, size), unsyncedFolder);
  }

  /** A manifest of these files, to be synced and then enacted. */
  draft(parts: Part[]): Replacement {
    const manifest = new Replacement(this.files, this.manifestPath);
    try {
      manifest.write(Slice.fromLatin1(formatManifest(parts)).view());
    } catch (error) {
      manifest.discard();
      throw error;
    }
    return manifest;
  }

  enact(manifest: Replacement, parts: Part[]): void {
    manifest.commit();
    this.listed = parts;
  }

  /** Lists these files, which must exist unless they are history, and removes all others. */
  *commit(parts: Part[]): Steps {
    const before = this.listed;
    // The files' names must reach the disk before a manifest that needs them.
    yield this.files.folder(this.path);
    const manifest = this.draft(parts);
    try {
      yield manifest;
      this.enact(manifest, parts);
    } finally {
      manifest.discard();
    }
    yield this.files.folder(this.path);
    this.discard(this.unlisted([...before.map(({ name }) => name), ...this.partNames()]));
  }

  /** Removes what an interrupted rewrite has left. */
  tidy(): void {
    const { files, path } = this;
    const history = this.listed.filter(({ type }) => type === 'h').map(({ name }) => name);
    const names = [...history, ...this.unlisted(this.partNames())];
    // A power cut must not bring back an earlier manifest, which lists them.
    if (names.some((name) => files.exists(this.pathOf({ name })))) files.disk.syncFolder(path);
    this.discard(names);
  }

  /** Throws if the manifest has lost a file with data in it, which would be overwritten or tidied away. */
  checkForStrays(): void {
    for (const name of this.files.namesIn(this.path)) {
      const part = this.partNamed(name);
      if (part === undefined || this.accountsFor(part) || this.sizeOf(part) === 0) continue;
      const fault = this.listed.length === 0 ? 'is missing' : 'is incomplete';
      throw new Error(`${this.manifestPath} ${fault}: ${name} beside it holds data, but is not listed`);
    }
  }

  /** Copies the files into a new folder, and returns its path. */
  setAside(time: number): string {
    const { files } = this;
    const aside = `${this.path}.superseded-${time}`;
    runNow(files.makeFolder(aside));
    for (const name of [...this.parts.map((part) => part.name), `${this.prefix}.manifest`])
      Replacement.now(files, join(aside, name), (copy) => copy.copy(this.pathOf({ name })));
    files.disk.syncFolder(aside);
    return aside;
  }

  /** An increment that was being filled when a rewrite was interrupted is listed as history, and its number is not reused. */
  private next(type: 'b' | 'i', suffix: string): Part {
    const taken = this.listed.filter((part) => (part.type === 'b') === (type === 'b'));
    const sequence = Math.max(0, ...taken.map((part) => part.sequence)) + 1;
    return { name: `${this.prefix}.${sequence}.${suffix}`, sequence, type };
  }

  /** What a file is by its name, if that is one of this AOF's. */
  private partNamed(name: string): Part | undefined {
    const suffix = name.startsWith(this.prefix) ? name.slice(this.prefix.length) : '';
    const [, sequence, kind] = /^\.(\d+)\.(base\.rdb|base\.aof|incr\.aof)$/.exec(suffix) ?? [];
    return kind ? { name, sequence: Number(sequence), type: kind === 'incr.aof' ? 'i' : 'b' } : undefined;
  }

  private partNames(): string[] {
    return this.files.namesIn(this.path).filter((name) => this.partNamed(name));
  }

  /** Whether the manifest lists a file, or an interrupted rewrite can have left it. */
  private accountsFor({ name, sequence, type }: Part): boolean {
    const { listed, parts } = this;
    if (listed.length === 0) return false;
    if (listed.some((part) => part.name === name)) return true;
    return type === 'i' ? sequence < this.nextIncrement().sequence : parts[0]?.type !== 'i';
  }

  private unlisted(names: string[]): string[] {
    return names.filter((name) => !this.listed.some((part) => part.name === name));
  }

  /** And whatever replacements a crash has left. */
  private discard(names: string[]): void {
    const { files, path, manifestPath } = this;
    for (const name of names) files.discard(this.pathOf({ name }));
    discardTemporaries(
      files,
      path,
      (name) => this.partNamed(name) !== undefined || name === nameOf(manifestPath),
    );
  }
}
