import {
  type Core,
  Libraries,
  randomHex,
  rdbOptions,
  type SaveOptions,
  stopwatch,
} from '@russet/keyspace/host';
import { RdbWriter } from '@russet/rdb';
import { type SaveJob, SaveQueue } from '@russet/storage';
import type { Connection } from '../network/connection';
import type { History } from './history';
import { backlogSize, linkTimeout } from './settings';

/** No more is handed to a socket that holds this much. */
const SOCKET_BYTES = 1024 * 1024;
const KEEP_ALIVE = '\n';

/** What a client says of itself with REPLCONF, before it asks for the stream. */
export class Greeting {
  host: string | undefined = undefined;
  port = 0;
  /** It takes a snapshot that ends with a mark, so the length need not be known first. */
  takesEndMark = false;
  takesNewId = false;
  wantsOnlySnapshot = false;
  /** What its snapshot is to hold. */
  contents: 'everything' | 'functions' | 'nothing' = 'everything';
}

/** `queued` for its snapshot, `saving` it, `loading` until it is ready for the stream, then `online`. */
type Phase = 'queued' | 'saving' | 'loading' | 'online';

/** A server that follows this one: it is sent a snapshot if it needs one, then the stream. */
export class Replica implements SaveJob {
  phase: Phase = 'queued';
  /** It has been sent the stream up to here; infinite while it needs none of it. */
  sentOffset = Number.POSITIVE_INFINITY;
  acknowledgedOffset = 0;
  /** How much it has in a synced AOF; -1 without one. */
  durableOffset = -1;
  /** It needs a snapshot, and has not yet shown that it could load one. */
  isUnproven = false;
  /** Its snapshot waits for the next `tick`. */
  private isDeferred = false;
  private acknowledgedAt = stopwatch();
  /** What goes before the stream. */
  private readonly preamble: Uint8Array[] = [];
  private readonly endMark: string | undefined;
  private progress = 0;
  private silentSeconds = 0;
  private readonly core: Core;

  constructor(
    readonly connection: Connection,
    private readonly history: History,
    readonly greeting: Greeting,
    /** PSYNC, as opposed to SYNC: it is told offsets, and acknowledges them. */
    readonly countsOffsets: boolean,
  ) {
    this.core = connection.client.core;
    this.endMark = greeting.takesEndMark ? randomHex(20) : undefined;
    connection.socket.on('drain', () => this.send());
  }

  get host(): string {
    return this.greeting.host ?? this.connection.address.replace(/^\[|\]?:\d+$/g, '');
  }

  get lagSeconds(): number {
    return Math.floor((stopwatch() - this.acknowledgedAt) / 1000);
  }

  get isCongested(): boolean {
    return this.endMark !== undefined && this.preamble.length > 0;
  }

  resumeAt(offset: number): void {
    this.writeText(this.greeting.takesNewId ? `+CONTINUE ${this.history.id}\r\n` : '+CONTINUE\r\n');
    this.sentOffset = offset;
    this.phase = 'online';
    this.send();
  }

  startFullSync(isDeferred: boolean): void {
    this.isUnproven = this.countsOffsets && !this.greeting.wantsOnlySnapshot;
    this.isDeferred = isDeferred;
    if (!isDeferred) this.sendSnapshot();
  }

  /** A snapshot with no keys need not wait its turn. */
  private sendSnapshot(): void {
    const { core } = this;
    const { contents } = this.greeting;
    if (contents === 'everything') {
      core.use(SaveQueue).add(this);
      return;
    }
    const libraries = contents === 'functions' ? core.use(Libraries).sources() : [];
    try {
      const { aux = {} } = this.begin();
      const file = new RdbWriter((chunk) => this.write(chunk), rdbOptions(core));
      for (const [name, value] of Object.entries(aux)) file.aux(name, String(value));
      for (const source of libraries) file.library(source);
      file.end();
      this.end();
    } catch (error) {
      this.abandon(error as Error);
    }
  }

  begin(): SaveOptions {
    const { id, offset } = this.history;
    if (this.countsOffsets) this.writeText(`+FULLRESYNC ${id} ${offset}\r\n`);
    if (this.endMark !== undefined) this.writeText(`$EOF:${this.endMark}\r\n`);
    if (!this.greeting.wantsOnlySnapshot) this.sentOffset = offset;
    this.phase = 'saving';
    return { aux: { 'repl-stream-db': this.history.admitReader(), 'repl-id': id, 'repl-offset': offset } };
  }

  write(chunk: Uint8Array): void {
    this.preamble.push(chunk);
    if (this.endMark !== undefined) this.sendPreamble();
  }

  end(): undefined {
    const { endMark, preamble } = this;
    if (endMark !== undefined) preamble.push(Buffer.from(endMark));
    else this.writeText(`$${preamble.reduce((size, chunk) => size + chunk.length, 0)}\r\n`);
    // The mark is recognised only as the last bytes received, so nothing may follow until it is acknowledged.
    this.phase = endMark === undefined ? 'online' : 'loading';
    this.acknowledgedAt = stopwatch();
    this.send();
  }

  abandon(error?: Error): void {
    if (error !== undefined) this.drop(`its snapshot failed: ${error.message}`);
    else this.connection.client.close();
  }

  acknowledge(offset: number, durableOffset: number): void {
    this.acknowledgedOffset = Math.max(this.acknowledgedOffset, offset);
    this.durableOffset = durableOffset;
    this.isUnproven = false;
    this.acknowledgedAt = stopwatch();
    if (this.phase !== 'loading') return;
    this.phase = 'online';
    this.send();
  }

  /** Sends as much as the socket should hold. */
  send(): void {
    const { connection, history, phase } = this;
    if (!connection.socket.writable || phase === 'queued') return;
    if (phase !== 'saving' || this.endMark !== undefined) this.sendPreamble();
    if (phase !== 'saving' && this.preamble.length === 0) {
      if (this.greeting.wantsOnlySnapshot) connection.socket.destroySoon();
      else if (phase === 'online') this.sendStream();
    }
    // What the backlog keeps anyway does not count against the limit.
    const unsent = history.offset - this.sentOffset;
    connection.holdOutput(unsent > this.core.config.get(backlogSize) ? unsent : 0);
  }

  /** Called each second. */
  tick(): void {
    const { socket } = this.connection;
    if (this.isDeferred) this.startFullSync(false);
    const isWaiting = this.phase === 'queued' || (this.phase === 'saving' && this.endMark === undefined);
    if (isWaiting) this.writeText(KEEP_ALIVE);
    const isInTransfer = this.phase === 'saving' || this.preamble.length > 0;
    const progress = isInTransfer ? socket.bytesWritten : socket.bytesRead;
    const isExcused = isInTransfer ? !this.isSocketFull : isWaiting || !this.countsOffsets;
    this.silentSeconds = isExcused || progress !== this.progress ? 0 : this.silentSeconds + 1;
    this.progress = progress;
    if (this.silentSeconds > this.core.config.get(linkTimeout)) this.drop('it timed out');
  }

  /** Once its client has closed. */
  release(): void {
    this.core.use(SaveQueue).cancel(this);
  }

  private get isSocketFull(): boolean {
    return this.connection.socket.writableLength >= SOCKET_BYTES;
  }

  private sendPreamble(): void {
    while (this.preamble.length > 0 && !this.isSocketFull) this.transmit(this.preamble.shift() as Uint8Array);
  }

  private sendStream(): void {
    const { backlog } = this.history;
    while (backlog !== undefined && this.sentOffset < backlog.end && !this.isSocketFull) {
      const bytes = backlog.read(this.sentOffset);
      this.sentOffset += bytes.length;
      this.transmit(bytes);
    }
  }

  private writeText(text: string): void {
    this.transmit(Buffer.from(text));
  }

  private transmit(bytes: Uint8Array): void {
    this.core.stats.outputBytes += bytes.length;
    this.connection.socket.write(bytes);
  }

  private drop(reason: string): void {
    this.core.log('warning', `Closing the link to the replica at ${this.connection.address}: ${reason}`);
    this.connection.client.close();
  }
}
