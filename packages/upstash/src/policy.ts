import type { Transport } from '@russet/keyspace/host';

const MEGABYTE = 1024 * 1024;

/** Who is let in, as whom, and within which limits. */
export interface Policy {
  tokenDigest: string;
  /** One byte per character, as ACL names are kept. */
  user: string;
  maxBodySize: number;
  /** In milliseconds. */
  timeout: number;
  /** The most bytes of messages that may wait for a subscriber. */
  maxBacklog: number;
}

export const DEFAULT_LIMITS = { maxBodySize: 10 * MEGABYTE, timeout: 30_000, maxBacklog: 32 * MEGABYTE };

/** In one request. Each takes far more of the JavaScript heap than of the body. */
export const MAX_ARGUMENTS = 1_000_000;

/** Of one request, as RESP. JSON can be six times as long, and its reader needs it as one string. */
export const MAX_REPLY_BYTES = 64 * MEGABYTE;

export type Peer = Pick<Transport, 'address' | 'localAddress' | 'isLocal'>;
