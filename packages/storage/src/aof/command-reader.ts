import { Slice } from '@russet/bytes';
import type { Catalog } from '@russet/keyspace/host';
import { RequestDecoder, RequestError, type RequestLimits } from '@russet/resp';

const LF = 10;
const CR = 13;
const HASH = 35;
const STAR = 42;
const SEARCHED_TAIL_BYTES = 1024 * 1024;

/** For commands that a server has accepted once, under limits that may have been higher than this one's. */
export const REPLAY_LIMITS: RequestLimits = {
  maxArguments: 2 ** 31 - 2,
  maxBulkLength: 2 ** 31 - 2,
  label: 'invalid',
};

/** The bytes are not commands. */
export class FormatError extends Error {}

/** Cuts the commands out of an AOF. It is stricter than a socket: only arrays, with every line end in place. */
export class CommandReader {
  /** Where the latest command starts, or the next if it is not whole yet. */
  offset: number;
  private readonly decoder = new RequestDecoder();
  private fedEnd: number;

  constructor(start: number, onBatch?: RequestDecoder['onBatch']) {
    this.decoder.onBatch = onBatch;
    this.offset = start;
    this.fedEnd = start;
    this.decoder.limits = REPLAY_LIMITS;
  }

  get hasUnread(): boolean {
    return this.decoder.input.length > 0;
  }

  /** Nothing may be unread. */
  moveTo(offset: number): void {
    this.offset = offset;
    this.fedEnd = offset;
  }

  /** The chunk's buffer may be reused once `next` has given nothing. */
  feed(chunk: Uint8Array): void {
    this.decoder.feed(chunk, 0, chunk.length);
    this.fedEnd += chunk.length;
  }

  /** Throws `FormatError`. */
  next(): Slice[] | undefined {
    const { input } = this.decoder;
    const isPastNotes = this.skipAnnotations();
    this.offset = this.fedEnd - input.length;
    const args = isPastNotes && input.length > 0 ? this.readArray() : undefined;
    if (args === undefined) this.decoder.detach();
    return args;
  }

  /**
   * A damaged length makes all that follows it look like one unfinished command. A torn write stops anywhere,
   * so if the unread bytes end exactly with a whole command, they are taken to be damage.
   */
  endsWithWholeCommand(catalog: Catalog): boolean {
    const tail = this.decoder.input.view().subarray(-SEARCHED_TAIL_BYTES);
    const start = [...new Slice(tail).latin1().matchAll(/\r\n(?=\*\d+\r\n\$)/g)].at(-1)?.index;
    if (start === undefined) return false;
    const reader = new CommandReader(0);
    reader.feed(tail.subarray(start + 2));
    try {
      const args = reader.next();
      return args !== undefined && !reader.hasUnread && catalog.resolve(args) !== undefined;
    } catch {
      return false;
    }
  }

  /** Lines such as `#TS:1798740868`. Says whether the last of them is whole. */
  private skipAnnotations(): boolean {
    const { input } = this.decoder;
    while (input.length > 0 && input.bytes[input.start] === HASH) {
      const length = input.view().indexOf(LF) + 1;
      if (length === 0) return false;
      // What a power cut has made of it is no annotation, and is refused as a command.
      if (input.view().subarray(0, length).includes(0)) break;
      input.start += length;
    }
    return true;
  }

  private readArray(): Slice[] | undefined {
    const { input } = this.decoder;
    if (input.bytes[input.start] !== STAR) throw new FormatError('a command does not start with "*"');
    try {
      const args = this.decoder.next();
      if (args?.some(lacksLineEnd)) throw new FormatError('an argument is not of its stated length');
      return args;
    } catch (error) {
      throw error instanceof RequestError ? new FormatError(error.message) : error;
    }
  }
}

function lacksLineEnd({ bytes, end }: Slice): boolean {
  return bytes[end] !== CR || bytes[end + 1] !== LF;
}
