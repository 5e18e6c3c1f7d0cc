import { type ConnectOptions, connect, ServerError } from '@russet/resp/client';
import { reaching } from '../common/connection-flags';

export type Argument = string | number | Buffer;

/** A server or a cluster. Commands are pipelined, and an error reply rejects with `ServerError`. */
export interface Destination {
  /** The newest RDB version that it reads, or 0 if it is older than any that can be written. */
  rdbVersion: number;
  /** Valkey 9 and later keep the TTL of a hash's field, in a form of their own. */
  hasValkeyDeadlines: boolean;
  isCluster: boolean;
  /** Runs a command on the node that owns its key. */
  call(name: string, ...args: Argument[]): Promise<unknown>;
  /** Runs a command on every primary. */
  broadcast(name: string, ...args: Argument[]): Promise<unknown>[];
  close(): void;
}

/** The first Redis release, as major * 100 + minor, to read each version. Valkey reports 7.2. */
const FIRST_RELEASES = [
  [808, 14],
  [806, 13],
  [704, 12],
  [702, 11],
  [700, 10],
  [500, 9],
];

export async function openDestination(options: ConnectOptions): Promise<Destination> {
  const client = await reaching(options, connect(options));
  let info: string;
  try {
    info = String(await client.call('INFO'));
  } catch (error) {
    client.close();
    throw error;
  }
  const [, major, minor] = /^redis_version:(\d+)\.(\d+)/m.exec(info) ?? [];
  const rdbVersion =
    FIRST_RELEASES.find(([release]) => Number(major) * 100 + Number(minor) >= release)?.[1] ?? 0;
  const formats = { rdbVersion, hasValkeyDeadlines: Number(/^valkey_version:(\d+)/m.exec(info)?.[1]) >= 9 };
  if (/^cluster_enabled:1/m.test(info)) {
    client.close();
    return openCluster(options, formats);
  }
  const call: Destination['call'] = (...command) => client.send(command);
  return {
    ...formats,
    isCluster: false,
    call,
    broadcast: (...command) => [call(...command)],
    close: () => client.close(),
  };
}

async function openCluster(
  options: ConnectOptions,
  formats: Pick<Destination, 'rdbVersion' | 'hasValkeyDeadlines'>,
): Promise<Destination> {
  const { host = '127.0.0.1', port = 6379, path, username, password, tls } = options;
  if (path !== undefined) throw new Error('A cluster must be reached by host and port, not by a Unix socket');
  const { Cluster } = await import('ioredis');
  const cluster = new Cluster([{ host, port }], {
    lazyConnect: true,
    enableReadyCheck: false,
    clusterRetryStrategy: () => null,
    // Names stay names, so that TLS can verify them.
    dnsLookup: (name, resolved) => resolved(null, name),
    // It sends a Buffer as it is, whatever its types say.
    redisOptions: { username, password: password as string | undefined, tls },
  });
  // A failure also rejects the calls that it touches.
  cluster.on('error', () => {});
  await reaching(options, cluster.connect());
  const rethrow = (error: Error) =>
    Promise.reject(error.name === 'ReplyError' ? new ServerError(error.message) : error);
  return {
    ...formats,
    isCluster: true,
    call: (name, ...args) => cluster.call(name.toLowerCase(), ...args).catch(rethrow),
    broadcast: (name, ...args) =>
      cluster.nodes('master').map((node) => node.call(name, ...args).catch(rethrow)),
    close: () => cluster.disconnect(),
  };
}
