import { Catalog, type CommandSpec, Core, Engine, failure } from '@russet/keyspace/host';
import { MemoryDisk, Storage } from '@russet/storage';
import type { RedisOptions } from 'ioredis';
import { serverCatalog } from '../../apps/server/src/features';

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|::1|0\.0\.0\.0|)$/;

/** The commands that would connect to another server, and when. */
const DIALS_OUT: Record<string, (args: Parameters<NonNullable<CommandSpec['run']>>[1]) => boolean> = {
  migrate: () => true,
  replicaof: (args) => !(args[1].is('no') && args[2].is('one')),
  slaveof: (args) => DIALS_OUT.replicaof(args),
};

const engines = new Map<string, Engine>();
let catalog: Catalog | undefined;

function keptInProcess(command: CommandSpec): CommandSpec {
  if (!Object.hasOwn(DIALS_OUT, command.name)) return command;
  return {
    ...command,
    run(client, args) {
      if (DIALS_OUT[command.name](args))
        throw failure(
          `${command.name.toUpperCase()} would connect to another server, which russet/ioredis never does`,
        );
      command.run?.(client, args);
    },
  };
}

/** Has a server's commands and settings, which apps use too, but no port, and a disk in memory. */
function startEngine(): Engine {
  catalog ??= new Catalog(
    serverCatalog().features.map((feature) => ({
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
