import { OutOfMemoryError } from '@russet/bytes';
import { RequestBatch, RequestDecoder, RequestError, type RequestLimits } from '@russet/resp';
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
/** The clock counts whole milliseconds, so commands this close together share one reading of it. */
const HELD_TIME_MS = 0.05;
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

  /** Warms the cache for the next requests of all at once. It leaves out those whose input is not in `bytes`. */
  static lookAheadTogether(owners: readonly { session: Session }[], bytes: Uint8Array): void {
    const { db, core } = owners[0].session.client;
    const together = core.reuse(RequestBatch);
    together.size = 0;
    for (const { session } of owners) {
      const { client, decoder } = session;
      session.setLimits();
      const batch = client.db === db && decoder.input.bytes === bytes ? decoder.peekBatch() : undefined;
      if (batch === undefined || together.append(batch)) continue;
      lookAhead(db, together, bytes);
      together.size = 0;
      together.append(batch);
    }
    lookAhead(db, together, bytes);
  }

  /** Takes input, which is read in place until `run` returns. */
  receive(bytes: Uint8Array, start: number, end: number): void {
    this.client.core.stats.inputBytes += end - start;
    try {
      this.decoder.feed(bytes, start, end);
    } catch (error) {
      this.giveUp(error);
    }
  }

  /** Takes one turn, and says whether it stopped only because the turn was over. */
  run(): boolean {
    const { client } = this;
    client.core.clock.catchUp();
    client.markActive();
    client.core.holdTime(client.lastActiveAt);
    try {
      const hasMore = this.runCommands();
      this.decoder.detach();
      return hasMore;
    } catch (error) {
      this.giveUp(error);
      return false;
    } finally {
      client.core.holdTime(undefined);
    }
  }

  private runCommands(): boolean {
    const { client, decoder } = this;
    const { core } = client;
    const started = stopwatch();
    let heldUntil = started + HELD_TIME_MS;
    while (!client.isSuspended && !client.closesAfterReply) {
      const { commandEndedAt } = client;
      if (commandEndedAt > started + TURN_MS || client.reply.length > TURN_OUTPUT_BYTES)
        return decoder.input.length > 0;
      if (commandEndedAt > heldUntil) {
        core.holdTime(core.clock.now());
        heldUntil = commandEndedAt + HELD_TIME_MS;
      }
      this.setLimits();
      const args = client.postponed ?? decoder.next();
      if (args === undefined) break;
      client.postponed = undefined;
      dispatch(client, args);
    }
    return false;
  }

  private setLimits(): void {
    this.decoder.limits = this.client.isAuthenticated
      ? this.client.core.requestLimits
      : BEFORE_AUTHENTICATION;
  }

  private giveUp(error: unknown): void {
    if (error instanceof RequestError) this.client.replyError(`ERR ${error.message}`);
    else if (error instanceof OutOfMemoryError) this.client.replyError(`OOM ${error.message}`);
    else throw error;
    this.client.closesAfterReply = true;
  }
}
