import type { Feature } from '@russet/keyspace/host';
import { persistence, Storage } from '@russet/storage';
import { nodeDisk } from '@russet/storage/node';
import { SIGNAL_SETTINGS, shutdownTimeout } from './shutdown';
import { shutDown } from './shutdown-command';

/** Storage on this machine's disk, and the shutdown that finishes it. */
export const PERSISTENCE_FEATURES: Feature[] = [
  persistence,
  {
    group: 'server',
    commands: [shutDown],
    settings: [shutdownTimeout, ...Object.values(SIGNAL_SETTINGS)],
    start: (core) => core.use(Storage).attach(nodeDisk),
  },
];
