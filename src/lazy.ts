// ./index.ts as `import` gets it: the server, the storage and Node's modules are loaded by the first call that needs them.
// `require` loads them at once, since after `jest.resetModules()` a late load would bring a second copy of the engine.

import { withModules } from '../apps/server/src/modules';
import type * as whole from './index';

export * from '@russet/keyspace';
export { StartupError } from '../apps/server/src/startup-error';
export { createEngine } from './engine';

export const startServer: typeof whole.startServer = async (options) =>
  (await import('@russet/server')).startServer(options);

export const startCluster: typeof whole.startCluster = async (options) =>
  (await import('@russet/server')).startCluster(options);

export const openEngine: typeof whole.openEngine = async (options) =>
  (await import('@russet/storage/node')).openEngine(withModules(options));
