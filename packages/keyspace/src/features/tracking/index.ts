import type { Feature } from '../../catalog/catalog';
import { Tracking, trackingTableMaxKeys } from './tracking';

/** Client-side caching. Its commands are subcommands of CLIENT. */
export const tracking: Feature = {
  group: 'connection',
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
