import { createReadStream } from 'node:fs';
import { Duplex } from 'node:stream';
import { Slice } from '@russet/bytes';
import { Client, type Core, RdbLoader, Session } from '@russet/keyspace/host';
import { createEngine } from '@russet/keyspace/node';
import { withModules } from '../common/modules';
import { reasonOf } from '../common/output';
import type { Target } from './session';

/** An engine in this process, empty or filled from a file. */
export async function embeddedTarget(file: string | undefined): Promise<Target> {
  const { core } = createEngine(withModules({ config: { 'enable-debug-command': 'yes' } }));
  if (file !== undefined) {
    const loader = new RdbLoader(core);
    try {
      for await (const chunk of createReadStream(file)) loader.feed(chunk);
      loader.finish();
    } catch (cause) {
      throw new Error(`Could not load ${file}: ${reasonOf(cause)}`, { cause });
    }
  }
  return { name: 'embedded', open: async () => new EngineStream(core) };
}

/** A client of the engine that behaves as a socket does, so that the shell treats both alike. */
class EngineStream extends Duplex {
  private readonly session: Session;
  /** The write whose commands are still running. */
  private finishWrite: (() => void) | undefined;
  /** The engine's own timers do not keep a process alive, but a blocked command must. */
  private readonly keepAlive = setInterval(() => {}, 2 ** 30);

  constructor(core: Core) {
    super();
    const transport = {
      address: 'embedded:0',
      localAddress: 'embedded:0',
      isLocal: true,
      pendingInput: 0,
      pendingOutput: 0,
      wake: () => setImmediate(() => this.takeTurn()),
      close: () => this.push(null),
    };
    this.session = new Session(new Client(core, 'normal', transport));
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.session.receive(Slice.from(chunk).bytes, 0, chunk.length);
    this.finishWrite = done;
    this.takeTurn();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearInterval(this.keepAlive);
    this.session.client.close();
    done(error);
  }

  private takeTurn(): void {
    const { client } = this.session;
    if (client.isClosed) return;
    const hasMore = this.session.run();
    if (client.reply.overflowed) {
      this.destroy(new Error('The reply is too large'));
      return;
    }
    if (client.reply.length > 0) this.push(client.reply.take());
    if (client.closesAfterReply) {
      client.close();
    } else if (hasMore) {
      client.transport.wake();
    } else if (this.finishWrite) {
      // Not at once, or a long repeat would shut out timers and Ctrl-C.
      setImmediate(this.finishWrite);
      this.finishWrite = undefined;
    }
  }
}
