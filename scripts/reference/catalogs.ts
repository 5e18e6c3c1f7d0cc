import { catalogSource, ENGINE_FEATURES, type EngineOptions } from '@russet/keyspace/host';
import { persistence } from '@russet/storage';
import { serverCatalog } from '../../apps/server/src/features';
import { withModules } from '../../apps/server/src/modules';

const { extensions } = withModules<EngineOptions>();

// Each has all that the one before has.
export const engine = catalogSource(ENGINE_FEATURES)(extensions);
export const storage = catalogSource([...ENGINE_FEATURES, persistence])(extensions);
export const server = serverCatalog();
