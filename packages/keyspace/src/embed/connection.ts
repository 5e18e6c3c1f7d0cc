import { Slice, wordAddressable } from '@russet/bytes/internals';
import { copyArguments } from '../arguments';
import { ReplyError } from '../errors';
import { Client, NO_TRANSPORT, type Transport } from '../runtime/client';
import type { Core } from '../runtime/core';
import { dispatch } from '../runtime/dispatch';
import { realTimers } from '../time/timers';
import type { CallTyping, KnownCommand, ReplyTo } from '../typing/call';
import { type Argument, encodeArguments } from './argument-encoder';
import { asBytes, asText, type Reply, ReplyReader } from './reply';

/** Gets the message and its channel, as UTF-8. */
export type MessageListener<Text = string> = (message: Text, channel: string) => void;

export interface SubscribeOptions {
  /** The name is a glob, as for PSUBSCRIBE. */
  pattern?: boolean;
}

/** May follow the words of a call that waits. */
export interface CallOptions {
  /** Ends the wait, and rejects with its reason. A call that has been served already keeps its reply. */
  signal?: AbortSignal;
}

type WaitingCommand = Argument[] | [...Argument[], CallOptions];

export interface KeyDescription {
  /** As TYPE, OBJECT ENCODING and MEMORY USAGE give them. */
  type: string;
  encoding: string;
  bytes: number;
  /** What the structure's own `describe()` gives: for a large value, its first page. */
  layout: object;
}

const CLOSED = 'The connection is closed';
const CHANGES_CONNECTION = ['connection', 'transactions'];

const SCRATCH_BYTES = 4096;

/** The one synchronous call that an engine can be in, and the room for its arguments. */
class CurrentCall {
  readonly scratch = wordAddressable(SCRATCH_BYTES);
  private isOpen = false;

  constructor(private readonly core: Core) {}

  open(): void {
    if (this.isOpen || this.core.caller !== undefined)
      throw new Error('The engine is in the middle of a command; call it once this callback has returned');
    this.isOpen = true;
  }

  close(): void {
    this.isOpen = false;
  }
}

function trustedClient(core: Core, events: Partial<Pick<Transport, 'wake' | 'close'>> = {}): Client {
  if (core.isClosed) throw new Error(CLOSED);
  const client = new Client(core, 'normal', { ...NO_TRANSPORT, ...events });
  client.isTrusted = true;
  client.isAuthenticated = true;
  return client;
}

/** Runs one command with an empty reply buffer. */
function run(client: Client, args: Slice[]): void {
  const { core } = client;
  core.clock.catchUp();
  client.markActive();
  client.postponed = undefined;
  client.reply.clear();
  // Reading the date is a sixth of a call, so the command shares this reading.
  core.holdTime(client.lastActiveAt);
  try {
    dispatch(client, args);
  } finally {
    core.holdTime(undefined);
  }
}

function takeReply<Text>({ reply }: Client, reader: ReplyReader, decode: (bulk: Slice) => Text): Reply<Text> {
  if (reply.overflowed) {
    reply.overflowed = false;
    throw new RangeError('The reply is larger than 2 GB');
  }
  const value = reply.length === 0 ? null : reader.open(reply.bytes).read(decode);
  reply.clear();
  if (value instanceof ReplyError) throw value;
  return value;
}

/** A connection to an engine in this process, with its own database, transaction and protocol. */
export class Connection {
  private own: Client | undefined = undefined;
  private readonly reader = new ReplyReader();
  /** The clients behind its subscriptions and its waiting calls. */
  private readonly sideClients = new Set<Client>();

  private readonly current: CurrentCall;

  /** @internal */
  readonly core: Core;

  /** @internal */
  constructor(core: Core) {
    this.core = core;
    this.current = core.use(CurrentCall);
  }

  /**
   * Runs a command now. Strings go in and come out as UTF-8, and an error reply is thrown as a `ReplyError`.
   * A blocking command answers at once, as it does inside MULTI.
   */
  call<const Words extends readonly Argument[]>(...command: KnownCommand<Words>): ReplyTo<Words>;
  call(...command: Argument[]): Reply {
    return this.callNow(command, asText);
  }

  /** As `call`, with bulk strings as bytes. */
  callBytes<const Words extends readonly Argument[]>(
    ...command: KnownCommand<Words>
  ): ReplyTo<Words, Uint8Array>;
  callBytes(...command: Argument[]): Reply<Uint8Array> {
    return this.callNow(command, asBytes);
  }

  /** Runs a command that may block. Other calls can go on meanwhile. */
  callAsync<const Words extends Readonly<WaitingCommand>>(
    ...command: KnownCommand<Words, CallOptions>
  ): Promise<ReplyTo<CallTyping.WithoutOptions<Words>>>;
  callAsync(...command: WaitingCommand): Promise<Reply> {
    return this.callWaiting(command, asText);
  }

  callBytesAsync<const Words extends Readonly<WaitingCommand>>(
    ...command: KnownCommand<Words, CallOptions>
  ): Promise<ReplyTo<CallTyping.WithoutOptions<Words>, Uint8Array>>;
  callBytesAsync(...command: WaitingCommand): Promise<Reply<Uint8Array>> {
    return this.callWaiting(command, asBytes);
  }

  /** Returns a function that ends the subscription. Messages arrive in microtasks, after they are published. */
  subscribe(channel: string, listener: MessageListener, options?: SubscribeOptions): () => void {
    return this.listen(channel, listener, asText, options);
  }

  subscribeBytes(
    channel: string,
    listener: MessageListener<Uint8Array>,
    options?: SubscribeOptions,
  ): () => void {
    return this.listen(channel, listener, asBytes, options);
  }

  /** How a key of the selected database is held. It does not count as a use of the key. */
  describe(key: string | Uint8Array): KeyDescription | undefined {
    const { client, core } = this;
    if (client.isClosed) throw new Error(CLOSED);
    return core.atomically(() => {
      const entry = client.db.find(Slice.from(key));
      if (entry === undefined) return undefined;
      const type = core.catalog.types.of(entry);
      return {
        type: type.name,
        encoding: type.encodingName(entry),
        bytes: entry.memoryUsage(),
        layout: type.describe(entry),
      };
    });
  }

  /** Ends its subscriptions, and rejects its waiting calls. */
  close(): void {
    if (this.core.isClosed) return;
    for (const client of [this.client, ...this.sideClients]) client.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** Made on first use, so that a server's unused engine does not show among its clients. */
  private get client(): Client {
    if (this.own === undefined) {
      this.own = trustedClient(this.core);
      this.own.canBlock = false;
    }
    return this.own;
  }

  private callNow<Text>(command: Argument[], decode: (bulk: Slice) => Text): Reply<Text> {
    const { client, current } = this;
    if (client.isClosed) throw new Error(CLOSED);
    current.open();
    try {
      const args = encodeArguments(command, current.scratch);
      refuseSubscribing(args[0]);
      run(client, args);
    } finally {
      current.close();
    }
    refuseWaiting(client);
    if (client.closesAfterReply) client.close();
    return takeReply(client, this.reader, decode);
  }

  private runAlone(client: Client, args: Slice[]): void {
    this.current.open();
    try {
      run(client, args);
    } finally {
      this.current.close();
    }
  }

  private async callWaiting<Text>(
    given: WaitingCommand,
    decode: (bulk: Slice) => Text,
  ): Promise<Reply<Text>> {
    const [command, signal] = splitSignal(given);
    if (signal?.aborted) throw signal.reason;
    const { client: own, core } = this;
    const args = copyArguments(encodeArguments(command));
    const group = core.catalog.resolve(args)?.group ?? '';
    if (own.isClosed || own.transaction !== undefined || CHANGES_CONNECTION.includes(group))
      return this.callNow(command, decode);
    refuseSubscribing(args[0]);
    let onEvent = () => {};
    const client = this.addSideClient(() => onEvent());
    client.db = own.db;
    client.reply.protocol = own.reply.protocol;
    // At once, or the wait could still take an element that nobody would get.
    const abort = () => client.isSuspended && client.close();
    signal?.addEventListener('abort', abort);
    try {
      for (let next: Slice[] | undefined = args; next !== undefined; next = client.postponed) {
        if (signal?.aborted) throw signal.reason;
        this.runAlone(client, next);
        while (client.isSuspended && !client.isClosed)
          await new Promise<void>((resolve) => {
            onEvent = resolve;
          });
        if (client.isSuspended) throw signal?.aborted ? signal.reason : new Error(CLOSED);
      }
      return takeReply(client, this.reader, decode);
    } finally {
      signal?.removeEventListener('abort', abort);
      client.close();
    }
  }

  private listen<Text>(
    name: string,
    listener: MessageListener<Text>,
    decode: (bulk: Slice) => Text,
    options?: SubscribeOptions,
  ) {
    const deliver = () => {
      if (client.reply.length === 0 || client.isClosed) return;
      const bytes = client.reply.take();
      for (const reader = new ReplyReader().open(bytes); reader.offset < bytes.length; ) {
        const [channel, message] = (reader.read((bulk) => bulk.clone()) as Slice[]).slice(-2);
        // A microtask each, so that a listener that throws loses no other message.
        realTimers.microtask(() => client.isClosed || listener(decode(message), String(channel)));
      }
    };
    const client = this.addSideClient(() => realTimers.microtask(deliver));
    try {
      this.runAlone(client, encodeArguments([options?.pattern ? 'PSUBSCRIBE' : 'SUBSCRIBE', name]));
      refuseWaiting(client);
      takeReply(client, this.reader, asText);
    } catch (error) {
      client.close();
      throw error;
    }
    return () => client.close();
  }

  private addSideClient(onEvent: () => void): Client {
    if (this.own?.isClosed) throw new Error(CLOSED);
    const close = () => {
      this.sideClients.delete(client);
      onEvent();
    };
    const client = trustedClient(this.core, { wake: onEvent, close });
    this.sideClients.add(client);
    return client;
  }
}

function splitSignal(command: WaitingCommand): [Argument[], AbortSignal | undefined] {
  const last = command.at(-1);
  if (typeof last !== 'object' || last === null || ArrayBuffer.isView(last) || Array.isArray(last))
    return [command as Argument[], undefined];
  const { signal, ...others } = last as CallOptions;
  const isSignal = signal === undefined || typeof signal?.addEventListener === 'function';
  if (!('signal' in last && isSignal) || Object.keys(others).length > 0)
    throw new TypeError('The only object that may follow a command is { signal }, with an AbortSignal');
  return [command.slice(0, -1) as Argument[], signal];
}

function refuseWaiting(client: Client): void {
  if (client.postponed === undefined) return;
  client.postponed = undefined;
  client.resume();
  throw new Error('The engine is paused; callAsync waits for it');
}

function refuseSubscribing(name: Slice): void {
  if (name.is('subscribe') || name.is('psubscribe') || name.is('ssubscribe') || name.is('monitor')) {
    throw new TypeError(`${name} has no single reply; use subscribe()`);
  }
}
