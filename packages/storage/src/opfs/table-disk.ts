import type { Disk, DiskFile } from '../disk/disk';
import { folderOf, join, nameOf } from '../disk/paths';
import type { Mount } from '../embedded/stored-engine';
import type { Names } from './name-table';

/** The form of a path in OPFS that is the same however it was written. */
export function resolvePath(path: string): string {
  return `/${path
    .split('/')
    .filter((name) => name !== '' && name !== '.')
    .join('/')}`;
}

/** One folder of OPFS as a disk, whose names are rows of a table. A subclass stores the table and the contents. */
export abstract class TableDisk<Contents> implements Disk, Mount {
  protected files = new Map<string, Contents>();
  private folders: string[] = [];

  constructor(private readonly root: string) {}

  abstract stored(): Promise<void>;
  abstract release(): Promise<void>;
  /** Stores the names as they now are, or throws. */
  protected abstract record(): void;
  protected abstract create(): Contents;
  /** For contents that no recorded name stands for. */
  protected abstract drop(contents: Contents): void;
  protected abstract access(contents: Contents): DiskFile;

  resolve(path: string): string {
    return resolvePath(path);
  }

  stat(path: string): { size: number; isFolder: boolean } | undefined {
    if (path === this.root || this.folders.includes(path)) return { size: 0, isFolder: true };
    const contents = this.files.get(path);
    return contents && { size: this.access(contents).size(), isFolder: false };
  }

  list(folder: string): string[] {
    return [...this.folders, ...this.files.keys()].filter((path) => folderOf(path) === folder).map(nameOf);
  }

  makeFolder(path: string): void {
    this.changeNames(() => this.folders.push(path));
  }

  open(path: string, access: 'read' | 'write'): DiskFile {
    if (access === 'write' && !this.files.has(path)) {
      const contents = this.create();
      try {
        this.changeNames(() => this.files.set(path, contents));
      } catch (error) {
        this.drop(contents);
        throw error;
      }
    }
    return this.access(this.contentsAt(path));
  }

  rename(from: string, to: string): void {
    const contents = this.contentsAt(from);
    const replaced = this.files.get(to);
    this.changeNames(() => this.files.set(to, contents).delete(from));
    if (replaced !== undefined) this.drop(replaced);
  }

  remove(path: string): void {
    const contents = this.files.get(path);
    if (contents === undefined) return;
    this.changeNames(() => this.files.delete(path));
    this.drop(contents);
  }

  /** Each change of a name is recorded as it is made. */
  syncFolder(): void {}

  async syncFolderInBackground(): Promise<void> {}

  /** The whole folder was locked before it was opened. */
  lock(): () => void {
    return () => {};
  }

  protected adopt({ folders, files }: Names, contentsOf: (slots: number[]) => Contents): void {
    this.folders = folders.map((path) => join(this.root, path));
    this.files = new Map(files.map(([path, slots]) => [join(this.root, path), contentsOf(slots)]));
  }

  protected names(files: Iterable<[string, Contents]>, slotsOf: (contents: Contents) => number[]): Names {
    const relative = (path: string) => path.slice(this.root.length + 1);
    return {
      folders: this.folders.map(relative),
      files: [...files].map(([path, contents]) => [relative(path), slotsOf(contents)]),
    };
  }

  private contentsAt(path: string): Contents {
    const contents = this.files.get(path);
    if (contents === undefined) throw new Error(`There is no file ${path}`);
    return contents;
  }

  private changeNames(change: () => void): void {
    const before = { files: new Map(this.files), folders: [...this.folders] };
    change();
    try {
      this.record();
    } catch (error) {
      Object.assign(this, before);
      throw error;
    }
  }
}
