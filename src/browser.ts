// The main entry where there is no Node: in a page, a web worker or workerd.

import { createEngine as createBareEngine } from '@russet/keyspace';
import { openEngine as openBareEngine } from '@russet/storage/opfs';
// By their paths, as the rest of the server needs Node.
import { withModules } from '../apps/server/src/modules';
import { StartupError } from '../apps/server/src/startup-error';

export * from '@russet/keyspace';
export type { OpenOptions, StoredEngine } from '@russet/storage/opfs';
export { StartupError };

export const createEngine: typeof createBareEngine = (options) => createBareEngine(withModules(options));

export const openEngine: typeof openBareEngine = (options) => openBareEngine(withModules(options));

export async function startServer(): Promise<never> {
  throw new StartupError(
    'startServer() listens on a socket, so it needs Node, Bun or Deno; here, use createEngine()',
  );
}

export async function startCluster(): Promise<never> {
  throw new StartupError('startCluster() listens on sockets, so it needs Node, Bun or Deno');
}
