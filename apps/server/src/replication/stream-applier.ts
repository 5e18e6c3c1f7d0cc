import { Slice } from '@russet/bytes';
import { type Client, dispatch, quoted, userText } from '@russet/keyspace/host';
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

  /** Call `apply` next, until it is done. */
  feed(chunk: Uint8Array): void {
    this.decoder.feed(chunk, 0, chunk.length);
  }

  /**
   * Runs commands until about `until`, a value of `stopwatch()`, and says whether none is left.
   * Whatever this throws, the history no longer describes the data.
   */
  apply(until: number): boolean {
    const { client, decoder } = this;
    const { input } = decoder;
    let isDone = false;
    client.markActive();
    do {
      const { bytes, start } = input;
      const args = client.isClosed ? undefined : decoder.next();
      if (args === undefined) isDone = true;
      else this.run(args);
      if (input.start > start) this.account(this.consumed.point(bytes, start, input.start));
    } while (!isDone && client.commandEndedAt <= until);
    decoder.detach();
    return isDone;
  }

  private run(args: Slice[]): void {
    const { core, reply } = this.client;
    const { errorReplies } = core.stats;
    dispatch(this.client, args);
    if (core.stats.errorReplies !== errorReplies) {
      // The error may be one reply of an EXEC's, or that of a client which this command unblocked.
      const error = /^-(.*)/m.exec(new Slice(reply.view()).latin1())?.[1];
      if (error !== undefined)
        throw new Divergence(`cannot apply its ${quoted(args[0], 64)}: ${userText(core, error)}`);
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
