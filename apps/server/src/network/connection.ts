import type { Socket } from 'node:net';
import { Client, type Core, type Job, Next, Session, stopwatch, type Transport } from '@russet/keyspace/host';
import { Inbox } from './inbox';
import { Outbox } from './outbox';
import { bytesTaken, descriptorOf, HAS_RAW_SOCKETS, readIntoSharedBuffer, writeAtOnce } from './raw-socket';
import { clientQueryBufferLimit, outputLimitOf } from './settings';

/**
 * With this much unsent, a client's commands wait until it has read some. Its input is still taken
 * in, since many clients write a whole pipeline before they read any of it.
 */
const BACK_PRESSURE_BYTES = 4 * 1024 * 1024;

/**
 * Smaller replies wait for the end of the event loop's turn. Each write may have to wake its client, which costs more
 * than the write, and a burst of them wakes it once.
 */
const EAGER_REPLY_BYTES = 8 * 1024;

export interface Peer {
  address: string;
  localAddress: string;
  isLocal: boolean;
}

/** One accepted socket, carrying one client. */
export class Connection implements Transport, Job {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly client: Client;
  readonly socket: Socket;
  isInOutbox = false;
  isScheduled = false;
  /** Whether it may have input to go on with. */
  isWoken = false;
  readonly session: Session;
  private readonly inbox: Inbox;
  private readonly outbox: Outbox;
  private readonly isRaw: boolean;
  private readonly descriptor: number;
  /** Its last turn ended with commands left to run. */
  private hasBacklog = false;
  private hasPeerEnded = false;
  private overSoftLimitSince = 0;
  private heldOutput = 0;
  private lastBytesTaken = 0;

  constructor(
    private readonly core: Core,
    accepted: Socket,
    peer: Peer,
  ) {
    this.address = peer.address;
    this.localAddress = peer.localAddress;
    this.isLocal = peer.isLocal;
    this.inbox = core.use(Inbox);
    this.outbox = core.use(Outbox);
    this.client = new Client(core, 'normal', this);
    this.session = new Session(this.client);
    this.isRaw = HAS_RAW_SOCKETS && !('encrypted' in accepted);
    this.socket = this.startReading(accepted);
    this.descriptor = this.isRaw ? descriptorOf(this.socket) : -1;
    this.socket.on('drain', () => this.wake());
    this.socket.on('error', (error) => core.log('verbose', `Connection ${this.address}: ${error.message}`));
    this.socket.on('close', () => {
      this.inbox.run();
      this.client.close();
    });
    this.socket.on('end', () => {
      this.inbox.run();
      this.hasPeerEnded = true;
      this.send();
    });
  }

  get pendingInput(): number {
    return this.session.decoder.input.length;
  }

  get pendingOutput(): number {
    return this.socket.writableLength + this.heldOutput;
  }

  wake(): void {
    this.isWoken = true;
    this.outbox.add(this);
  }

  close(): void {
    if (!this.socket.writableEnded) this.socket.destroy();
  }

  /** Gives the client one turn. */
  runInput(): void {
    this.isWoken = false;
    if (this.client.isClosed) return;
    if (this.pendingOutput > BACK_PRESSURE_BYTES && this.client.kind === 'normal') {
      this.session.decoder.detach();
      this.setBacklog(false);
    } else {
      this.setBacklog(this.session.run());
    }
  }

  /** Its turn after new input. */
  runReceived(): void {
    if (this.client.isClosed) return;
    this.runInput();
    const held = this.pendingInput + (this.client.transaction?.bytes ?? 0);
    if (held > 0 && held > this.core.config.get(clientQueryBufferLimit)) {
      this.core.stats.queryBufferDisconnections++;
      this.drop('its query buffer limit');
    }
    if (this.client.reply.length > EAGER_REPLY_BYTES) this.send();
  }

  /** Sends the replies so far, unless they must wait for the AOF. */
  send(): void {
    const { client } = this;
    if (client.isClosed) return;
    if (!this.outbox.isClear) {
      this.wake();
    } else if (!this.writeReplies()) {
      this.dropForOutput();
    } else if (client.closesAfterReply || (this.hasPeerEnded && !this.owesReplies())) {
      this.socket.destroySoon();
      client.close();
    }
  }

  /** Counts bytes that wait for this connection elsewhere, as a replica's do in the backlog, against its limits. */
  holdOutput(size: number): void {
    this.heldOutput = size;
    if (size === 0) this.overSoftLimitSince = 0;
    else if (this.isOverOutputLimit()) this.dropForOutput();
    else this.core.background.schedule(this);
  }

  /** Watches output that waits: reading it is activity, and the soft limit runs out even if nothing is added. */
  run(): Next {
    const { client } = this;
    if (client.isClosed) return Next.Done;
    const taken = bytesTaken(this.socket);
    if (taken !== this.lastBytesTaken) client.lastActiveAt = this.core.now;
    this.lastBytesTaken = taken;
    // What is in a replica's socket is bounded, and may be its snapshot.
    if (client.kind === 'replica' && this.heldOutput === 0) return Next.Done;
    if (this.isOverOutputLimit()) this.dropForOutput();
    return this.pendingOutput > 0 ? Next.Later : Next.Done;
  }

  /** Says whether the output is within its limits. */
  private writeReplies(): boolean {
    const { socket } = this;
    const { reply } = this.client;
    if (reply.overflowed || reply.length === 0) return !reply.overflowed;
    this.core.stats.outputBytes += reply.length;
    const { bytes, length } = reply;
    // A destroyed socket's descriptor may be another's already.
    const sent =
      socket.destroyed || socket.writableLength > 0 ? 0 : writeAtOnce(this.descriptor, bytes, length);
    // The socket holds on to what it is given, so that is a copy, unless the buffer is too large to reuse anyway.
    if (length > BACK_PRESSURE_BYTES) socket.write(reply.take().subarray(sent));
    else if (sent < length) socket.write(bytes.slice(sent, length));
    reply.clear();
    if (sent < length) this.core.background.schedule(this);
    if (sent === length && this.heldOutput === 0) this.overSoftLimitSince = 0;
    return sent === length || !this.isOverOutputLimit();
  }

  private startReading(accepted: Socket): Socket {
    if (this.isRaw) return readIntoSharedBuffer(accepted, (bytes, length) => this.receive(bytes, length));
    return accepted.on('data', (data: Buffer) =>
      this.receive(new Uint8Array(data.buffer, data.byteOffset, data.length), data.length),
    );
  }

  private receive(bytes: Uint8Array, length: number): void {
    if (this.client.closesAfterReply) return;
    this.outbox.add(this);
    this.inbox.take(this, bytes, length);
  }

  /** While there is a backlog, the kernel holds further input. */
  private setBacklog(hasBacklog: boolean): void {
    if (hasBacklog) this.wake();
    if (hasBacklog === this.hasBacklog) return;
    this.hasBacklog = hasBacklog;
    if (hasBacklog) this.socket.pause();
    else this.socket.resume();
  }

  /** A peer that has stopped writing may still be reading, but one that is blocked is taken to be gone. */
  private owesReplies(): boolean {
    if (this.client.isSuspended)
      return this.client.waiter === undefined && this.client.postponed === undefined;
    return this.hasBacklog || (this.pendingInput > 0 && this.pendingOutput > BACK_PRESSURE_BYTES);
  }

  private isOverOutputLimit(): boolean {
    const { hard, soft, softSeconds } = outputLimitOf(this.client);
    const size = this.pendingOutput;
    if (soft === 0 || size < soft) this.overSoftLimitSince = 0;
    else this.overSoftLimitSince ||= stopwatch();
    const hasLingered =
      this.overSoftLimitSince > 0 && stopwatch() - this.overSoftLimitSince > softSeconds * 1000;
    return hasLingered || (hard > 0 && size >= hard);
  }

  private dropForOutput(): void {
    this.core.stats.outputBufferDisconnections++;
    this.drop('its output buffer limit');
  }

  private drop(limit: string): void {
    this.core.log('warning', `Closing client ${this.client.id} (${this.address}): it passed ${limit}`);
    this.client.close();
  }
}
