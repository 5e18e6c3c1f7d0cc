import type { Duplex } from 'node:stream';
import { type CommandArgument, encodeCommand, type Frame, FrameDecoder } from '@russet/resp';

/** The connection ended, or the user broke it off. */
export class LinkLost extends Error {}

/** Typed replies from a socket or from the embedded engine. It reads no faster than frames are asked for. */
export class Link {
  private readonly decoder = new FrameDecoder();
  private readonly chunks: AsyncIterator<Uint8Array>;

  constructor(readonly stream: Duplex) {
    this.chunks = stream[Symbol.asyncIterator]();
    // A failure between commands is met by the next read.
    stream.on('error', () => {});
  }

  get isOpen(): boolean {
    return !this.stream.destroyed;
  }

  send(command: readonly CommandArgument[]): void {
    this.stream.write(encodeCommand(command));
  }

  /** Sends a command, and throws if the answer is an error. */
  async call(...command: CommandArgument[]): Promise<Frame> {
    this.send(command);
    const reply = await this.next();
    if (reply.type === 'error') throw new Error(`${command[0]} failed: ${Buffer.from(reply.bytes)}`);
    return reply;
  }

  /** Sends all the commands before it reads their replies, which may be errors. */
  async pipeline(commands: readonly CommandArgument[][]): Promise<Frame[]> {
    this.stream.write(Buffer.concat(commands.map(encodeCommand)));
    const replies: Frame[] = [];
    while (replies.length < commands.length) replies.push(await this.next());
    return replies;
  }

  async next(): Promise<Frame> {
    try {
      for (;;) {
        const frame = this.decoder.read();
        if (frame) return frame;
        this.decoder.write(await this.nextBytes());
      }
    } catch (cause) {
      this.close();
      throw new LinkLost(`Error: ${(cause as Error).message}`, { cause });
    }
  }

  /** For an answer that is not RESP, once all earlier replies have been read. */
  async nextBytes(): Promise<Uint8Array> {
    const { done, value } = await this.chunks.next();
    if (done) throw new Error('Server closed the connection');
    return value;
  }

  close(reason?: Error): void {
    this.stream.destroy(reason);
  }
}
