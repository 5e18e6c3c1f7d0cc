import { Catalog, type ConfigValues, Core, configChanges, Engine } from '@russet/keyspace/host';
import { MemoryDisk, Storage } from '@russet/storage';
import type { RedisOptions } from 'ioredis';
import { serverCatalog } from '../../apps/server/src/features';
import { keptInProcess, standalone } from './standalone';

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|::1|0\.0\.0\.0|)$/;

const engines = new Map<string, Engine>();
const configs = new Map<string, ConfigValues>();
let catalog: Catalog | undefined;

/** Has a server's commands and settings, which apps use too, but no port, and a disk in memory. */
function startEngine(config?: ConfigValues): Engine {
  catalog ??= new Catalog(
    [...serverCatalog().features, standalone].map((feature) => ({
      ...feature,
      commands: feature.commands?.map(keptInProcess),
    })),
  );
  const core = new Core(catalog, {});
  core.use(Storage).attach(new MemoryDisk());
  core.config.change([
    ['dir', '/'],
    ['save', ''],
  ]);
  core.config.change(configChanges(config));
  core.use(Storage).open();
  return new Engine(core);
}

/** BullMQ's default host is 127.0.0.1 and ioredis's is localhost, so all names of this machine are one. */
export function addressOf({ sentinels, name, path, host, port }: RedisOptions): string {
  if (sentinels) return `sentinel:${name}`;
  if (path) return path;
  return `${(host ?? '').toLowerCase().replace(THIS_MACHINE, 'localhost')}:${port || 6379}`;
}

/** A closed engine is replaced, as a stopped server is by the next one at its address. */
export function engineAt(address: string): Engine {
  let engine = engines.get(address);
  if (engine === undefined || engine.core.isClosed) {
    engine = startEngine(configs.get(address));
    engines.set(address, engine);
  }
  return engine;
}

/** Restarts the engine at an address, unless it was started with these settings. Bad ones throw, and leave it running. */
export function configure(address: string, config: ConfigValues): void {
  if (JSON.stringify(config) === JSON.stringify(configs.get(address) ?? {})) return;
  const engine = startEngine(config);
  configs.set(address, { ...config });
  engines.get(address)?.close();
  engines.set(address, engine);
}
