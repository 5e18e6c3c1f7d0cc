import type { Client, Core } from '@russet/keyspace/host';
import { Connection } from '../network/connection';
import { Listeners, port } from '../network/listeners';
import { tlsPort } from '../network/tls';
import { announcedHostname, announcedIp, announcedPort, announcedTlsPort, endpointType } from './settings';

/** Where a node is, as one client is told. */
export interface Address {
  ip: string;
  /** Empty if none is announced. */
  hostname: string;
  /** Whichever of those two the client should use; null is the host that it is connected to. */
  endpoint: string | null;
  /** 0 is none. */
  plainPort: number;
  tlsPort: number;
  /** Whichever of those two the client should use. */
  port: number;
}

/** Where this machine reaches the server. */
export function listeningHost(core: Core): string {
  return hostIn(core.use(Listeners).urlOf('redis', 0).slice('redis://'.length));
}

export function addressOf(node: Core, { core, transport }: Client): Address {
  const { config } = node;
  const isOnTcp = transport instanceof Connection && transport.socket.localAddress !== undefined;
  // All nodes listen on the same addresses, so the one that led the client here leads to any of them.
  const ip = config.get(announcedIp) || (isOnTcp ? hostIn(transport.localAddress) : listeningHost(node));
  const hostname = config.get(announcedHostname);
  const type = core.config.get(endpointType);
  const endpoint = type === 'ip' ? ip : type === 'hostname' ? hostname || '?' : null;
  const plain = config.get(announcedPort) || config.get(port);
  const secure = config.get(announcedTlsPort) || config.get(tlsPort);
  const isOnTls = isOnTcp && 'encrypted' in transport.socket;
  return {
    ip,
    hostname,
    endpoint,
    plainPort: plain,
    tlsPort: secure,
    port: isOnTls ? secure : plain || secure,
  };
}

function hostIn(hostAndPort: string): string {
  return hostAndPort.replace(/^\[|\]?:\d+$/g, '');
}
