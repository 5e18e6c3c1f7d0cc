import { Catalog, Core, configChanges, ENGINE_FEATURES, Engine } from '@russet/keyspace/host';
import { MemoryDisk, persistence, Storage } from '@russet/storage';

const catalog = new Catalog([...ENGINE_FEATURES, persistence]);
let time = Date.UTC(2030, 0);

export function newDisk() {
  const disk = new MemoryDisk();
  disk.makeFolder('/data');
  disk.syncFolder('/');
  return disk;
}

/** An engine with no server, whose timers and background work happen only when the test says so. */
export function open(disk, config = {}, choose = (_count) => 0) {
  const log: string[] = [];
  const tasks = new Set<() => void>();
  const repeated = new Set<() => void>();
  const addTo = (set, task) => {
    const entry = () => task();
    set.add(entry);
    return () => set.delete(entry);
  };
  const core = new Core(catalog, { now: () => time++, log: (_, message) => log.push(message) });
  const storage = core.use(Storage);
  disk.defer = (work) => addTo(tasks, work);
  storage.attach(disk, {
    soon: (task) => addTo(tasks, task),
    after: (_, task) => addTo(tasks, task),
    every: (_, task) => addTo(repeated, task),
  });
  core.config.change(configChanges({ dir: '/data', 'enable-debug-command': 'yes', ...config }));
  try {
    storage.open();
  } catch (error) {
    core.close();
    throw error;
  }
  const engine = new Engine(core);

  /** Runs one waiting task, and says whether there was one. */
  async function step() {
    await new Promise(setImmediate);
    if (tasks.size === 0) return false;
    const task = [...tasks][choose(tasks.size)];
    tasks.delete(task);
    task();
    await new Promise(setImmediate);
    return true;
  }

  return {
    core,
    engine,
    log,
    step,
    call: (line) => engine.call(...line.split(' ')),
    async settle() {
      while (await step());
    },
    /** A second has passed. */
    tick() {
      for (const task of repeated) task();
    },
    shutDown() {
      storage.finish();
      core.close();
    },
  };
}

export function read(disk, path) {
  const file = disk.open(path, 'read');
  const bytes = Buffer.alloc(file.size());
  for (let at = 0; at < bytes.length; ) at += file.read(bytes.subarray(at), at);
  file.close();
  return bytes;
}

export function put(disk, path, contents) {
  const bytes = Buffer.from(contents, 'latin1');
  const file = disk.open(path, 'write');
  file.truncate(0);
  file.write(bytes, bytes.length, 0);
  file.close();
}
