import type { Socket } from 'node:net';
import { Client, type Core, NO_TRANSPORT, realTimers, stopwatch } from '@russet/keyspace/host';
import { encodeCommand } from '@russet/resp';
import { AppendLog, receiveSnapshot } from '@russet/storage';
import { port } from '../network/listeners';
import { tlsPort } from '../network/tls';
import type { History } from './history';
import { LinkReader, unexpectedReply } from './link-reader';
import { whenWritable } from './outbound';
import { nextTurn, paced, TURN_MS } from './pacing';
import { Replicas } from './replicas';
import { announcedHost, announcedPort, linkTimeout, primaryPassword, primaryUser, usesTls } from './settings';
import { Divergence, StreamApplier } from './stream-applier';

/** Valkey sends a replica no snapshot that is newer than the release it names. This one's can be read here. */
const VALKEY_RELEASE = '9.0.0';

/** One connection to the primary, from its handshake until it fails. */
export class PrimaryLink {
  /** In ROLE's words. */
  state: 'handshake' | 'sync' | 'connected' = 'handshake';
  readonly reader: LinkReader;
  private readonly history: History;
  private durableOffset = -1;
  /** An offset that is durable once the AOF is synced up to `position`. */
  private awaitingSync: { offset: number; position: number } | undefined = undefined;

  constructor(
    private readonly core: Core,
    private readonly socket: Socket,
    /** Aborted when this server no longer follows that primary. */
    private readonly signal: AbortSignal,
  ) {
    this.history = core.use(Replicas).history;
    this.reader = new LinkReader(socket);
  }

  /** Ends only by rejecting. `onUp` is called once the data is the primary's. */
  async run(onUp: () => void): Promise<never> {
    const stopTicking = realTimers.every(1000, () => this.tick());
    try {
      await this.introduce();
      await this.synchronise();
      this.state = 'connected';
      onUp();
      return await this.followStream();
    } finally {
      stopTicking();
      this.socket.destroy();
    }
  }

  acknowledge(): void {
    if (this.state !== 'connected') return;
    const durable = this.core.use(AppendLog).isOn ? ['FACK', this.updateDurableOffset()] : [];
    this.send('REPLCONF', 'ACK', this.history.offset, ...durable);
  }

  private async introduce(): Promise<void> {
    const { config } = this.core;
    const [user, password, host] = [primaryUser, primaryPassword, announcedHost].map((each) =>
      config.get(each),
    );
    if (password !== '') {
      const reply = await this.ask('AUTH', ...(user === '' ? [] : [user]), password);
      // Only the code is shown, since an error can quote its command.
      if (reply !== '+OK')
        throw new Error(`the primary refused masterauth (${reply.slice(1).split(' ', 1)})`);
    }
    // A primary that refuses these can still be followed.
    const ownPort = config.get(announcedPort) || config.get(config.get(usesTls) ? tlsPort : port);
    await this.ask('REPLCONF', 'listening-port', ownPort);
    if (host !== '') await this.ask('REPLCONF', 'ip-address', host);
    await this.ask('REPLCONF', 'capa', 'eof', 'capa', 'psync2');
    await this.ask('REPLCONF', 'version', VALKEY_RELEASE);
  }

  private async synchronise(): Promise<void> {
    const { core, history, signal } = this;
    const canResume = history.backlog !== undefined;
    const reply = await this.ask('PSYNC', ...(canResume ? [history.id, history.offset + 1] : ['?', -1]));
    signal.throwIfAborted();
    const full = /^\+FULLRESYNC (\w{40}) (\d{1,15})$/.exec(reply);
    const partial = canResume ? /^\+CONTINUE(?: (\w{40}))?$/.exec(reply) : null;
    if (full !== null) {
      this.state = 'sync';
      await this.loadSnapshot(full[1], Number(full[2]));
    } else if (partial !== null) {
      const [, id = history.id] = partial;
      if (id !== history.id) history.branch(id);
      core.log('notice', `Resumed the primary's stream at offset ${history.offset}`);
    } else {
      throw unexpectedReply('its stream', reply);
    }
  }

  /** Until the whole snapshot has been read and found sound, clients see the old data. */
  private loadSnapshot(id: string, offset: number): Promise<void> {
    const { core, history, signal } = this;
    return receiveSnapshot(core, {
      chunks: paced(this.reader.snapshot()),
      whenWritable: (change) => whenWritable(core, signal, change),
      onLoaded({ aux, loadedKeys }) {
        history.adopt(id, offset, Number(aux.get('repl-stream-db') ?? 0));
        core.log('notice', `Loaded ${loadedKeys} keys from the primary`);
      },
    });
  }

  private async followStream(): Promise<never> {
    const { core, history, socket, signal } = this;
    signal.throwIfAborted();
    const db = core.databases[history.streamDatabase];
    if (db === undefined) {
      history.forget();
      throw new Divergence(
        `its stream is in database ${history.streamDatabase}, beyond the "databases" setting`,
      );
    }
    const client = new Client(core, 'primary', {
      ...NO_TRANSPORT,
      address: `${socket.remoteAddress}:${socket.remotePort}`,
      localAddress: `${socket.localAddress}:${socket.localPort}`,
      isLocal: false,
      close: () => socket.destroy(new Error('the link was closed here')),
    });
    client.db = db;
    const applier = new StreamApplier(client, history);
    try {
      this.acknowledge();
      for await (const chunk of paced(this.reader.stream())) {
        core.stats.inputBytes += chunk.length;
        applier.feed(chunk);
        // A few bytes can hold many slow commands.
        while (!(await whenWritable(core, signal, () => this.apply(applier)))) await nextTurn();
      }
      throw new Error('the primary closed the connection');
    } finally {
      client.close();
    }
  }

  private apply(applier: StreamApplier): boolean {
    try {
      return applier.apply(stopwatch() + TURN_MS);
    } catch (cause) {
      // Resuming would skip the command, or repeat half a transaction.
      this.history.forget();
      this.core.use(Replicas).counts.unexpected_error_replies++;
      throw new Divergence(`${(cause as Error).message}; a full sync is needed`, { cause });
    }
  }

  private updateDurableOffset(): number {
    const { position, syncedPosition } = this.core.use(AppendLog);
    const now = { offset: this.history.offset, position };
    const reached = [now, this.awaitingSync].find((each) => each && each.position <= syncedPosition);
    if (reached !== undefined) this.durableOffset = reached.offset;
    if (reached !== undefined || this.awaitingSync === undefined) this.awaitingSync = now;
    return this.durableOffset;
  }

  private tick(): void {
    const seconds = this.core.config.get(linkTimeout);
    const { waitingSince = Number.POSITIVE_INFINITY } = this.reader;
    if (stopwatch() - waitingSince > seconds * 1000)
      this.socket.destroy(new Error(`the primary was silent for ${seconds} seconds`));
    else this.acknowledge();
  }

  private ask(...command: (string | number)[]): Promise<string> {
    this.send(...command);
    return this.reader.line();
  }

  /** Settings hold one byte per character. */
  private send(...command: (string | number)[]): void {
    this.socket.write(encodeCommand(command.map((part) => Buffer.from(String(part), 'latin1'))));
  }
}
