import { Slice } from '@russet/bytes';
import {
  type Attempt,
  type Cancel,
  Client,
  CommandError,
  type Core,
  dispatch,
  realTimers,
  Stage,
} from '@russet/keyspace/host';
import { settingText } from '@russet/storage';
import { Listeners } from './network/listeners';

/** A command's name in any case, a pattern for its words joined by spaces, or a test of its words. */
export type CommandMatcher = string | RegExp | ((command: string[]) => boolean);

export interface FaultOptions {
  /** How many commands to affect. The default is all, until the fault is removed. */
  times?: number;
}

interface Fault {
  matcher: CommandMatcher;
  remaining: number;
  strike(client: Client): 'postpone';
}

const MAX_DELAY = 2 ** 31 - 1;

function checkDuration(milliseconds: number): void {
  if (!(milliseconds >= 0 && milliseconds <= MAX_DELAY))
    throw new RangeError(`Not a duration in milliseconds: ${milliseconds}`);
}

function fullNameOf(command: string): string {
  return command.toLowerCase().replace(' ', '|');
}

function matches(matcher: CommandMatcher, { command, args }: Attempt): boolean {
  if (typeof matcher === 'string')
    return [command.fullName, command.parent?.name].includes(fullNameOf(matcher));
  return typeof matcher === 'function' ? matcher(args.map(String)) : args.join(' ').search(matcher) >= 0;
}

/**
 * Failures on demand, for testing how an application copes. They strike clients on sockets, never
 * `server.engine`. `fail`, `delay` and `drop` each return a function that removes the fault.
 */
export class Faults {
  private readonly faults = new Set<Fault>();
  private readonly timers = new Map<Client, Cancel>();
  /** Clients whose next command has been delayed already. */
  private readonly served = new Set<Client>();
  private readonly closing = new AbortController();
  private restarting: Promise<void> | undefined = undefined;

  /** @internal */
  constructor(private readonly core: Core) {
    core.hooks.clientClosed.listen((client) => {
      this.timers.get(client)?.();
      this.timers.delete(client);
      this.served.delete(client);
    });
    core.hooks.closed.listen(() => this.closing.abort());
  }

  /** Matching commands get an error, and do not run. */
  fail(
    matcher: CommandMatcher,
    { error = 'ERR injected failure', times }: FaultOptions & { error?: string } = {},
  ): () => void {
    return this.add(matcher, times, () => {
      throw new CommandError(settingText(error));
    });
  }

  /** Matching commands wait before they run, in real time, holding up the rest of their connection. */
  delay(matcher: CommandMatcher, milliseconds: number, { times }: FaultOptions = {}): () => void {
    checkDuration(milliseconds);
    return this.add(matcher, times, (client) => {
      const resume = () => {
        this.timers.delete(client);
        if (this.faults.size > 0) this.served.add(client);
        client.resume();
      };
      this.timers.set(client, realTimers.after(milliseconds, resume));
      return 'postpone';
    });
  }

  /** A matching command closes its connection, and does not run. */
  drop(matcher: CommandMatcher, { times }: FaultOptions = {}): () => void {
    return this.add(matcher, times, (client) => {
      client.closesAfterReply = true;
      return 'postpone';
    });
  }

  /** Closes every connection now. */
  dropConnections(): void {
    for (const client of this.core.clients.values()) if (!client.isTrusted) client.close();
  }

  /** Goes down and comes back on the same port. The data stays; as after a real restart, cached scripts do not. */
  async restart({ downtime = 0 } = {}): Promise<void> {
    checkDuration(downtime);
    if (this.core.depth > 0) throw new Error('Cannot restart while a script is running');
    this.restarting ??= this.goDownFor(downtime).finally(() => {
      this.restarting = undefined;
    });
    await this.restarting;
  }

  /** Removes every fault. */
  clear(): void {
    for (const fault of this.faults) this.remove(fault);
  }

  private async goDownFor(downtime: number): Promise<void> {
    const { core } = this;
    const listeners = core.use(Listeners);
    listeners.close();
    this.dropConnections();
    // Like a starting server's, this client is unlisted, and no pause or password holds it back.
    const client = new Client(core, 'aof');
    for (const words of [
      ['CLIENT', 'UNPAUSE'],
      ['SCRIPT', 'FLUSH'],
    ])
      dispatch(client, words.map(Slice.from));
    // Closing the server cuts the wait short.
    await realTimers.sleep(downtime, this.closing.signal).catch(() => {});
    if (!core.isClosed) await listeners.open();
    if (core.isClosed) listeners.close();
  }

  private add(matcher: CommandMatcher, times: number | undefined, strike: Fault['strike']): () => void {
    if (typeof matcher === 'string' && this.core.catalog.named(fullNameOf(matcher)) === undefined)
      throw new TypeError(`There is no command named '${matcher}'; a RegExp can match arguments too`);
    if (times !== undefined && !(times >= 1 && Math.floor(times) === times))
      throw new RangeError(`times must be a positive integer, not ${times}`);
    const fault = { matcher, remaining: times ?? Number.POSITIVE_INFINITY, strike };
    this.faults.add(fault);
    this.core.admission.set(Stage.InjectedFault, this.check);
    return () => this.remove(fault);
  }

  private remove(fault: Fault): void {
    this.faults.delete(fault);
    if (this.faults.size > 0) return;
    this.core.admission.set(Stage.InjectedFault, undefined);
    this.served.clear();
  }

  private readonly check = (attempt: Attempt): 'postpone' | undefined => {
    if (attempt.client.isTrusted || this.served.delete(attempt.client)) return;
    const fault = [...this.faults].find(({ matcher }) => matches(matcher, attempt));
    if (fault !== undefined && --fault.remaining === 0) this.remove(fault);
    return fault?.strike(attempt.client);
  };
}
