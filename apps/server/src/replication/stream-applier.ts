import { Slice } from '@russet/bytes';
import { type Client, dispatch, quoted } from '@russet/keyspace/host';
import { ReplyWriter, RequestDecoder } from '@russet/resp';
import { REPLAY_LIMITS } from '@russet/storage';
import type { History } from './history';

/** The primary's data can no longer be matched from its stream. */
export class Divergence extends Error {
  override name = 'Divergence';
}

/**
 * Runs a primary's stream, and adds its exact bytes to the history. A transaction is added only once it
 * has run, so a link that is cut in the middle of one resumes from its MULTI.
 */
export class StreamApplier {
  private readonly decoder = new RequestDecoder();
  private readonly transaction = new ReplyWriter();
  private readonly consumed = new Slice();

  constructor(
    private readonly client: Client,
    private readonly history: History,
  ) {
    this.decoder.limits = REPLAY_LIMITS;
  }

  /** Whatever this throws, the history no longer describes the data. */
  apply(chunk: Uint8Array): void {
    const { client, decoder } = this;
    const { input } = decoder;
    client.markActive();
    decoder.feed(chunk, 0, chunk.length);
    while (!client.isClosed) {
      const { bytes, start } = input;
      const args = decoder.next();
      if (args !== undefined) this.run(args);
      if (input.start > start) this.account(this.consumed.point(bytes, start, input.start));
      if (args === undefined) break;
    }
    decoder.detach();
  }

  private run(args: Slice[]): void {
    const { core, reply } = this.client;
    const { errorReplies } = core.stats;
    dispatch(this.client, args);
    if (core.stats.errorReplies !== errorReplies) {
      // The error may be one reply of an EXEC's, or that of a client which this command unblocked.
      const error = /^-(.*)/m.exec(new Slice(reply.view()).latin1())?.[1];
      if (error !== undefined) throw new Divergence(`cannot apply its ${quoted(args[0], 64)}: ${error}`);
    }
    reply.clear();
  }

  private account(consumed: Slice): void {
    const { client, history, transaction } = this;
    if (client.transaction === undefined && transaction.length === 0) {
      history.append(consumed);
    } else {
      transaction.raw(consumed.bytes, consumed.start, consumed.end);
      if (transaction.overflowed) throw new Divergence('it sent a transaction of over 2 GB');
      if (client.transaction !== undefined) return;
      history.append(consumed.point(transaction.bytes, 0, transaction.length));
      transaction.clear();
    }
    history.streamDatabase = client.db.index;
  }
}
