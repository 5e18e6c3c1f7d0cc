import { Catalog, ENGINE_FEATURES } from '@russet/keyspace/host';
import { persistence } from '@russet/storage';
import { serverCatalog } from '../../apps/server/src/features';

// Each has all that the one before has.
export const engine = new Catalog(ENGINE_FEATURES);
export const storage = new Catalog([...ENGINE_FEATURES, persistence]);
export const server = serverCatalog();
