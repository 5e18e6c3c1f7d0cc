import { createEngine as createBareEngine } from '@russet/keyspace/node';
import { withModules } from '../apps/server/src/modules';

export const createEngine: typeof createBareEngine = (options) => createBareEngine(withModules(options));
