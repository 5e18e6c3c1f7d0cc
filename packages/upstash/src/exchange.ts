import type { Slice } from '@russet/bytes';
import {
  type Cancel,
  Client,
  type Core,
  dispatch,
  KeyLocking,
  NO_TRANSPORT,
  realTimers,
  stopwatch,
} from '@russet/keyspace/host';
import { AppendLog } from '@russet/storage';
import { MAX_REPLY_BYTES, type Peer, type Policy } from './policy';

/** As on a socket, a long pipeline lets others have a turn. */
const TURN_MS = 2;

const nextTurn = () => new Promise<void>((resolve) => realTimers.soon(resolve));

/** One request's client, which no other request ever sees. Closing the client ends all that waits on it. */
export class Exchange {
  readonly client: Client;
  /** Resolves when the client is closed. */
  readonly ended: Promise<undefined>;
  readonly cancelTimeout: Cancel;
  hasTimedOut = false;
  /** The engine's count of changes after the last command. */
  changesSeen = 0;
  /** Called in the middle of commands, so it must only take note. */
  onWake = () => {};
  private turnEnd = stopwatch() + TURN_MS;

  constructor(
    core: Core,
    readonly policy: Policy,
    /** Held, as its signal follows the caller's only while the request lives. */
    readonly request: Request,
    peer: Peer,
  ) {
    const abort = () => this.client.close();
    let close = () => {};
    this.ended = new Promise((resolve) => {
      close = () => {
        this.cancelTimeout();
        request.signal.removeEventListener('abort', abort);
        resolve(undefined);
        this.onWake();
      };
    });
    this.client = new Client(core, 'normal', { ...NO_TRANSPORT, ...peer, wake: () => this.onWake(), close });
    this.client.username = policy.user;
    this.client.isAuthenticated = true;
    this.client.reply.limit = MAX_REPLY_BYTES;
    core.use(KeyLocking).clients.add(this.client);
    request.signal.addEventListener('abort', abort);
    this.cancelTimeout = realTimers.after(policy.timeout, () => {
      this.hasTimedOut = true;
      abort();
    });
  }

  /** Why there is no response, once the client has been closed from outside. */
  get loss(): unknown {
    const { signal } = this.request;
    return signal.aborted ? signal.reason : new Error('The connection is closed');
  }

  /** Adds one reply to `client.reply`. Throws `loss` if the client is closed first, unless that is for the time limit. */
  async run(args: Slice[]): Promise<void> {
    if (stopwatch() > this.turnEnd) {
      await nextTurn();
      this.turnEnd = stopwatch() + TURN_MS;
    }
    if (await this.tryToRun(args)) return;
    if (!this.hasTimedOut) throw this.loss;
    this.client.reply.error(`ERR the request timed out after ${this.policy.timeout} ms`);
  }

  /** The replies so far, once the AOF has what they acknowledge. The wait lets requests share one write. */
  async takeReplies(): Promise<Uint8Array> {
    const { core, reply } = this.client;
    await nextTurn();
    if (core.isClosed) throw this.loss;
    const log = core.peek(AppendLog);
    if (log?.hasUnwritten) log.write();
    core.stats.outputBytes += reply.length;
    return reply.take();
  }

  private async tryToRun(args: Slice[]): Promise<boolean> {
    const { client } = this;
    for (let next: Slice[] | undefined = args; next !== undefined; next = client.postponed) {
      if (client.closesAfterReply) return false;
      client.core.clock.catchUp();
      client.markActive();
      client.postponed = undefined;
      dispatch(client, next);
      while (client.isSuspended && !client.closesAfterReply)
        await new Promise<void>((resolve) => {
          this.onWake = resolve;
        });
      if (client.isSuspended) return false;
    }
    this.changesSeen = client.core.changes;
    return true;
  }
}
