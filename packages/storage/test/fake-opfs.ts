import { Random } from '@russet/bytes/internals';
import { MemoryDisk } from '@russet/storage';
import { OpfsFolder } from '../src/opfs/folder';
import { PageDisk } from '../src/opfs/page-disk';
import { WorkerDisk } from '../src/opfs/worker-disk';
import { put, read } from './support';

const failure = (name) => new DOMException(`${name}, says the fake`, name);

/**
 * A folder of OPFS on a `MemoryDisk`, which can be copied as a kill or a power cut would leave it. A handle's `flush`
 * syncs its file and the folder. A writable stream replaces its file at once, and takes quota beside it until then.
 */
export class FakeOpfs {
  quota = Number.POSITIVE_INFINITY;
  /** Decides when each asynchronous operation happens. */
  pause = async () => {};
  private readonly held = new Set<string>();

  constructor(readonly disk = new MemoryDisk()) {}

  get names() {
    return this.disk.list('/').filter((name) => !this.disk.stat(`/${name}`).isFolder);
  }

  get usage() {
    return this.names.reduce((sum, name) => sum + this.disk.stat(`/${name}`).size, 0);
  }

  async getDirectoryHandle() {
    return this;
  }

  async *keys() {
    await this.pause();
    yield* this.names;
  }

  async removeEntry(name) {
    await this.pause();
    this.disk.remove(`/${name}`);
  }

  async getFileHandle(name) {
    const path = `/${name}`;
    await this.pause();
    if (this.disk.stat(path) === undefined) {
      this.reserve(1);
      this.disk.open(path, 'write').close();
    }
    return {
      getFile: async () => new Blob([read(this.disk, path)]),
      createSyncAccessHandle: async () => this.syncHandle(path),
      createWritable: async () => this.writable(path),
    };
  }

  /** Keeps others off a file, as an open handle does, until the returned function is called. */
  hold(path) {
    if (this.held.has(path)) throw failure('NoModificationAllowedError');
    this.held.add(path);
    return () => this.held.delete(path);
  }

  private reserve(bytes) {
    const isLimited = this.quota !== Number.POSITIVE_INFINITY;
    if (isLimited && bytes > 0 && this.usage + bytes > this.quota) throw failure('QuotaExceededError');
  }

  private syncHandle(path) {
    const letGo = this.hold(path);
    const file = this.disk.open(path, 'write');
    return {
      getSize: file.size,
      read: (buffer, { at }) => file.read(buffer, at),
      write: (bytes, { at }) => {
        this.reserve(at + bytes.length - file.size());
        file.write(bytes, bytes.length, at);
        return bytes.length;
      },
      truncate: file.truncate,
      flush: () => {
        file.sync();
        this.disk.syncFolder('/');
      },
      close() {
        file.close();
        letGo();
      },
    };
  }

  private writable(path) {
    const { disk } = this;
    const swap = `${path}.crswap`;
    this.reserve(1);
    const letGo = this.hold(path);
    return {
      write: async (bytes) => {
        await this.pause();
        this.reserve(bytes.length);
        put(disk, swap, bytes);
      },
      close: async () => {
        await this.pause();
        const file = disk.open(swap, 'write');
        file.sync();
        file.close();
        disk.rename(swap, path);
        disk.syncFolder('/');
        letGo();
      },
      async abort() {
        disk.remove(swap);
        letGo();
      },
    };
  }
}

/** OPFS on `raw` as the disk of a worker or a page. Once a test has given that a `defer`, all waiting goes through it. */
export async function mount(raw, place) {
  const opfs = new FakeOpfs(raw);
  const timers = { after: (_, task) => disk.defer(task) };
  const disk = await (place === 'page' ? PageDisk : WorkerDisk).open('/data', new OpfsFolder(opfs, timers));
  opfs.pause = () => disk.defer && new Promise((resolve) => disk.defer(resolve));
  return Object.assign(disk, { isLate: place === 'page', isHurried: () => true });
}

/** For the simulation: each opening is in one of these places. */
export function mountingIn(places, seed) {
  const random = new Random(seed);
  return (raw) => mount(raw, places[random.below(places.length)]);
}
