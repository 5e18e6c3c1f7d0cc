import { withModules } from '../apps/server/src/modules';
import { createEngine as createBareEngine } from '../packages/keyspace/src/workerd';

export * from './browser';

export const createEngine: typeof createBareEngine = (options) => createBareEngine(withModules(options));
