import type { Socket } from 'node:net';
import { NO_BYTES, Slice } from '@russet/bytes/internals';
import { stopwatch } from '@russet/keyspace/host';

const LF = 10;
const MAX_LINE = 64 * 1024;

/** Reads what a primary sends. Each read rejects once the connection has ended. */
export class LinkReader {
  /** When the read in progress began to wait for the primary. */
  waitingSince: number | undefined = undefined;
  private readonly chunks: AsyncIterator<Buffer>;
  private unread: Uint8Array = NO_BYTES;

  constructor(socket: Socket) {
    this.chunks = socket[Symbol.asyncIterator]();
  }

  /** The next bytes: at least one, and at most `limit`. */
  private async bytes(limit = Number.POSITIVE_INFINITY): Promise<Uint8Array> {
    await this.fill();
    return this.take(limit);
  }

  /** The next line that is not empty: a primary sends empty ones while it keeps a replica waiting. */
  async line(): Promise<string> {
    let line = '';
    while (!line.endsWith('\n')) {
      if (line.length > MAX_LINE) throw new Error('the primary sent an endless line');
      await this.fill();
      const piece = this.take(this.unread.indexOf(LF) + 1 || this.unread.length);
      line = (line + new Slice(piece).latin1()).trimStart();
    }
    return line.trimEnd();
  }

  /** The bytes of a snapshot: `$length` CRLF and that many, or `$EOF:mark` CRLF and all up to the mark. */
  async *snapshot(): AsyncGenerator<Uint8Array> {
    const header = await this.line();
    const [, mark, length] = /^\$(?:EOF:(.{40})|(\d{1,15}))$/.exec(header) ?? [];
    if (mark !== undefined) yield* this.upTo(Buffer.from(mark, 'latin1'));
    else if (length !== undefined) yield* this.exactly(Number(length));
    else throw unexpectedReply('a snapshot', header);
  }

  /** All that follows. */
  async *stream(): AsyncGenerator<Uint8Array> {
    for (;;) yield await this.bytes();
  }

  private async *exactly(length: number): AsyncGenerator<Uint8Array> {
    for (let left = length; left > 0; ) {
      const chunk = await this.bytes(left);
      left -= chunk.length;
      yield chunk;
    }
  }

  /** The primary sends nothing after the mark until it is answered, so only the last bytes can be it. */
  private async *upTo(mark: Buffer): AsyncGenerator<Uint8Array> {
    let tail: Uint8Array = NO_BYTES;
    while (!mark.equals(tail)) {
      const joined = plain(Buffer.concat([tail, await this.bytes()]));
      tail = joined.subarray(-mark.length);
      yield joined.subarray(0, joined.length - tail.length);
    }
  }

  private async fill(): Promise<void> {
    if (this.unread.length > 0) return;
    this.waitingSince = stopwatch();
    const { done, value } = await this.chunks.next();
    this.waitingSince = undefined;
    if (done) throw new Error('the primary closed the connection');
    this.unread = plain(value);
  }

  private take(count: number): Uint8Array {
    const taken = this.unread.subarray(0, count);
    this.unread = this.unread.subarray(taken.length);
    return taken;
  }
}

export function unexpectedReply(wanted: string, line: string): Error {
  return new Error(`in place of ${wanted}, the primary sent ${JSON.stringify(line.slice(0, 200))}`);
}

/** The engine's hot code sees one kind of array. */
function plain({ buffer, byteOffset, length }: Buffer): Uint8Array {
  return new Uint8Array(buffer, byteOffset, length);
}
