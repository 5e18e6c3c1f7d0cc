import type { Slice } from '@russet/bytes';
import {
  MAX_STREAM_NODE_BYTES,
  STREAM,
  type Stream,
  StreamId,
  wrappingAdd,
} from '@russet/containers/internals';
import type { CommandSpec } from '../../catalog/command';
import { keyAt } from '../../catalog/key-specs';
import { EventClass } from '../../data/events';
import { failure, wrongArity } from '../../errors';
import type { Client } from '../../runtime/client';
import type { FeedArgument } from '../../runtime/feed';
import { changedQuietly, writeStream } from './access';
import { contentKey, rememberKey } from './idempotency';
import { DASH, INVALID_ID, idArgument, idText } from './ids';
import { replyId } from './replies';
import { POLICY_SYNTAX, syntaxError, TRIM_SYNTAX, TrimOptions } from './trim-options';

const STAR = 42;

const NOT_ABOVE_TOP = failure('The ID specified in XADD is equal or smaller than the target stream top item');
const EXHAUSTED = failure('The stream has exhausted the last possible ID, unable to add more items');

/** The arguments of XADD. */
class AddRequest {
  readonly trim = new TrimOptions();
  readonly id = new StreamId();
  /** How much of the ID the client chose: `*`, `ms-*` or `ms-seq`. */
  given: 'nothing' | 'ms' | 'all' = 'nothing';
  idAt = 0;
  mayCreate = true;
  /** The index of IDMP or IDMPAUTO, or 0. */
  idempotencyAt = 0;

  read(client: Client, args: Slice[]): void {
    this.trim.reset();
    this.given = 'nothing';
    this.mayCreate = true;
    this.idempotencyAt = 0;
    this.idAt = 2;
    while (this.idAt < args.length && !args[this.idAt].is('*')) {
      const next = this.readOption(args, this.idAt);
      if (next === this.idAt) {
        this.readId(client, args[next]);
        break;
      }
      this.idAt = next;
    }
    this.trim.finish(client, false);
    this.checkEntry(args);
  }

  /** Fills in what the client left open. */
  completeId(stream: Stream, { core }: Client): StreamId {
    const { id } = this;
    const { lastId } = stream;
    if (lastId.isMax) throw EXHAUSTED;
    if (this.given === 'nothing') return stream.nextId(core.now, id);
    if (this.given === 'ms' && id.msDeltaFrom(lastId) === 0) {
      id.copy(lastId).increment();
      if (id.seq === 0) throw NOT_ABOVE_TOP;
    }
    if (id.compare(lastId) <= 0) throw NOT_ABOVE_TOP;
    return id;
  }

  private checkEntry(args: Slice[]): void {
    const itemCount = args.length - this.idAt - 1;
    if (itemCount < 2 || itemCount % 2 === 1) throw wrongArity('xadd');
    if (this.given === 'all' && this.id.isZero)
      throw failure('The ID specified in XADD must be greater than 0-0');
    let size = 0;
    for (let i = this.idAt + 1; i < args.length; i++) size += args[i].length;
    if (size > MAX_STREAM_NODE_BYTES) throw failure('Elements are too large to be stored');
  }

  private readOption(args: Slice[], at: number): number {
    if (args[at].is('nomkstream')) {
      this.mayCreate = false;
      return at + 1;
    }
    if (args[at].is('idmpauto') && at + 1 < args.length) return this.readIdempotency(args, at, 'IDMPAUTO');
    if (args[at].is('idmp') && at + 2 < args.length) return this.readIdempotency(args, at, 'IDMP');
    return this.trim.read(args, at);
  }

  private readIdempotency(args: Slice[], at: number, option: 'IDMP' | 'IDMPAUTO'): number {
    if (this.idempotencyAt !== 0) throw syntaxError('IDMP/IDMPAUTO specified multiple times');
    if (args[at + 1].length === 0) throw syntaxError(`${option} requires a non-empty producer ID`);
    if (option === 'IDMP' && args[at + 2].length === 0)
      throw syntaxError('IDMP requires a non-empty idempotent ID');
    this.idempotencyAt = at;
    return option === 'IDMP' ? at + 3 : at + 2;
  }

  private readId({ core }: Client, text: Slice): void {
    const { bytes, start, end } = text;
    this.given = bytes[end - 1] === STAR && bytes.indexOf(DASH, start) === end - 2 ? 'ms' : 'all';
    if (this.given === 'all') idArgument(text, this.id);
    else if (!this.id.parse(bytes, start, end - 2, 0)) throw INVALID_ID;
    if (this.idempotencyAt !== 0 && !core.isReplaying)
      throw syntaxError('IDMP/IDMPAUTO can be used only with auto-generated IDs');
  }
}

function propagate(client: Client, args: Slice[], request: AddRequest, stream: Stream, id: StreamId): void {
  const { idAt, idempotencyAt, trim } = request;
  const replayed: FeedArgument[] = [args[0], args[1]];
  if (trim.approximate) {
    const idempotencyLength = idempotencyAt === 0 ? 0 : args[idempotencyAt].is('idmp') ? 3 : 2;
    for (let i = 0; i < idempotencyLength; i++) replayed.push(args[idempotencyAt + i]);
    trim.addReplayed(replayed, stream);
  } else {
    for (let i = 2; i < idAt; i++) replayed.push(args[i]);
  }
  replayed.push(idText(client.core, id));
  for (let i = idAt + 1; i < args.length; i++) replayed.push(args[i]);
  client.propagateAll(replayed);
}

function add(client: Client, args: Slice[], request: AddRequest, stream: Stream): StreamId {
  const { db, core } = client;
  const id = request.completeId(stream, client);
  stream.append(id, args, request.idAt + 1, args.length);
  replyId(client.reply, id);
  db.changed(args[1], EventClass.Stream, 'xadd');
  if (request.trim.apply(stream) > 0) db.notify(args[1], EventClass.Stream, 'xtrim');
  if (core.feed.isActive && (request.given !== 'all' || request.trim.approximate))
    propagate(client, args, request, stream, id);
  return id;
}

/** The entry that an idempotent XADD repeats, if it does. */
function originalOf(
  { core }: Client,
  request: AddRequest,
  stream: Stream,
  producer: Slice,
  key: Slice,
): StreamId | undefined {
  if (!core.isReplaying) return stream.idempotency.find(producer, key, core.now);
  // The writer has decided already, by another clock: only what it added has a new ID.
  return request.given === 'all' && request.id.compare(stream.lastId) > 0 ? undefined : stream.lastId;
}

function addOnce(client: Client, args: Slice[], request: AddRequest, stream: Stream): void {
  const { idAt, idempotencyAt } = request;
  const producer = args[idempotencyAt + 1];
  const key = args[idempotencyAt].is('idmp') ? args[idempotencyAt + 2] : contentKey(args, idAt + 1);
  const original = originalOf(client, request, stream, producer, key);
  if (original === undefined) {
    rememberKey(stream, producer, key, add(client, args, request, stream));
    return;
  }
  stream.idempotency.duplicates = wrappingAdd(stream.idempotency.duplicates, 1);
  replyId(client.reply, original);
  changedQuietly(client.db, args[1]);
  if (client.core.feed.isActive) propagate(client, args, request, stream, original);
}

export const xadd: CommandSpec = {
  name: 'xadd',
  since: '5.0.0',
  arity: -5,
  flags: 'write denyoom fast',
  tips: 'nondeterministic_output',
  keys: [keyAt(1, 'RW update')],
  syntax: `key [NOMKSTREAM] ${POLICY_SYNTAX} [IDMPAUTO pid | IDMP pid iid] [${TRIM_SYNTAX}] <* | id> field value [field value ...]`,
  additions: [
    {
      since: '7.0.0',
      isUsed: (_, named) => named.get('id')?.latin1().endsWith('-*') === true,
      refusal: () => INVALID_ID,
    },
    { since: '8.2.0', options: 'KEEPREF DELREF ACKED', refusal: () => INVALID_ID },
    { since: '8.6.0', options: 'IDMP IDMPAUTO', refusal: () => INVALID_ID },
  ],
  reply: 'NOMKSTREAM before *: text?; text',
  summary: 'Appends an entry to a stream, and returns its ID.',
  run(client, args) {
    const { db } = client;
    const request = client.core.reuse(AddRequest);
    request.read(client, args);
    const stream =
      writeStream(db, args[1]) ?? (request.mayCreate ? db.writeOrCreate(args[1], STREAM).stream : undefined);
    if (stream === undefined) return client.reply.null();
    if (stream.idempotency.keyCount > 0) stream.idempotency.sweep(client.core.now);
    if (request.idempotencyAt === 0) add(client, args, request, stream);
    else addOnce(client, args, request, stream);
  },
};
