import { type Catalog, catalogSource, ENGINE_FEATURES, type Extension } from '@russet/keyspace/host';
import { cluster } from './cluster';
import { aclFiles } from './config/acl-file';
import { ignoredSettings } from './config/ignored-settings';
import { renaming } from './config/rename-command';
import { http } from './http';
import { withModules } from './modules';
import { network } from './network';
import { PERSISTENCE_FEATURES } from './persistence';
import { daemon } from './process/daemon';
import { processInfo } from './process/info';
import { logging } from './process/logging';
import { replication, transfers } from './replication';

/** The engine's commands and settings, and those that need sockets or files. */
const catalogOf = catalogSource([
  ...ENGINE_FEATURES,
  network,
  http,
  ...PERSISTENCE_FEATURES,
  replication,
  transfers,
  cluster,
  aclFiles,
  renaming,
  daemon,
  logging,
  processInfo,
  ignoredSettings,
]);

export function serverCatalog(extensions?: readonly Extension[]): Catalog {
  return catalogOf(withModules({ extensions }).extensions);
}
