import { Catalog, Core, Engine } from '@russet/keyspace/host';
import { MemoryDisk, Storage } from '@russet/storage';
import type { RedisOptions } from 'ioredis';
import { serverCatalog } from '../../apps/server/src/features';
import { keptInProcess, standalone } from './standalone';

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|::1|0\.0\.0\.0|)$/;

const engines = new Map<string, Engine>();
let catalog: Catalog | undefined;

/** Has a server's commands and settings, which apps use too, but no port, and a disk in memory. */
function startEngine(): Engine {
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
    engine = startEngine();
    engines.set(address, engine);
  }
  return engine;
}
