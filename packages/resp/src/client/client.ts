import type { Socket } from 'node:net';
import { type Int64, narrow } from '@russet/bytes/internals';
import Parser from 'redis-parser';
import { type CommandArgument, encodeCommand } from '../frames';
import { type ConnectOptions, openingCommands, openSocket, parseUrl } from './address';
import { onSilence } from './silence';

/** An error reply. The connection is still usable. */
export class ServerError extends Error {
  override readonly name = 'ServerError';
}

/** A RESP2 value. An error inside an array, as from EXEC, is a value too. */
export type Reply = Buffer | Int64 | null | ServerError | Reply[];

interface Call {
  resolve(reply: Reply): void;
  reject(error: Error): void;
  next?: Call;
}

/** One RESP2 connection. Calls made in the same tick leave in one write, and settle in order. */
export class Client {
  private oldest: Call | undefined;
  private newest: Call | undefined;
  private failure: Error | undefined;

  constructor(private readonly socket: Socket) {
    const parser = new Parser({
      returnBuffers: true,
      stringNumbers: true,
      returnReply: (parsed) => this.takeOldest()?.resolve(toReply(parsed)),
      returnError: (error) => this.takeOldest()?.reject(new ServerError(error.message)),
      returnFatalError: (error) => this.fail(error),
    });
    socket.on('data', (chunk) => {
      try {
        parser.execute(chunk);
      } catch (cause) {
        this.fail(new Error('Protocol error: malformed reply', { cause }));
      }
    });
    const silence = `No reply within ${socket.timeout} ms`;
    onSilence(
      socket,
      () => this.oldest !== undefined,
      () => this.fail(new Error(silence)),
    );
    socket.on('error', (error) => this.fail(error));
    socket.on('close', () => this.fail(new Error('Server closed the connection')));
  }

  /** Rejects with `ServerError` on an error reply, and with another error if the connection is lost. */
  call(...command: CommandArgument[]): Promise<Reply> {
    return this.send(command);
  }

  /** As `call`, for a command with too many arguments to spread. */
  send(command: readonly CommandArgument[]): Promise<Reply> {
    const { socket } = this;
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      if (!socket.writableCorked) {
        socket.cork();
        // A promise, which no test runner can fake.
        Promise.resolve().then(() => socket.uncork());
      }
      socket.write(encodeCommand(command));
      const call = { resolve, reject };
      if (this.oldest && this.newest) this.newest.next = call;
      else this.oldest = call;
      this.newest = call;
    });
  }

  /** Calls that are still waiting are rejected. */
  close(): void {
    this.fail(new Error('The client is closed'));
  }

  private takeOldest(): Call | undefined {
    const call = this.oldest;
    this.oldest = call?.next;
    return call;
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.socket.destroy();
    while (this.oldest) this.takeOldest()?.reject(this.failure);
  }
}

/** The parser gives integers as text, and buffers that share its pool. */
function toReply(parsed: unknown): Reply {
  if (typeof parsed === 'string') return narrow(BigInt(parsed));
  if (Buffer.isBuffer(parsed)) return Buffer.from(parsed);
  if (Array.isArray(parsed)) return parsed.map(toReply);
  return parsed instanceof Error ? new ServerError(parsed.message) : null;
}

/** Connects, logs in and selects the database. */
export async function connect(target: string | ConnectOptions = {}): Promise<Client> {
  const options = typeof target === 'string' ? parseUrl(target) : target;
  const client = new Client(await openSocket(options));
  try {
    for (const command of openingCommands(options)) await client.send(command);
  } catch (error) {
    client.close();
    throw error;
  }
  return client;
}
