// Upstash's `SCAN cursor ... WITHTYPE`, whose reply has each key's type after it.

import { Slice } from '@russet/bytes';
import { type Frame, FrameDecoder } from '@russet/resp';
import type { Exchange } from './exchange';

/** Where the option stands, or -1. SCAN's own options each take one value. */
export function withTypeAt(command: Slice[]): number {
  return command[0].is('scan')
    ? command.findIndex((word, i) => i > 0 && i % 2 === 0 && word.is('withtype'))
    : -1;
}

export async function scanWithTypes(exchange: Exchange, command: Slice[], optionAt: number): Promise<void> {
  const { client } = exchange;
  const { core, reply } = client;
  const start = reply.length;
  await exchange.run(command.filter((_, i) => i !== optionAt));
  if (reply.overflowed) return;
  const decoder = new FrameDecoder();
  decoder.write(reply.view().subarray(start));
  const [cursor, keys] = itemsOf(decoder.read());
  if (keys === undefined) return;
  reply.truncate(start);
  reply.array(2);
  reply.bulk(bytesOf(cursor));
  reply.array(2 * itemsOf(keys).length);
  core.atomically(() => {
    for (const key of itemsOf(keys).map(bytesOf)) {
      const entry = client.db.find(key);
      reply.bulk(key);
      reply.text(entry === undefined ? 'none' : core.catalog.types.of(entry).name);
    }
  });
}

function itemsOf(frame: Frame | undefined): Frame[] {
  return frame?.type === 'array' ? frame.items : [];
}

function bytesOf(frame: Frame): Slice {
  return new Slice(frame.type === 'bulk' ? frame.bytes : undefined);
}
