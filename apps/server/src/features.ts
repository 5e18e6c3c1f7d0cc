import { Catalog, ENGINE_FEATURES } from '@russet/keyspace';
import { network } from './network';
import { persistence } from './persistence';

let catalog: Catalog | undefined;

/** The engine's commands and settings, and those that need sockets or files. */
export function serverCatalog(): Catalog {
  catalog ??= new Catalog([...ENGINE_FEATURES, network, persistence]);
  return catalog;
}
