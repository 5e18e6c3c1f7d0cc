import type { Slice } from '@russet/bytes';
import type { ReadonlyStream } from '@russet/containers/internals';
import { STREAM, StreamId } from '@russet/containers/internals';
import type { ReplyWriter } from '@russet/resp';
import type { CommandSpec } from '../../catalog/command';
import { keysAfter } from '../../catalog/key-specs';
import type { Database } from '../../data/database';
import { failure } from '../../errors';
import type { Client } from '../../runtime/client';
import { BLOCK_IN_SCRIPTS, LAST_ENTRY_ID, READ_BUDGETS } from '../shared/additions';
import { readStream } from './access';
import { idArgument, idText } from './ids';
import { hasRoom, type ReadOptions, readOptions } from './read-options';
import { entriesIn, replyEntry } from './replies';

const NEW_ENTRIES_NEED_GROUP = failure(
  'The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);

/** A second look at a key, once its ID has been checked. */
function reopenStream(db: Database, key: Slice): ReadonlyStream | undefined {
  return db.find(key)?.as(STREAM).stream;
}

/**
 * Writes the reply of XREAD or XREADGROUP, or nothing if no stream has anything to show, and says which.
 * `serve` writes the entries for the key at an index, and counts them; undefined leaves that key out.
 */
export function replyPerStream(
  reply: ReplyWriter,
  args: Slice[],
  options: ReadOptions,
  serve: (keyAt: number) => number | undefined,
): boolean {
  const { keysAt, keyCount } = options;
  const start = reply.length;
  let mark = 0;
  // A header that is filled in later makes the reply move.
  if (keyCount > 1) mark = reply.defer();
  else if (reply.protocol === 2) reply.array(1);
  else reply.map(1);
  let served = 0;
  for (let i = keysAt; i < keysAt + keyCount && hasRoom(reply, options, 0); i++) {
    const before = reply.length;
    if (reply.protocol === 2) reply.array(2);
    reply.bulk(args[i]);
    const entriesMark = reply.defer();
    const count = serve(i);
    if (count === undefined) {
      reply.truncate(before);
    } else {
      reply.endArray(entriesMark, count);
      options.total += count;
      served++;
    }
  }
  if (served === 0) reply.truncate(start);
  else if (keyCount > 1 && reply.protocol === 2) reply.endArray(mark, served);
  else if (keyCount > 1) reply.endMap(mark, served);
  return served > 0;
}

function serveAfter(
  { core, reply }: Client,
  stream: ReadonlyStream | undefined,
  after: Slice,
  options: ReadOptions,
): number {
  if (stream === undefined || after.is('$')) return 0;
  const from = new StreamId();
  if (after.is('+')) from.copy(stream.entries.edgeId(true));
  else if (idArgument(after, from).compare(stream.lastId) >= 0 || !from.increment()) return 0;
  const entries = entriesIn(core, stream, from, StreamId.MAX);
  let served = 0;
  for (; hasRoom(reply, options, served) && entries.advance(); served++) replyEntry(reply, entries);
  return served;
}

/** The arguments to run again with: by then `$` would mean a later ID. */
function pinned({ core, db }: Client, args: Slice[], { keysAt, keyCount }: ReadOptions): Slice[] {
  return args.map((argument, i) => {
    if (i < keysAt + keyCount || !argument.is('$')) return argument;
    return idText(core, reopenStream(db, args[i - keyCount])?.lastId ?? StreamId.MIN).clone();
  });
}

export const xread: CommandSpec = {
  name: 'xread',
  since: '5.0.0',
  arity: -4,
  flags: 'readonly blocking',
  keys: [keysAfter('STREAMS', 1, 'RO access', { limit: 2 })],
  syntax:
    '[COUNT count] [MAXCOUNT maxcount] [MAXSIZE maxsize] [BLOCK milliseconds] STREAMS key [key ...] id [id ...]',
  reply: '[text, [text, text[]][]][]?',
  additions: [LAST_ENTRY_ID, BLOCK_IN_SCRIPTS, READ_BUDGETS],
  summary: 'Returns the entries after an ID in each stream, and can wait for some to arrive.',
  run(client, args) {
    const { db, reply } = client;
    const options = readOptions(client, args, false);
    const { keysAt, keyCount, deadline } = options;
    for (let i = keysAt; i < keysAt + keyCount; i++) {
      const after = args[i + keyCount];
      readStream(db, args[i]);
      if (after.is('>')) throw NEW_ENTRIES_NEED_GROUP;
      if (!after.is('$') && !after.is('+')) idArgument(after);
    }
    // As in Redis, this second look counts as a hit or a miss too.
    const serve = (i: number) =>
      serveAfter(client, readStream(db, args[i]), args[i + keyCount], options) || undefined;
    if (replyPerStream(reply, args, options, serve)) return;
    if (deadline === undefined || !client.canBlock) return reply.nullArray();
    const keys = args.slice(keysAt, keysAt + keyCount);
    client.core.blocking.block(client, pinned(client, args, options), { deadline, keys, type: 'stream' });
  },
};
