import { type Core, realTimers } from '@russet/keyspace/host';
import type { ConnectOptions } from '@russet/resp/client';
import { secureContextOptions } from '../network/tls';
import { usesTls } from './settings';

const POLL_MS = 5;

export interface Endpoint {
  host: string;
  port: number;
}

/** How to connect to another server. */
export function connectOptions(core: Core, { host, port }: Endpoint): ConnectOptions {
  if (!core.config.get(usesTls)) return { host, port };
  const tls = secureContextOptions(core);
  // As in Redis, the certificates of one's own authority need not name their hosts.
  return { host, port, tls: tls.ca === undefined ? tls : { ...tls, checkServerIdentity: () => undefined } };
}

/** Makes a change that no local client asked for, once no slow script is half done and writes are not paused. */
export async function whenWritable<Result>(
  core: Core,
  signal: AbortSignal,
  change: () => Result,
): Promise<Result> {
  while (core.depth > 0 || core.areWritesPaused) await realTimers.sleep(POLL_MS, signal);
  signal.throwIfAborted();
  return change();
}
