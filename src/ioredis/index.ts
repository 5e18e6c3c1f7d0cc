import type { Engine, EngineOptions, ServerSettings } from '@russet/keyspace';
import type * as Ioredis from 'ioredis';
import * as clients from './clients';
import type { Data } from './data';
import { addressOf, configure, engineAt } from './engines';
import { extendVitestMock } from './every-copy';
import * as real from './real';

export type * from 'ioredis';
export {
  AbstractConnector,
  Command,
  CommandTimeoutDuringMaintenanceError,
  MaxRetriesPerRequestError,
  Pipeline,
  print,
  ReplyError,
  ScanStream,
  SentinelConnector,
  SentinelIterator,
  SocketTimeoutDuringMaintenanceError,
  WatchError,
} from './real';
export type { Data };

declare module 'ioredis' {
  interface CommonRedisOptions {
    /** For russet/ioredis: keys to set when the client is made. */
    data?: Data;
    /** For russet/ioredis: the engine's `notify-keyspace-events`. */
    notifyKeyspaceEvents?: string;
  }
}

/** ioredis's client, connected to the engine of its address in this process. */
export const Redis = clients.Redis as unknown as typeof Ioredis.Redis;
export type Redis = Ioredis.Redis;
export default Redis;

/** Stands for a cluster, on the engine of its first startup node. */
export const Cluster = clients.Cluster as unknown as typeof Ioredis.Cluster;
export type Cluster = Ioredis.Cluster;

type Target = Redis | Cluster | Ioredis.RedisOptions | string | number;

/**
 * The engine behind a client, or at a URL, port or options as `new Redis()` takes them. The default is localhost:6379.
 * With a `config` that it was not started with, it is replaced by an empty engine that is.
 */
export function engineOf<Text extends string = never>(
  target?: Target,
  { config }: Pick<EngineOptions<ServerSettings, Text>, 'config'> = {},
): Engine {
  const address = addressOf(optionsOf(target));
  if (config !== undefined) configure(address, config);
  return engineAt(address);
}

function optionsOf(target: Target | undefined): Ioredis.RedisOptions {
  if (typeof target === 'object' && 'options' in target) return target.options as Ioredis.RedisOptions;
  const parsed = { options: {} };
  const { parseOptions } = real.RealRedis.prototype as unknown as { parseOptions(target: unknown): void };
  parseOptions.call(parsed, target);
  return parsed.options;
}

// As in ioredis, `require()` gives the class, with every export on it.
const { RealRedis: _, ...others } = real;
for (const [name, value] of Object.entries({ ...others, default: Redis, Redis, Cluster, engineOf }))
  Object.defineProperty(Redis, name, { value, enumerable: true, configurable: true, writable: true });

extendVitestMock();
