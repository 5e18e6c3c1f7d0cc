import {
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Core } from '@russet/keyspace/host';
import { nativeText } from '../../config/native-text';
import { removeFile, syncFolder, withFile } from '../files';
import { readingFile } from '../loading';
import { Replacement } from '../replacement';
import { appendFolder, appendName, dataPathOf } from '../settings';
import { formatManifest, type Part, parseManifest } from './manifest';

/** The files of an AOF. Replacing the manifest is the one step that changes what a restart loads. */
export class AofFolder {
  readonly path: string;
  readonly manifestPath: string;
  private readonly prefix: string;
  private listed: Part[];

  /** Reads the manifest, if there is one. */
  constructor(core: Core) {
    this.path = dataPathOf(core, appendFolder);
    this.prefix = nativeText(core.config.get(appendName));
    this.manifestPath = join(this.path, `${this.prefix}.manifest`);
    this.listed = existsSync(this.manifestPath)
      ? readingFile(this.manifestPath, (fd) => parseManifest(readFileSync(fd, 'latin1')))
      : [];
  }

  /** What a restart loads, in order. */
  get parts(): Part[] {
    return ['b', 'i'].flatMap((wanted) => this.listed.filter(({ type }) => type === wanted));
  }

  get paths(): string[] {
    return this.parts.map((part) => this.pathOf(part));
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
    return statSync(this.pathOf(part), { throwIfNoEntry: false })?.size ?? 0;
  }

  nextBase(): Part {
    return this.next('b', 'base.rdb');
  }

  nextIncrement(): Part {
    return this.next('i', 'incr.aof');
  }

  create(): void {
    if (mkdirSync(this.path, { recursive: true }) !== undefined) syncFolder(dirname(this.path));
  }

  /** Lists these files, which must exist, and removes all others. */
  commit(parts: Part[]): void {
    const before = this.listed;
    // The files' names must reach the disk before a manifest that needs them.
    syncFolder(this.path);
    Replacement.now(this.manifestPath, (file) => file.write(Buffer.from(formatManifest(parts), 'latin1')));
    this.listed = parts;
    syncFolder(this.path);
    this.removeUnlisted([...before.map(({ name }) => name), ...this.ownNames()]);
  }

  /** Removes what an interrupted rewrite has left. */
  tidy(): void {
    const history = this.listed.filter(({ type }) => type === 'h');
    for (const part of history) removeFile(this.pathOf(part));
    this.removeUnlisted(this.ownNames());
  }

  /** Throws if the manifest has lost a file with data in it, which would be overwritten or tidied away. */
  checkForStrays(): void {
    for (const name of existsSync(this.path) ? readdirSync(this.path) : []) {
      const part = this.partNamed(name);
      if (part === undefined || this.accountsFor(part) || this.sizeOf(part) === 0) continue;
      const fault = this.listed.length === 0 ? 'is missing' : 'is incomplete';
      throw new Error(`${this.manifestPath} ${fault}: ${name} beside it holds data, but is not listed`);
    }
  }

  /** Copies the files into a new folder, and returns its path. */
  setAside(time: number): string {
    const aside = `${this.path}.superseded-${time}`;
    mkdirSync(aside);
    for (const name of [...this.parts.map((part) => part.name), `${this.prefix}.manifest`]) {
      copyFileSync(this.pathOf({ name }), join(aside, name), constants.COPYFILE_FICLONE);
      withFile(join(aside, name), 'r+', fsyncSync);
    }
    syncFolder(aside);
    syncFolder(dirname(aside));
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

  private ownNames(): string[] {
    return readdirSync(this.path).filter((name) => this.partNamed(name.replace(/^temp-/, '')));
  }

  /** Whether the manifest lists a file, or an interrupted rewrite can have left it. */
  private accountsFor({ name, sequence, type }: Part): boolean {
    const { listed, parts } = this;
    if (listed.length === 0) return false;
    if (listed.some((part) => part.name === name)) return true;
    return type === 'i' ? sequence < this.nextIncrement().sequence : parts[0]?.type !== 'i';
  }

  private removeUnlisted(names: string[]): void {
    for (const name of names)
      if (!this.listed.some((part) => part.name === name)) removeFile(this.pathOf({ name }));
  }
}
