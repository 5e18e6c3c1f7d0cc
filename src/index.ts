import { createEngine as createBareEngine } from '@russet/keyspace/node';
import { openEngine as openBareEngine } from '@russet/storage/node';
import { withModules } from '../apps/server/src/modules';

export * from '@russet/keyspace';
export * from '@russet/server';
export type { OpenOptions, StoredEngine } from '@russet/storage/node';

export const createEngine: typeof createBareEngine = (options) => createBareEngine(withModules(options));

export const openEngine: typeof openBareEngine = (options) => openBareEngine(withModules(options));
