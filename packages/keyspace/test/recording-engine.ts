import { Slice } from '@russet/bytes';
import { encodeCommand } from '@russet/resp';
import { expect, onTestFinished } from 'vitest';
import { Client, createEngine, dispatch, FeedTarget, Session } from '../src/host';

/** The scalars of some RESP, separated by spaces. */
const wordsOf = (resp: Uint8Array) =>
  Slice.from(resp)
    .latin1()
    .replace(/^[*$>%~=]\d+\r\n|^[:+]/gm, '')
    .replaceAll('\r\n', ' ')
    .trim();

/** An engine whose clock stands at 1000 ms. After running `script`, it records its write feed and keyspace events. */
export function setUp(...script: string[]) {
  const { core, clock } = createEngine({ seed: 1 });
  onTestFinished(() => core.close());
  clock.freeze(1000);
  /** A client that stays. `call` gives what a command has replied so far, and `read` what has arrived since. */
  const connect = (...lines: string[]) => {
    const client = new Client(core);
    const read = () => wordsOf(client.reply.take());
    const start = (line: string | string[]) => {
      client.markActive();
      dispatch(client, (Array.isArray(line) ? line : line.split(' ')).map(Slice.fromLatin1));
    };
    const call = (line: string | string[]) => {
      start(line);
      return read();
    };
    for (const line of lines) call(line);
    return { client, start, call, read };
  };
  /** Sends a command from a new client, and returns a way to read its reply. */
  const send = (line: string) => {
    const { client, start } = connect();
    start(line);
    return () => wordsOf(client.reply.view());
  };
  const { client, call } = connect(...script);
  const feed: string[] = [];
  const events: string[] = [];
  core.feed.subscribe(
    FeedTarget.Aof,
    (unit) => feed.push(wordsOf(unit.view()).replace('SELECT 0 ', '')),
    expect.fail,
  );
  core.demands.set(events, { wantedEvents: -1 });
  core.hooks.keyEvent.listen((_, key, event) => events.push(`${event} ${key}`));
  return { core, clock, client, connect, send, call, feed, events };
}

/** Sends the lines as one pipeline from a new client, and returns the raw replies. */
export function pipeline(core, lines) {
  const session = new Session(new Client(core));
  const bytes = Buffer.concat(lines.map((line) => encodeCommand(line.split(' '))));
  session.receive(new Uint8Array(bytes), 0, bytes.length);
  let replies = '';
  for (let hasMore = true; hasMore; session.client.reply.clear()) {
    hasMore = session.run();
    replies += Slice.from(session.client.reply.view()).latin1();
  }
  return replies.split('\r\n').slice(0, -1);
}

export const times = (count, line) => Array.from({ length: count }, (_, i) => line.replaceAll('#', i));
