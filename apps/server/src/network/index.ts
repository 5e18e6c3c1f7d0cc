import type { Feature } from '@russet/keyspace/host';
import { maxClients } from './capacity';
import { timeout } from './idle-clients';
import { bind, port } from './listeners';
import * as limits from './settings';
import { TLS_SETTINGS } from './tls';

export const network: Feature = {
  group: 'server',
  settings: [
    port,
    bind,
    timeout,
    ...TLS_SETTINGS,
    limits.protectedMode,
    limits.unixSocket,
    limits.unixSocketMode,
    limits.unixSocketGroup,
    limits.tcpBacklog,
    limits.tcpKeepAlive,
    maxClients,
    limits.clientQueryBufferLimit,
    limits.clientOutputBufferLimit,
  ],
  info: {
    server: ({ config }) => ({ tcp_port: config.get(port) }),
    clients: ({ config }) => ({ maxclients: config.get(maxClients) }),
  },
};
