import { Buffer } from 'node:buffer';
import { Duplex } from 'node:stream';
import { Client, type Core, NO_TRANSPORT, realTimers, Session } from '@russet/keyspace/host';

const TURNS_IN_A_ROW = 1000;

/**
 * Turns are microtasks, so that a chain of commands finishes within one step of a runner's fake timers. Now and then
 * the event loop gets a turn too, or a loop that polls a key would starve the timer that sets it.
 */
class Turns {
  private taken = 0;

  take(turn: () => void): void {
    if (this.taken++ === 0)
      realTimers.soon(() => {
        this.taken = 0;
      });
    if (this.taken > TURNS_IN_A_ROW) realTimers.soon(turn);
    else realTimers.microtask(turn);
  }
}

/** What ioredis takes for a socket. The far end is a client of an engine in this process. */
export class EngineSocket extends Duplex {
  connecting = true;
  private session: Session | undefined = undefined;
  private input: Buffer[] = [];
  private hasTurn = false;

  /** Connecting takes a turn of the event loop, since apps count on that to listen for `ready`. */
  constructor(findCore: () => Core) {
    super({ allowHalfOpen: false });
    realTimers.soon(() => (this.writable ? this.open(findCore()) : this.destroy()));
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  setTimeout(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.input.push(chunk);
    this.wake();
    done();
  }

  override _final(done: () => void): void {
    this.wake();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.session?.client.close();
    done(error);
  }

  private open(core: Core): void {
    const wake = () => this.wake();
    const addresses = { address: `127.0.0.1:${core.lastClientId + 1}`, localAddress: '127.0.0.1:0' };
    core.stats.connectionsReceived++;
    this.session = new Session(
      new Client(core, 'normal', { ...NO_TRANSPORT, ...addresses, wake, close: wake }),
    );
    this.connecting = false;
    this.emit('connect');
    this.emit('secureConnect');
  }

  private wake(): void {
    const { session } = this;
    if (this.hasTurn || session === undefined) return;
    this.hasTurn = true;
    session.client.core.use(Turns).take(() => {
      this.hasTurn = false;
      if (session.client.isClosed) this.hangUp();
      else this.serve(session);
    });
  }

  private serve(session: Session): void {
    const { client } = session;
    const input = new Uint8Array(Buffer.concat(this.input.splice(0)));
    if (input.length > 0) session.receive(input, 0, input.length);
    const hasMore = session.run();
    const { reply } = client;
    const output = Buffer.from(reply.bytes.subarray(0, reply.overflowed ? 0 : reply.length));
    if (reply.overflowed || client.closesAfterReply || (this.writableEnded && !hasMore)) client.close();
    else if (hasMore) this.wake();
    reply.clear();
    client.core.stats.outputBytes += output.length;
    // Last, since it runs the app's listeners.
    if (output.length > 0) this.push(output);
  }

  private hangUp(): void {
    this.input = [];
    this.push(null);
    this.resume();
  }
}
