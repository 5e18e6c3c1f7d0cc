import type { Feature } from '@russet/keyspace/host';
import { CLUSTER_COMMANDS } from './commands';
import { CLUSTER_SETTINGS } from './settings';

export const cluster: Feature = {
  group: 'cluster',
  commands: CLUSTER_COMMANDS,
  settings: CLUSTER_SETTINGS,
  info: {
    server: ({ isCluster }) => ({ redis_mode: isCluster ? 'cluster' : 'standalone' }),
    cluster: ({ isCluster }) => ({ cluster_enabled: Number(isCluster) }),
  },
};
