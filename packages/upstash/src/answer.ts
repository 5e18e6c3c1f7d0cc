import type { Slice } from '@russet/bytes';
import { type Core, Users } from '@russet/keyspace/host';
import { commandIn, commandsIn, readBody } from './body';
import { formatOf, runAlone, runPipeline, runTransaction } from './commands';
import { startsEvents, streamEvents } from './events';
import { Exchange } from './exchange';
import type { Peer, Policy } from './policy';
import { Refusal } from './responses';
import { type Target, targetOf } from './target';
import { matchesDigest } from './token';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT'];

/** Rejects if the request is aborted, or its client is closed, before there is a response. */
export async function answer(core: Core, policy: Policy, request: Request, peer: Peer): Promise<Response> {
  // The caller may be a callback in the middle of a command.
  await undefined;
  const response = await serve(core, policy, request, peer).catch((error) =>
    error instanceof Refusal ? error.toResponse() : Promise.reject(error),
  );
  if (request.method !== 'HEAD') return response;
  await response.body?.cancel();
  return new Response(null, response);
}

async function serve(core: Core, policy: Policy, request: Request, peer: Peer): Promise<Response> {
  if (request.signal.aborted) throw request.signal.reason;
  if (core.isClosed) throw new Error('The engine is closed');
  if (!METHODS.includes(request.method))
    throw new Refusal(405, `ERR the method must be one of ${METHODS.join(', ')}`, {
      allow: METHODS.join(', '),
    });
  const target = targetOf(request.url);
  authenticate(
    core,
    policy,
    /^bearer +(.*)/i.exec(request.headers.get('authorization') ?? '')?.[1] ?? target.token,
  );
  const exchange = new Exchange(core, policy, request, peer);
  let stream: Response | undefined;
  try {
    const [name] = target.path;
    if (name === undefined || !startsEvents(name)) return await runCommands(exchange, target);
    stream = await streamEvents(exchange, target.path);
    return stream;
  } finally {
    if (stream === undefined) exchange.client.close();
  }
}

function authenticate(core: Core, { tokenDigest, user }: Policy, token: string | undefined): void {
  const refusal = (cause: string) => new Refusal(401, `WRONGPASS ${cause}`, { 'www-authenticate': 'Bearer' });
  if (token === undefined || !matchesDigest(token, tokenDigest))
    throw refusal('invalid or missing auth token');
  const isEnabled = core.use(Users).get(user)?.isEnabled;
  if (!isEnabled) throw refusal("the token's user is disabled or does not exist");
}

async function runCommands(exchange: Exchange, { path, options }: Target): Promise<Response> {
  const format = formatOf(exchange.request.headers);
  const body = await bodyOf(exchange);
  if (path.length === 0) return runAlone(exchange, commandIn(body), format);
  if (path[0].is('pipeline')) return runPipeline(exchange, commandsIn(body), format);
  if (path[0].is('multi-exec')) return runTransaction(exchange, commandsIn(body), format);
  return runAlone(exchange, [...path, ...(body.length > 0 ? [body] : []), ...options], format);
}

async function bodyOf(exchange: Exchange): Promise<Slice> {
  const { request, policy, client } = exchange;
  const body = await Promise.race([readBody(request, policy.maxBodySize), exchange.ended]);
  if (body === undefined && !exchange.hasTimedOut) throw exchange.loss;
  if (body === undefined) throw new Refusal(408, `ERR the body did not arrive within ${policy.timeout} ms`);
  client.core.stats.inputBytes += body.length;
  return body;
}
