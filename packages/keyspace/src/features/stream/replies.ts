import {
  type Consumer,
  PendingWalk,
  type ReadonlyConsumerGroup,
  type ReadonlyStream,
  StreamCursor,
  type StreamId,
} from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { Core } from '../../runtime/core';
import { replyElement, replyPacked } from '../shared/packed-reply';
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

/** The one walk of pending entries of an engine's commands. */
export function pendingFrom(
  core: Core,
  { pending }: ReadonlyConsumerGroup,
  consumer: Consumer | undefined,
  from: StreamId,
): PendingWalk {
  return pending.inIdOrder(consumer, from, core.reuse(PendingWalk));
}

export function replyId(reply: ReplyWriter, id: StreamId): void {
  reply.bulk(printer.print(id));
}

/** An entry's ID and its fields, as the first two of `length` elements. */
export function replyEntry(reply: ReplyWriter, entry: StreamCursor, length = 2): void {
  reply.array(length);
  replyId(reply, entry.id);
  const { bytes, fieldCount } = entry;
  let { fieldAt, at } = entry;
  reply.array(fieldCount * 2);
  if (!entry.hasMasterFields) at = replyPacked(reply, bytes, at, fieldCount * 2);
  else {
    for (let left = fieldCount; left > 0; left--) {
      fieldAt = replyElement(reply, bytes, fieldAt);
      at = replyElement(reply, bytes, at);
    }
  }
  entry.passFields(at);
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
