import type { Feature } from '../../catalog/catalog';
import type { CommandSpec } from '../../catalog/command';
import { trackingSubcommands } from '../tracking/commands';
import { Tracking, trackingTableMaxKeys } from '../tracking/tracking';
import { basicCommands } from './basics';
import { listSubcommands } from './client-list';
import { pauseSubcommands } from './client-pause';
import { settingSubcommands } from './client-settings';
import { auth, hello } from './hello';

const client: CommandSpec = {
  name: 'client',
  arity: -2,
  summary: 'Shows and controls connections.',
  subcommands: [...settingSubcommands, ...listSubcommands, ...pauseSubcommands, ...trackingSubcommands],
};

export const connection: Feature = {
  group: 'connection',
  commands: [...basicCommands, hello, auth, client],
  settings: [trackingTableMaxKeys],
  info: {
    clients: (core) => ({ tracking_clients: core.use(Tracking).trackers.size }),
    stats(core) {
      const { readers, broadcasts } = core.use(Tracking);
      return {
        tracking_total_keys: readers.size,
        tracking_total_items: [...readers.values()].reduce((count, ids) => count + ids.size, 0),
        tracking_total_prefixes: broadcasts.size,
      };
    },
  },
};
