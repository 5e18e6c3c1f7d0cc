import { mkdirSync } from 'node:fs';
import { CommandError, type Core, Engine, Stage } from '@russet/keyspace/host';
import { dir, nativeText, Storage } from '@russet/storage';
import { formClusterIfEnabled } from './cluster/membership';
import { Faults } from './faults';
import { type HttpEndpoint, HttpListener } from './http/listener';
import { Listeners, port } from './network/listeners';
import { Shutdown } from './persistence/shutdown';
import { followConfiguredPrimary } from './replication';
import { StartupError } from './startup-error';

class ServerEngine extends Engine {
  override close(): void {
    this.core.use(Shutdown).force();
  }
}

/** A running server. */
export class RussetServer implements AsyncDisposable {
  /** The same data as its clients see, with no socket in between. Closing it closes the server. */
  readonly engine: Engine;

  private constructor(private readonly core: Core) {
    this.engine = new ServerEngine(core);
  }

  /** @internal The ports open first, so that a second server started by mistake fails before it touches a file. */
  static async start(core: Core, anyPort: boolean, anyTlsPort = false): Promise<RussetServer> {
    const server = new RussetServer(core);
    try {
      formClusterIfEnabled(core);
      onFiles(() => makeFolder(core));
      core.admission.set(Stage.Loading, refuseUntilLoaded);
      await core.use(Listeners).open(anyPort, anyTlsPort);
      onFiles(() => core.use(Storage).open());
      core.admission.set(Stage.Loading, undefined);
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

  /** Where Upstash's REST protocol is served, if it is. */
  get http(): HttpEndpoint | undefined {
    return this.core.use(HttpListener).endpoint;
  }

  /** Finishes the files and stops. It rejects if data could not be saved, but stops all the same. */
  async close(): Promise<void> {
    this.engine.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function refuseUntilLoaded(): never {
  throw new CommandError('LOADING Redis is loading the dataset in memory');
}

function makeFolder({ config }: Core): void {
  if (config.get(dir) !== '') mkdirSync(nativeText(config.get(dir)), { recursive: true });
}

function onFiles(work: () => void): void {
  try {
    work();
  } catch (cause) {
    throw new StartupError((cause as Error).message, { cause });
  }
}
