// Subscriptions and MONITOR, as server-sent events.

import { Slice } from '@russet/bytes';
import { realTimers } from '@russet/keyspace/host';
import { type Frame, FrameDecoder, Marker } from '@russet/resp';
import type { Exchange } from './exchange';
import { JsonReplies } from './json-replies';
import { Refusal, respond } from './responses';
import { TextSink } from './text-sink';

/** Proxies, and Node's `fetch`, give up on a response that stays silent. */
const HEARTBEAT_MS = 15_000;

export function startsEvents(name: Slice): boolean {
  return ['subscribe', 'psubscribe', 'ssubscribe', 'monitor'].some((each) => name.is(each));
}

/** From here on, the stream owns the exchange. */
export async function streamEvents(exchange: Exchange, command: Slice[]): Promise<Response> {
  const { client, policy } = exchange;
  client.reply.limit = policy.maxBacklog;
  await exchange.run(command);
  if (client.reply.bytes[0] === Marker.Error)
    throw new Refusal(400, new JsonReplies(client.reply.take(), false).error as string);
  exchange.cancelTimeout();
  const stream = new ReadableStream(new Events(exchange), { highWaterMark: 0 });
  return respond(200, 'text/event-stream', stream);
}

/** Messages stay in the client's reply buffer, under its limit, until the reader asks for more. */
class Events implements UnderlyingDefaultSource<Uint8Array> {
  private onNews = () => {};
  private isCancelled = false;

  constructor(private readonly exchange: Exchange) {}

  start(controller: ReadableStreamDefaultController<Uint8Array>): void {
    const { exchange } = this;
    const { client } = exchange;
    let isWoken = false;
    exchange.onWake = () => {
      if (isWoken) return;
      isWoken = true;
      realTimers.microtask(() => {
        isWoken = false;
        if (client.reply.overflowed) this.dropForBacklog();
        this.onNews();
      });
    };
    exchange.onWake();
    const stopHeartbeat = realTimers.every(HEARTBEAT_MS, () => this.onNews());
    exchange.ended.then(() => {
      stopHeartbeat();
      if (this.isCancelled) return;
      if (client.reply.overflowed || exchange.request.signal.aborted) controller.error(exchange.loss);
      else controller.close();
    });
  }

  async pull(controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    const { client } = this.exchange;
    if (client.reply.length === 0)
      await new Promise<void>((resolve) => {
        this.onNews = resolve;
      });
    if (client.isClosed) return;
    const replies = await this.exchange.takeReplies();
    if (!client.isClosed && !client.reply.overflowed) controller.enqueue(eventsOf(replies));
  }

  cancel(): void {
    this.isCancelled = true;
    this.exchange.client.close();
  }

  private dropForBacklog(): void {
    const { client } = this.exchange;
    if (client.isClosed) return;
    client.core.stats.outputBufferDisconnections++;
    client.core.log('warning', `Closing HTTP client ${client.id}: it passed its output buffer limit`);
    client.close();
  }
}

function eventsOf(replies: Uint8Array): Uint8Array {
  const events = new TextSink();
  if (replies.length === 0) events.add(':\n\n');
  const decoder = new FrameDecoder({ lineLength: replies.length });
  decoder.write(replies);
  for (let frame = decoder.read(); frame !== undefined; frame = decoder.read()) {
    const text = textOf(frame);
    events.add(`data: ${text === 'OK' ? '"OK"' : text.replace(/(?:\r\n?|\n)( ?)/g, continuation)}\n\n`);
  }
  return events.take();
}

/**
 * @upstash/redis takes each line that begins `data: ` for a message. So that no text can forge one, further lines go
 * without the optional space, unless they begin with a space of their own, which no kind of message does.
 */
function continuation(_lineEnd: string, space: string): string {
  return `\ndata:${space}${space}`;
}

function textOf(frame: Frame): string {
  if ('items' in frame) return frame.items.map(textOf).join(',');
  if ('bytes' in frame) return String(new Slice(frame.bytes));
  return 'value' in frame ? String(frame.value) : '';
}
