// ./index.ts as `import` gets it: the server, the storage and Redis 8's modules are loaded by the first call that needs them.
// `require` loads them at once, since after `jest.resetModules()` a late load would bring a second copy of the engine.

import { bundling } from '@russet/keyspace/host';
import { createEngine as createBareEngine } from '@russet/keyspace/node';
import { gaps, load, outlines } from '#deferred-modules';
import { deferred } from './deferred';
import type * as whole from './index';

export * from '@russet/keyspace';
export { StartupError } from '../apps/server/src/startup-error';

const withModules = bundling(deferred(outlines, gaps, load));

export const createEngine: typeof whole.createEngine = (options) => createBareEngine(withModules(options));

export const startServer: typeof whole.startServer = async (options) =>
  (await import('@russet/server')).startServer(options);

export const startCluster: typeof whole.startCluster = async (options) =>
  (await import('@russet/server')).startCluster(options);

export const openEngine: typeof whole.openEngine = async (options) =>
  (await import('@russet/storage/node')).openEngine(withModules(options));
