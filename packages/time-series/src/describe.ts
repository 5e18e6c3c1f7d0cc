import type { Int64 } from '@russet/bytes/internals';
import type { Chunk } from './chunks/chunk';
import { GorillaChunk } from './chunks/gorilla';
import type { Series } from './series';

export interface ChunkDescription {
  /** The room for samples, in bytes. */
  size: number;
  count: number;
  firstTime: Int64;
  firstValue: number;
  lastTime: Int64;
  /** The part of the room that is used. `describeSamples` reads it. */
  bytes: Uint8Array;
  bits: number;
}

export interface TimeSeriesDescription {
  isCompressed: boolean;
  /** With those past the retention whose chunk is still there. */
  count: number;
  retention: Int64;
  chunkSize: number;
  chunks: ChunkDescription[];
}

export function describeSeries({ samples, retention }: Series<unknown>): TimeSeriesDescription {
  const { isCompressed, count, chunkSize } = samples;
  return { isCompressed, count, retention, chunkSize, chunks: samples.chunks.map(describeChunk) };
}

function describeChunk(chunk: Chunk): ChunkDescription {
  const { size, count, firstTime, lastTime, usedBytes } = chunk;
  const reader = chunk.reader();
  reader.next();
  const bits = chunk instanceof GorillaChunk ? chunk.bits : usedBytes * 8;
  return {
    size,
    count,
    firstTime,
    firstValue: reader.value,
    lastTime,
    bytes: chunk.toBytes(usedBytes),
    bits,
  };
}
