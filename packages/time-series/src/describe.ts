import { float64At, type Int64, readInt64 } from '@russet/bytes/internals';
import type { Chunk, Sample } from './chunks/chunk';
import { CHANGE_BITS, GorillaChunk, GorillaReader, MOST_ONES, WINDOW_BITS } from './chunks/gorilla';
import { SAMPLE_BYTES } from './chunks/plain';
import type { Series } from './series';

export interface ChunkDescription {
  /** The room for samples, in bytes. */
  size: number;
  count: number;
  firstTime: Int64;
  lastTime: Int64;
  /** The high and low 32 bits of the first value, which a compressed chunk keeps beside its bytes. */
  firstValue?: [high: number, low: number];
  /** The part of the room that is used, in whole words of 32 bits. */
  bytes: Uint8Array;
  bits: number;
}

export interface TimeSeriesDescription {
  isCompressed: boolean;
  /** With those past the retention whose chunk is still there. */
  count: number;
  retention: Int64;
  /** Earlier samples are past the retention. */
  horizon: Int64;
  chunkSize: number;
  chunks: ChunkDescription[];
}

/** How a compressed sample is written, after the first of its chunk. */
export interface SampleCoding {
  /** The time since the sample before. */
  gap: Int64;
  /** The zeros on each side of the window in which values differ. */
  leading: number;
  trailing: number;
  /** The bits of each field, in their order. 0 for one that is left out. */
  widths: { timeTag: number; change: number; valueTag: number; window: number; difference: number };
}

export interface SampleDescription extends Sample {
  /** Where it starts in the chunk, and its length, in bits. */
  offset: number;
  bits: number;
  coding?: SampleCoding;
}

export function describeSeries({ samples, retention, horizon }: Series<unknown>): TimeSeriesDescription {
  const { isCompressed, count, chunkSize } = samples;
  return { isCompressed, count, retention, horizon, chunkSize, chunks: samples.chunks.map(describeChunk) };
}

function describeChunk(chunk: Chunk): ChunkDescription {
  const { size, count, firstTime, lastTime, usedBytes } = chunk;
  const about = { size, count, firstTime, lastTime, bytes: chunk.toBytes(Math.ceil(usedBytes / 4) * 4) };
  return chunk instanceof GorillaChunk
    ? { ...about, bits: chunk.bits, firstValue: [chunk.firstHigh, chunk.firstLow] }
    : { ...about, bits: usedBytes * 8 };
}

/** Reads a chunk from its description alone. */
export function* describeSamples(chunk: ChunkDescription): Generator<SampleDescription> {
  const { bytes, count, firstTime, firstValue } = chunk;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (firstValue === undefined) {
    for (let at = 0; at < count * SAMPLE_BYTES; at += SAMPLE_BYTES)
      yield {
        time: readInt64(bytes, at),
        value: float64At(view, at + 8),
        offset: at * 8,
        bits: SAMPLE_BYTES * 8,
      };
    return;
  }
  const [firstHigh, firstLow] = firstValue;
  const reader = new GorillaReader({ firstTime, firstHigh, firstLow }, count, view, 0, bytes.length);
  for (let offset = 0; reader.next(); offset = reader.position) {
    const { time, value, position } = reader;
    const coding = position === 0 ? undefined : codingOf(bytes, offset, reader);
    yield { time, value, offset, bits: position - offset, coding };
  }
}

function codingOf(bytes: Uint8Array, offset: number, reader: GorillaReader): SampleCoding {
  const { gap, leading, trailing, position } = reader;
  const isSet = (at: number) => ((bytes[at >> 3] >> (at & 7)) & 1) === 1;
  let ones = 0;
  while (ones < MOST_ONES && isSet(offset + ones)) ones++;
  const [timeTag, change] = [Math.min(ones + 1, MOST_ONES), CHANGE_BITS[ones]];
  const valueAt = offset + timeTag + change;
  const valueTag = isSet(valueAt) ? 2 : 1;
  const window = valueTag === 2 && isSet(valueAt + 1) ? WINDOW_BITS : 0;
  const difference = position - valueAt - valueTag - window;
  return { gap, leading, trailing, widths: { timeTag, change, valueTag, window, difference } };
}
