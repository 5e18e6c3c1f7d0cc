/*
 * SCANDUMP gives a header and then a filter's regions, in chunks that never span two of them. An iterator is 1 more
 * than the number of bytes up to the end of its chunk; the header's is 1.
 */
import { CorruptDataError, type Int64, type Slice } from '@russet/bytes/internals';
import type { Call, ExtensionType } from '@russet/keyspace';
import type { Region } from '../../memory/region';
import { create, refuse } from './command';

export const HEADER_ITERATOR = 1;

const MAX_CHUNK_BYTES = 16 * 1024 * 1024;

/** The region and the offset in it at which the chunk after `iterator` starts. */
export function placeAfter(
  regions: readonly Region[],
  iterator: Int64,
): { region: Region; at: number } | undefined {
  let at = Number(iterator) - HEADER_ITERATOR;
  for (const region of at < 0 ? [] : regions) {
    if (at < region.length) return { region, at };
    at -= region.length;
  }
  return undefined;
}

export function chunkAfter(regions: readonly Region[], iterator: Int64): Slice | undefined {
  const place = placeAfter(regions, iterator);
  return place?.region.slice(place.at, place.at + MAX_CHUNK_BYTES);
}

export function replyChunk({ reply }: Call, iterator: number, chunk: Slice | undefined): void {
  reply.array(2);
  reply.integer(iterator);
  reply.bulkOrNull(chunk);
}

/** As `create`, where a header that does not decode gets `refusal`. */
export function createFromHeader<Value>(
  call: Call,
  key: Slice,
  type: ExtensionType<Value, Value>,
  refusal: string,
  make: () => Value,
): void {
  try {
    create(call, key, type, make);
  } catch (error) {
    if (error instanceof CorruptDataError) refuse(refusal);
    throw error;
  }
}
