import type { Socket } from 'node:net';
import { encodeCommand, type Frame, FrameDecoder } from '@russet/resp';
import { openSocket } from '@russet/resp/client';

/** Strings hold one byte per character, in commands as in replies. */
export type RawCommand = readonly (string | number | Uint8Array)[];

export interface RawReply {
  /** The exact bytes, such as `'+OK\r\n'`. */
  raw: string;
  frame: Frame;
}

/** A connection that shows each reply exactly as it was sent. */
export class RawConnection {
  private readonly decoder = new FrameDecoder();
  private readonly replies: RawReply[] = [];
  private unread = '';
  private unreadOffset = 0;
  private trouble: string | undefined;
  private wake = () => {};

  private constructor(private readonly socket: Socket) {
    socket.on('data', (chunk) => this.receive(chunk));
    socket.on('timeout', () => this.stop('no reply in time'));
    socket.on('error', (error) => this.stop(error.message));
    socket.on('close', () => this.stop('connection closed'));
  }

  static async open(port: number): Promise<RawConnection> {
    return new RawConnection(await openSocket({ port }));
  }

  /** Sends a command and returns the bytes of the next reply. */
  async call(...command: RawCommand): Promise<string> {
    this.send([command]);
    return (await this.next()).raw;
  }

  /** Sends commands in one write, without waiting. */
  send(commands: readonly RawCommand[]): void {
    const toBytes = (part: RawCommand[number]) =>
      typeof part === 'string' ? Buffer.from(part, 'latin1') : part;
    this.socket.write(Buffer.concat(commands.map((command) => encodeCommand(command.map(toBytes)))));
  }

  /** The next reply or push. Rejects if the connection ends or stays silent for `timeout` ms. */
  async next(timeout = 20_000): Promise<RawReply> {
    while (this.replies.length === 0) {
      if (this.trouble) throw new Error(this.trouble);
      this.socket.setTimeout(timeout);
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      this.socket.setTimeout(0);
    }
    return this.replies.shift() as RawReply;
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(chunk: Buffer): void {
    this.unread += chunk.toString('latin1');
    this.decoder.write(chunk);
    try {
      for (let frame = this.decoder.read(); frame; frame = this.decoder.read()) {
        const length = this.decoder.offset - this.unreadOffset;
        this.replies.push({ raw: this.unread.slice(0, length), frame });
        this.unread = this.unread.slice(length);
        this.unreadOffset += length;
      }
    } catch (error) {
      this.stop(`${error} in ${JSON.stringify(this.unread.slice(0, 200))}`);
    }
    this.wake();
  }

  private stop(trouble: string): void {
    this.trouble ??= trouble;
    this.wake();
  }
}
