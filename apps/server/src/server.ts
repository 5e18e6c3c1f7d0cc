import { type Core, Engine } from '@russet/keyspace/host';
import { Faults } from './faults';
import { Listeners, port } from './network/listeners';
import { Shutdown } from './persistence/shutdown';
import { Storage } from './persistence/storage';
import { followConfiguredPrimary } from './replication';
import { StartupError } from './startup-error';

/** A running server. */
export class RussetServer implements AsyncDisposable {
  /** The same data as its clients see, with no socket in between. */
  readonly engine: Engine;

  private constructor(private readonly core: Core) {
    this.engine = new Engine(core);
  }

  /** Opens the files and sockets of a configured engine. */
  static async start(core: Core, anyPort: boolean): Promise<RussetServer> {
    const server = new RussetServer(core);
    try {
      openFiles(core);
      await core.use(Listeners).open(anyPort);
      followConfiguredPrimary(core);
    } catch (error) {
      core.use(Shutdown).close();
      throw error;
    }
    return server;
  }

  /** Failures on demand, for tests. */
  get faults(): Faults {
    return this.core.use(Faults);
  }

  get port(): number {
    return this.core.config.get(port);
  }

  get url(): string {
    return this.core.use(Listeners).urlOf('redis', this.port);
  }

  /** Finishes the files and stops. It rejects if data could not be saved, but stops all the same. */
  async close(): Promise<void> {
    this.core.use(Shutdown).force();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function openFiles(core: Core): void {
  try {
    core.use(Storage).open();
  } catch (cause) {
    throw new StartupError((cause as Error).message, { cause });
  }
}
