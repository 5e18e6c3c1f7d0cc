import { type Core, Engine } from '@russet/keyspace';
import { Faults } from './faults';
import { Listeners, port } from './network/listeners';
import { Outbox } from './network/outbox';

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
      await core.use(Listeners).open(anyPort);
    } catch (error) {
      await server.close();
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

  async close(): Promise<void> {
    this.core.use(Listeners).close();
    this.core.use(Outbox).flush();
    this.engine.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
