import { realTimers, stopwatch } from '@russet/keyspace/host';

const PIECE_BYTES = 32 * 1024;
export const TURN_MS = 4;

export function nextTurn(): Promise<void> {
  return new Promise(realTimers.soon);
}

/** Hands a link's bytes on in modest pieces, and lets clients in between them: a socket can deliver megabytes in one turn. */
export async function* paced(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let turnStartedAt = stopwatch();
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
      yield chunk.subarray(at, at + PIECE_BYTES);
      if (stopwatch() - turnStartedAt < TURN_MS) continue;
      await nextTurn();
      turnStartedAt = stopwatch();
    }
  }
}
