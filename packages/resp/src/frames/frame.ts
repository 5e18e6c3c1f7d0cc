import type { Int64 } from '@russet/bytes';

export type AggregateType = 'array' | 'set' | 'map' | 'push';

/** One RESP2 or RESP3 value, with the type that it had on the wire. It owns its bytes. */
export type Frame = (
  | { type: 'status' | 'error' | 'bulk'; bytes: Uint8Array }
  | { type: 'verbatim'; format: string; bytes: Uint8Array }
  | { type: 'integer'; value: Int64 }
  | { type: 'bignumber'; value: bigint }
  | { type: 'double'; value: number; text: string }
  | { type: 'boolean'; value: boolean }
  | { type: 'null' }
  // A map's keys and values alternate, as they do in the RESP2 form of the same reply.
  | { type: AggregateType; items: Frame[] }
) & {
  /** Alternating keys and values that the server sent ahead of this value. */
  attributes?: Frame[];
};

/** The peer's bytes are not RESP, or are past a limit. The stream cannot be read further. */
export class FrameError extends Error {
  override readonly name = 'FrameError';
}
