import { Catalog, ENGINE_FEATURES } from '@russet/keyspace/host';
import { aclFiles } from './config/acl-file';
import { network } from './network';
import { PERSISTENCE_FEATURES } from './persistence';
import { processInfo } from './process/info';
import { logging } from './process/logging';
import { replication, transfers } from './replication';

let catalog: Catalog | undefined;

/** The engine's commands and settings, and those that need sockets or files. */
export function serverCatalog(): Catalog {
  catalog ??= new Catalog([
    ...ENGINE_FEATURES,
    network,
    ...PERSISTENCE_FEATURES,
    replication,
    transfers,
    aclFiles,
    logging,
    processInfo,
  ]);
  return catalog;
}
