import { Slice } from '@russet/bytes';
import type { Engine } from '@russet/keyspace';
import { checkOptions, INT_MAX } from '@russet/keyspace/host';
import { answer } from './answer';
import { DEFAULT_LIMITS, type Peer } from './policy';
import { digestOf, isToken, TOKEN_RULE } from './token';

export interface UpstashOptions {
  /** What every request must present. */
  token: string;
  /** The ACL user that commands run as; `default` unless given. */
  user?: string;
  /** The largest request body, in bytes; 10 MB unless given. */
  maxBodySize?: number;
  /** Milliseconds for a request to arrive and run; 30,000 unless given. */
  timeout?: number;
}

/** The handler may be served to anybody, so `enable-debug-command local` does not cover it. */
const UNKNOWN_PEER: Peer = { address: '', localAddress: '', isLocal: false };

/**
 * Answers Upstash's REST protocol from an engine, with no socket. As `fetch` does, the handler rejects if the
 * request is aborted or its connection is lost, here because the engine was closed or the client killed.
 */
export function upstashHandler(
  engine: Engine,
  options: UpstashOptions,
): (request: Request) => Promise<Response> {
  const core = engine?.core;
  if (core === undefined) throw new TypeError('upstashHandler takes an engine first, such as createEngine()');
  checkOptions(options, { caller: 'upstashHandler', names: ['token', 'user', 'maxBodySize', 'timeout'] });
  const {
    token,
    user = 'default',
    maxBodySize = DEFAULT_LIMITS.maxBodySize,
    timeout = DEFAULT_LIMITS.timeout,
  } = options;
  if (!isToken(token)) throw new TypeError(`upstashHandler needs a token: ${TOKEN_RULE}`);
  for (const [name, value] of Object.entries({ maxBodySize, timeout }))
    if (!(Number.isInteger(value) && value >= 1 && value <= INT_MAX))
      throw new RangeError(`${name} must be a whole number from 1 to ${INT_MAX}, not ${value}`);
  const policy = {
    ...DEFAULT_LIMITS,
    tokenDigest: digestOf(token),
    user: Slice.from(user).latin1(),
    maxBodySize,
    timeout,
  };
  return (request) => answer(core, policy, request, UNKNOWN_PEER);
}
