import type { Feature } from '@russet/keyspace/host';
import { Listeners } from '../network/listeners';
import { HttpListener } from './listener';
import { httpMaxBodySize, httpPort, httpTimeout, httpToken, httpUser } from './settings';

export const http: Feature = {
  group: 'server',
  settings: [httpPort, httpToken, httpUser, httpMaxBodySize, httpTimeout],
  start: (core) => void core.use(Listeners).others.push(() => core.use(HttpListener).open()),
};
