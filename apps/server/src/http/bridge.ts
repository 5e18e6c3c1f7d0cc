// Between node:http and the web's Request and Response.

import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ReadableStream } from 'node:stream/web';
import { Refusal } from '@russet/upstash/host';

const DOT_SEGMENT = /\/(\.|%2e){1,2}(\/|$)/i;

/** Throws `Refusal`. */
export function requestOf(incoming: IncomingMessage, signal: AbortSignal): Request {
  const { method = 'GET', url = '', headers } = incoming;
  // A URL would drop these, and so make another command of it.
  if (!url.startsWith('/') || url.includes('#') || DOT_SEGMENT.test(url.split('?')[0]))
    throw new Refusal(
      400,
      "ERR a path cannot hold '.' or '..' as an argument, or a bare '#'; use a JSON body",
    );
  const hasBody = method === 'POST' || method === 'PUT';
  return new Request(`http://russet${url.replaceAll('\\', '%5C')}`, {
    // A Request cannot be made with TRACE.
    method: method === 'TRACE' ? 'OPTIONS' : method,
    headers: headers as Record<string, string>,
    body: hasBody ? incoming.iterator({ destroyOnReturn: false }) : undefined,
    duplex: 'half',
    signal,
  } as RequestInit);
}

/** A response that goes unread for `timeout` milliseconds ends its connection. */
export async function send(response: Response, outgoing: ServerResponse, timeout: number): Promise<void> {
  const { status, headers, body } = response;
  outgoing.statusCode = status;
  for (const [name, value] of headers) outgoing.setHeader(name, value);
  outgoing.setTimeout(timeout, () => outgoing.writableLength > 0 && outgoing.destroy());
  if (body !== null && headers.get('content-type') === 'text/event-stream') {
    const { Readable, promises } = process.getBuiltinModule('node:stream');
    await promises.pipeline(Readable.fromWeb(body as ReadableStream), outgoing);
  } else {
    outgoing.end(new Uint8Array(await response.arrayBuffer()));
  }
}
