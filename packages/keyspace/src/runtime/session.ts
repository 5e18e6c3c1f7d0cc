import { OutOfMemoryError } from '@russet/bytes';
import { RequestDecoder, RequestError, type RequestLimits } from '@russet/resp';
import { stopwatch } from '../time/stopwatch';
import type { Client } from './client';
import { dispatch } from './dispatch';
import { lookAhead } from './look-ahead';

const BEFORE_AUTHENTICATION: RequestLimits = {
  maxArguments: 10,
  maxBulkLength: 16384,
  label: 'unauthenticated',
};

/** A turn ends after this much output or time, so that one deep pipeline neither hoards memory nor starves others. */
const TURN_OUTPUT_BYTES = 128 * 1024;
const TURN_MS = 2;
/** What an argument takes of the JavaScript heap, with the lists that commands make of them. */
const ARGUMENT_BYTES = 128;

/** Turns a client's bytes into commands, and runs them in order. The replies gather in `client.reply`. */
export class Session {
  readonly decoder = new RequestDecoder();

  constructor(readonly client: Client) {
    this.decoder.onBatch = (batch, bytes) => lookAhead(client.db, batch, bytes);
    this.decoder.onLongRequest = (count) =>
      client.core.context.heap.ensureScratchRoom(count * ARGUMENT_BYTES);
  }

  /** Takes input, which is read in place until `run` returns. */
  receive(bytes: Uint8Array, start: number, end: number): void {
    this.client.core.stats.inputBytes += end - start;
    this.guard(() => this.decoder.feed(bytes, start, end));
  }

  /** Takes one turn, and says whether it stopped only because the turn was over. */
  run(): boolean {
    this.client.core.clock.catchUp();
    this.client.markActive();
    let hasMore = false;
    this.guard(() => {
      hasMore = this.runCommands();
      this.decoder.detach();
    });
    return hasMore;
  }

  private runCommands(): boolean {
    const { client, decoder } = this;
    const turnEnd = stopwatch() + TURN_MS;
    while (!client.isSuspended && !client.closesAfterReply) {
      if (client.commandEndedAt > turnEnd || client.reply.length > TURN_OUTPUT_BYTES)
        return decoder.input.length > 0;
      decoder.limits = client.isAuthenticated ? client.core.requestLimits : BEFORE_AUTHENTICATION;
      const args = client.postponed ?? decoder.next();
      if (args === undefined) break;
      client.postponed = undefined;
      dispatch(client, args);
    }
    return false;
  }

  private guard(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (error instanceof RequestError) this.client.replyError(`ERR ${error.message}`);
      else if (error instanceof OutOfMemoryError) this.client.replyError(`OOM ${error.message}`);
      else throw error;
      this.client.closesAfterReply = true;
    }
  }
}
