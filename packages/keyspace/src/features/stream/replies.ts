import type { ReadonlyStream } from '@russet/containers/internals';
import { StreamCursor, type StreamId } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { Core } from '../../runtime/core';
import { IdPrinter } from './ids';

/** In use only inside `replyId`, which calls nobody's code. */
const printer = new IdPrinter();

/** The one cursor of an engine's commands: each use ends the one before. */
export function entriesIn(
  core: Core,
  stream: ReadonlyStream,
  low: StreamId,
  high: StreamId,
  reverse = false,
): StreamCursor {
  return core.reuse(StreamCursor).open(stream.entries.nodes, low, high, reverse);
}

/** That cursor on an entry, if the stream has it. */
export function entryAt(core: Core, stream: ReadonlyStream, id: StreamId): StreamCursor | undefined {
  const cursor = entriesIn(core, stream, id, id);
  return cursor.advance() ? cursor : undefined;
}

export function replyId(reply: ReplyWriter, id: StreamId): void {
  reply.bulk(printer.print(id));
}

/** An entry's ID and its fields, as the first two of `length` elements. */
export function replyEntry(reply: ReplyWriter, entry: StreamCursor, length = 2): void {
  reply.array(length);
  replyId(reply, entry.id);
  reply.array(entry.fieldCount * 2);
  for (let i = entry.fieldCount; i > 0; i--) {
    reply.bulk(entry.nextField());
    reply.bulk(entry.nextValue());
  }
}

/** Writes up to `count` entries with no header, and returns how many. */
export function replyEntries(reply: ReplyWriter, entries: StreamCursor, count: number): number {
  let written = 0;
  for (; written < count && entries.advance(); written++) replyEntry(reply, entries);
  return written;
}

export function replyRange(reply: ReplyWriter, entries: StreamCursor, count: number): void {
  const mark = reply.defer();
  reply.endArray(mark, replyEntries(reply, entries, count));
}

export function replyName(reply: ReplyWriter, name: Uint8Array | undefined): void {
  if (name === undefined) reply.text('');
  else reply.bulkBytes(name, 0, name.length);
}
