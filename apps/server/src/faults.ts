import { setTimeout as sleep } from 'node:timers/promises';
import { type Attempt, type Client, CommandError, Connection, type Core, Stage } from '@russet/keyspace';
import { settingText } from './config/native-text';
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

function matches(matcher: CommandMatcher, { command, args }: Attempt): boolean {
  if (typeof matcher === 'string')
    return [command.fullName, command.parent?.name].includes(matcher.toLowerCase().replace(' ', '|'));
  return typeof matcher === 'function' ? matcher(args.map(String)) : args.join(' ').search(matcher) >= 0;
}

/**
 * Failures on demand, for testing how an application copes. They strike clients on sockets, never
 * `server.engine`. `fail`, `delay` and `drop` each return a function that removes the fault.
 */
export class Faults {
  private readonly faults = new Set<Fault>();
  private readonly timers = new Map<Client, NodeJS.Timeout>();
  /** Clients whose next command has been delayed already. */
  private readonly served = new WeakSet<Client>();

  constructor(private readonly core: Core) {
    core.hooks.clientClosed.listen((client) => {
      clearTimeout(this.timers.get(client));
      this.timers.delete(client);
    });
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
    return this.add(matcher, times, (client) => {
      const resume = () => {
        this.timers.delete(client);
        if (this.faults.size > 0) this.served.add(client);
        client.resume();
      };
      this.timers.set(client, setTimeout(resume, milliseconds));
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
    const listeners = this.core.use(Listeners);
    listeners.close();
    this.dropConnections();
    const connection = new Connection(this.core);
    connection.call('SCRIPT', 'FLUSH');
    connection.close();
    await sleep(downtime);
    if (!this.core.isClosed) await listeners.open();
  }

  /** Removes every fault. */
  clear(): void {
    for (const fault of this.faults) this.remove(fault);
  }

  private add(matcher: CommandMatcher, times: number | undefined, strike: Fault['strike']): () => void {
    const fault = { matcher, remaining: times ?? Number.POSITIVE_INFINITY, strike };
    if (fault.remaining > 0) this.faults.add(fault);
    this.core.admission.set(Stage.InjectedFault, this.check);
    return () => this.remove(fault);
  }

  private remove(fault: Fault): void {
    this.faults.delete(fault);
    if (this.faults.size === 0) this.core.admission.set(Stage.InjectedFault, undefined);
  }

  private readonly check = (attempt: Attempt): 'postpone' | undefined => {
    if (attempt.client.isTrusted || this.served.delete(attempt.client)) return;
    const fault = [...this.faults].find(({ matcher }) => matches(matcher, attempt));
    if (fault !== undefined && --fault.remaining === 0) this.remove(fault);
    return fault?.strike(attempt.client);
  };
}
