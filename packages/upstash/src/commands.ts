// The three ways to send commands: one alone, a pipeline and a transaction.

import { Slice } from '@russet/bytes';
import { Marker } from '@russet/resp';
import type { Exchange } from './exchange';
import { JsonReplies } from './json-replies';
import { MAX_REPLY_BYTES } from './policy';
import { badRequest, JSON_TYPE, Refusal, respond } from './responses';
import { scanWithTypes, withTypeAt } from './scan-types';

export type Format = 'text' | 'base64' | 'resp2';

/** These would change the user, or break the rule of one RESP2 reply for each command. */
const NEEDS_CONNECTION =
  /^(auth|hello|reset|quit|select|client\|(reply|tracking|caching)|multi|exec|discard|(un)?watch|[ps]?(un)?subscribe|monitor|p?sync|replconf)$/;

export function formatOf(headers: Headers): Format {
  const format = headers.get('upstash-response-format')?.toLowerCase() ?? 'json';
  const isBase64 = headers.get('upstash-encoding')?.toLowerCase() === 'base64';
  if (format === 'json') return isBase64 ? 'base64' : 'text';
  if (format !== 'resp2') throw badRequest('Upstash-Response-Format must be json or resp2');
  if (isBase64) throw badRequest('Upstash-Encoding cannot be base64 when Upstash-Response-Format is resp2');
  return format;
}

export async function runAlone(exchange: Exchange, command: Slice[], format: Format): Promise<Response> {
  const replies = await runEach(exchange, [command]);
  const status = replies[0] === Marker.Error ? 400 : 200;
  if (format === 'resp2') return result(exchange, status, replies);
  const json = new JsonReplies(replies, format === 'base64');
  json.writeOne();
  return result(exchange, status, json);
}

export async function runPipeline(
  exchange: Exchange,
  commands: Slice[][],
  format: Format,
): Promise<Response> {
  const replies = await runEach(exchange, commands);
  if (format === 'resp2') return result(exchange, 200, replies);
  const json = new JsonReplies(replies, format === 'base64');
  json.writeRest();
  return result(exchange, 200, json);
}

export async function runTransaction(
  exchange: Exchange,
  commands: Slice[][],
  format: Format,
): Promise<Response> {
  const { client } = exchange;
  for (const command of commands) {
    const refusal = refusalOf(exchange, command);
    if (refusal !== undefined) throw new Refusal(400, refusal);
  }
  await exchange.run([Slice.from('MULTI')]);
  // If MULTI was refused, the commands would run one by one.
  if (client.transaction !== undefined)
    for (const command of [...commands, [Slice.from('EXEC')]]) await exchange.run(command);
  const json = new JsonReplies(await repliesOf(exchange), format === 'base64');
  // OK, QUEUED for each command, and then the count of EXEC's replies.
  for (let i = 0; i < commands.length + 2; i++) {
    if (json.error !== undefined) throw new Refusal(400, json.error);
    json.skipLine();
  }
  json.writeRest();
  return result(exchange, 200, json);
}

async function runEach(exchange: Exchange, commands: Slice[][]): Promise<Uint8Array> {
  const { client } = exchange;
  for (const command of commands) {
    if (client.reply.overflowed) break;
    const refusal = refusalOf(exchange, command);
    const optionAt = withTypeAt(command);
    if (refusal !== undefined) client.replyError(refusal);
    else if (optionAt > 0) await scanWithTypes(exchange, command, optionAt);
    else await exchange.run(command);
  }
  return repliesOf(exchange);
}

async function repliesOf(exchange: Exchange): Promise<Uint8Array> {
  const replies = await exchange.takeReplies();
  if (!exchange.client.reply.overflowed) return replies;
  throw badRequest(`max response size exceeded. Limit: ${MAX_REPLY_BYTES} bytes. What has run is not undone`);
}

function refusalOf({ client }: Exchange, command: Slice[]): string | undefined {
  const name = client.resolve(command)?.fullName ?? '';
  if (!NEEDS_CONNECTION.test(name)) return undefined;
  const advice = /^([ps]?subscribe|monitor)$/.test(name) ? `; request /${name} for a stream of events` : '';
  return `ERR Command "${name.replace('|', ' ').toUpperCase()}" is not allowed in REST${advice}`;
}

function result({ changesSeen }: Exchange, status: number, body: JsonReplies | Uint8Array): Response {
  // Clients send it back, to read their own writes from a replica. Here every read does.
  const headers = { 'upstash-sync-token': changesSeen.toString(16) };
  return body instanceof JsonReplies
    ? respond(status, JSON_TYPE, body.json.take(), headers)
    : respond(status, 'application/octet-stream', body as Uint8Array<ArrayBuffer>, headers);
}
