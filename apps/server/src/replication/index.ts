import type { Feature } from '@russet/keyspace/host';
import { REPLICATION_COMMANDS } from './commands';
import { replicationInfo, replicationMemory } from './info';
import { migrate } from './migrate-command';
import { MigrationTargets } from './migration-targets';
import { emptyCounts, Replicas } from './replicas';
import { ROLE_SETTINGS } from './role';
import { LINK_SETTINGS } from './settings';
import { wait, waitAof } from './waits';

export { followConfiguredPrimary } from './role';

export const replication: Feature = {
  group: 'server',
  commands: REPLICATION_COMMANDS,
  settings: [...ROLE_SETTINGS, ...LINK_SETTINGS],
  debug: [
    {
      name: 'change-repl-id',
      arity: 2,
      summary: 'Forgets the replication history, so that the next sync is a full one.',
      run({ core, reply }) {
        core.use(Replicas).startAfresh();
        reply.ok();
      },
    },
  ],
  info: {
    replication: replicationInfo,
    memory: replicationMemory,
    stats: (core) => core.peek(Replicas)?.counts ?? emptyCounts(),
  },
};

/** The commands that involve other servers and that Redis counts as generic. */
export const transfers: Feature = {
  group: 'generic',
  commands: [migrate, wait, waitAof],
  info: { stats: (core) => ({ migrate_cached_sockets: core.peek(MigrationTargets)?.size ?? 0 }) },
};
