import { realTimers } from '@russet/keyspace/host';
import type { Disk, DiskFile } from '../disk/disk';
import { folderOf, nameOf } from '../disk/paths';
import { MemoryFile, MemoryFolder, type MemoryNode } from './nodes';

/** How likely an unsynced change is to survive. Each power cut draws one. */
const SURVIVAL_CHANCES = [0, 0.3, 0.5, 0.7, 0.9];

/**
 * A disk in memory that keeps only what `Disk` promises, for simulating crashes. Like Windows, it refuses to
 * rename, replace or remove a file that is open.
 */
export class MemoryDisk implements Disk {
  /** Called after each change and each sync. */
  onOperation: (description: string) => void = () => {};
  /** Decides when a piece of background work happens. */
  defer: (work: () => void) => void = realTimers.microtask;
  private root = new MemoryFolder();
  private readonly locks = new Set<string>();

  /** What the next process would find if this one ended now. What is not synced can still be lost. */
  afterKill(): MemoryDisk {
    const disk = new MemoryDisk();
    disk.root = this.root.copy();
    return disk;
  }

  /** One of the things that it might find after a power cut now. Each unsynced change has a fate of its own. */
  afterPowerCut(random: () => number = Math.random): MemoryDisk {
    const below = (bound: number) => Math.floor(random() * bound);
    const chance = SURVIVAL_CHANCES[below(SURVIVAL_CHANCES.length)];
    const disk = new MemoryDisk();
    disk.root = this.root.copy({ survives: () => random() < chance, below });
    return disk;
  }

  resolve(path: string): string {
    return `/${namesAlong(path).join('/')}`;
  }

  stat(path: string): { size: number; isFolder: boolean } | undefined {
    const node = this.find(path);
    return (
      node && {
        size: node instanceof MemoryFile ? node.bytes.length : 0,
        isFolder: node instanceof MemoryFolder,
      }
    );
  }

  list(folder: string): string[] {
    return [...this.folderAt(folder).entries.keys()];
  }

  makeFolder(path: string): void {
    if (this.find(path) !== undefined) throw new Error(`${path} exists`);
    this.name(path, new MemoryFolder(), 'make');
  }

  open(path: string, access: 'read' | 'write'): DiskFile {
    if (access === 'write' && this.find(path) === undefined) this.name(path, new MemoryFile(), 'create');
    const file = this.fileAt(path);
    let isOpen = true;
    const use = (verb: string, work: () => void) => {
      if (!isOpen || access === 'read') throw new Error(`Cannot ${verb} ${path}: it is not open for writing`);
      work();
      this.onOperation(`${verb} ${path}`);
    };
    const write = (bytes: Uint8Array, length: number, position: number) =>
      use('write', () => file.change({ position, bytes: new Uint8Array(bytes.subarray(0, length)) }));
    file.openCount++;
    return {
      size: () => file.bytes.length,
      read(buffer, position) {
        const bytes = file.bytes.subarray(position, position + buffer.length);
        buffer.set(bytes);
        return bytes.length;
      },
      write,
      writeInBackground: (bytes, position) => this.later(() => write(bytes, bytes.length, position)),
      truncate: (position) => use('truncate', () => file.change({ position })),
      sync: () => use('sync', file.beginSync()),
      syncInBackground: () => {
        const finish = file.beginSync();
        return this.later(() => use('sync', finish));
      },
      close() {
        if (isOpen) file.openCount--;
        isOpen = false;
      },
    };
  }

  rename(from: string, to: string): void {
    if (folderOf(from) !== folderOf(to)) throw new Error(`Cannot move ${from} to another folder`);
    const file = this.closedFileAt(from);
    if (this.find(to) !== undefined) this.closedFileAt(to);
    this.folderAt(folderOf(to)).change([
      [nameOf(from), undefined],
      [nameOf(to), file],
    ]);
    this.onOperation(`rename ${to}`);
  }

  remove(path: string): void {
    if (this.find(path) === undefined) return;
    this.closedFileAt(path);
    this.name(path, undefined, 'remove');
  }

  syncFolder(path: string): void {
    this.beginFolderSync(path)();
  }

  async syncFolderInBackground(path: string): Promise<void> {
    await this.later(this.beginFolderSync(path));
  }

  lock(path: string): (() => void) | undefined {
    if (this.locks.has(path)) return undefined;
    this.locks.add(path);
    return () => this.locks.delete(path);
  }

  private beginFolderSync(path: string): () => void {
    const finish = this.folderAt(path).beginSync();
    return () => {
      finish();
      this.onOperation(`sync ${path}`);
    };
  }

  private async later(work: () => void): Promise<void> {
    await new Promise<void>((resolve) => this.defer(resolve));
    work();
  }

  private name(path: string, node: MemoryNode | undefined, verb: string): void {
    this.folderAt(folderOf(path)).change([[nameOf(path), node]]);
    this.onOperation(`${verb} ${path}`);
  }

  private find(path: string): MemoryNode | undefined {
    let node: MemoryNode | undefined = this.root;
    for (const name of namesAlong(path))
      node = node instanceof MemoryFolder ? node.entries.get(name) : undefined;
    return node;
  }

  private folderAt(path: string): MemoryFolder {
    const node = this.find(path);
    if (node instanceof MemoryFolder) return node;
    throw new Error(`There is no folder ${path}`);
  }

  private fileAt(path: string): MemoryFile {
    const node = this.find(path);
    if (node instanceof MemoryFile) return node;
    throw new Error(`There is no file ${path}`);
  }

  private closedFileAt(path: string): MemoryFile {
    const file = this.fileAt(path);
    if (file.openCount > 0) throw new Error(`${path} is open`);
    return file;
  }
}

function namesAlong(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}
