// The main entry where there is no Node: in a page, a web worker or workerd.

// By its path, as the rest of the server needs Node.
import { StartupError } from '../apps/server/src/startup-error';

export * from '@russet/keyspace';
export { type OpenOptions, openEngine, type StoredEngine } from '@russet/storage/opfs';
export { StartupError };

export async function startServer(): Promise<never> {
  throw new StartupError(
    'startServer() listens on a socket, so it needs Node, Bun or Deno; here, use createEngine()',
  );
}

export async function startCluster(): Promise<never> {
  throw new StartupError('startCluster() listens on sockets, so it needs Node, Bun or Deno');
}
