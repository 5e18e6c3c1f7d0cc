import { type Cancel, CommandError, type Core, realTimers, stopwatch } from '@russet/keyspace/host';
import type { CommandArgument } from '@russet/resp';
import { connect, ServerError, type Client as Target } from '@russet/resp/client';
import { connectOptions, type Endpoint } from './outbound';

const KEPT_MS = 10_000;
const MAX_KEPT = 64;

export interface Destination extends Endpoint {
  database: number;
  timeout: number;
  /** The arguments of AUTH, with one character per byte. */
  credentials: string[];
}

interface Kept {
  target: Target;
  cancelDrop?: Cancel;
}

/** MIGRATE's connections, kept for a few seconds since keys tend to be moved in long series. */
export class MigrationTargets {
  private readonly kept = new Map<string, Kept>();
  private connecting: AbortController | undefined = undefined;

  constructor(private readonly core: Core) {
    core.hooks.closed.listen(() => {
      this.connecting?.abort();
      for (const name of this.kept.keys()) this.drop(name);
    });
  }

  get size(): number {
    return this.kept.size;
  }

  /**
   * Runs commands at the destination, one call at a time. Each result is undefined, or the message of an
   * error reply. Throws `CommandError` if it is not known what ran.
   */
  async send(destination: Destination, commands: CommandArgument[][]): Promise<(string | undefined)[]> {
    const { host, port, timeout, credentials, database } = destination;
    const name = JSON.stringify([host, port, timeout, credentials]);
    const wasKept = this.kept.has(name);
    const kept = this.kept.get(name) ?? (await this.open(name, destination));
    const refusalOf = (error: Error) =>
      error instanceof ServerError ? error.message : Promise.reject(error);
    const run = (batch: CommandArgument[][]) =>
      Promise.all(batch.map((command) => kept.target.send(command).then(() => undefined, refusalOf)));
    const login = ['AUTH', ...credentials.map((text) => Buffer.from(text, 'latin1'))];
    const startedAt = stopwatch();
    let isOpened = false;
    kept.cancelDrop?.();
    try {
      // Nothing is written until these have succeeded, or it could land in the wrong database.
      const opening = await run([...(credentials.length > 0 ? [login] : []), ['SELECT', database]]);
      const refusal = opening.find((each) => each !== undefined);
      isOpened = true;
      const results = refusal === undefined ? await run(commands) : commands.map(() => refusal);
      kept.cancelDrop = realTimers.after(KEPT_MS, () => this.drop(name));
      return results;
    } catch {
      this.drop(name);
      const wasStale = wasKept && !isOpened && stopwatch() - startedAt < timeout / 2;
      if (wasStale) return this.send(destination, commands);
      throw new CommandError('IOERR error or timeout reading to target instance');
    }
  }

  private async open(name: string, destination: Destination): Promise<Kept> {
    const { core } = this;
    const ending = new AbortController();
    this.connecting = ending;
    if (core.isClosed) ending.abort();
    try {
      const { timeout } = destination;
      const target = await connect({ ...connectOptions(core, destination), timeout, signal: ending.signal });
      const [oldest] = this.kept.keys();
      if (this.kept.size === MAX_KEPT) this.drop(oldest);
      const kept = { target };
      this.kept.set(name, kept);
      return kept;
    } catch (error) {
      core.log('verbose', `MIGRATE could not connect: ${(error as Error).message}`);
      throw new CommandError('IOERR error or timeout connecting to the client');
    }
  }

  private drop(name: string): void {
    const kept = this.kept.get(name);
    kept?.cancelDrop?.();
    kept?.target.close();
    this.kept.delete(name);
  }
}
