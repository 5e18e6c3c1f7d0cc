import { NO_BYTES, parseInt64, Slice } from '@russet/bytes/internals';
import { type AggregateType, type Frame, FrameError } from './frame';
import { blobFrame, lineFrame, malformed } from './scalars';

export interface FrameLimits {
  /** Bytes in one string. */
  blobLength: number;
  /** Bytes in one header line, status or error. */
  lineLength: number;
  /** Items in one aggregate. */
  items: number;
  /** Aggregates open at once. */
  depth: number;
}

const DEFAULT_LIMITS: FrameLimits = {
  blobLength: 2 ** 30,
  lineLength: 2 ** 24,
  items: 2 ** 32 - 1,
  depth: 1024,
};

const CR = 13;
const LF = 10;
const LINE_MARKERS = '+-:,(#_';
const BLOB_MARKERS = '$!=';
const AGGREGATES: Record<string, OpenAggregate['type']> = {
  '*': 'array',
  '~': 'set',
  '%': 'map',
  '>': 'push',
  '|': 'attributes',
};

interface OpenAggregate {
  type: AggregateType | 'attributes';
  items: Frame[];
  length: number;
  attributes: Frame[] | undefined;
}

/**
 * Turns a server's bytes into frames. Input may be split anywhere; finished items are never read
 * again, and a stated length allocates nothing until its bytes arrive.
 *
 *   marker text CRLF                   + - : , ( # _
 *   marker length CRLF bytes CRLF      $ ! =
 *   marker count CRLF item...          * ~ > and, counting pairs, % |
 */
export class FrameDecoder {
  private readonly limits: FrameLimits;
  private readonly open: OpenAggregate[] = [];
  private readonly line = new Slice();
  private buffer = NO_BYTES;
  private start = 0;
  private end = 0;
  private written = 0;
  /** How much of the current line is known to hold no line feed. */
  private searched = 0;
  /** Attributes that wait for the value which they describe. */
  private attributes: Frame[] | undefined = undefined;

  constructor(limits: Partial<FrameLimits> = {}) {
    this.limits = { ...DEFAULT_LIMITS, ...limits };
  }

  /** Bytes consumed so far. Straight after `read` returns a frame, this is where that frame ends. */
  get offset(): number {
    return this.written - (this.end - this.start);
  }

  /** Copies `chunk`, so the caller may reuse it. */
  write(chunk: Uint8Array): void {
    if (this.end + chunk.length > this.buffer.length) {
      const unread = this.buffer.subarray(this.start, this.end);
      this.buffer = new Uint8Array(2 * unread.length + chunk.length);
      this.buffer.set(unread);
      this.start = 0;
      this.end = unread.length;
    }
    this.buffer.set(chunk, this.end);
    this.end += chunk.length;
    this.written += chunk.length;
  }

  /** The next whole frame, or undefined until more is written. Throws `FrameError`. */
  read(): Frame | undefined {
    while (this.start < this.end) {
      const marker = String.fromCharCode(this.buffer[this.start]);
      const isLine = LINE_MARKERS.includes(marker);
      const isBlob = BLOB_MARKERS.includes(marker);
      if (!isLine && !isBlob && !(marker in AGGREGATES)) {
        throw new FrameError(`Protocol error: got ${JSON.stringify(marker)} as reply type byte`);
      }
      if (!this.findLine()) return undefined;
      let next = this.line.end + 2;
      let frame: Frame | undefined;
      if (isLine) {
        frame = lineFrame(marker, this.line);
      } else if ((marker === '$' || marker === '*') && this.line.is('-1')) {
        frame = { type: 'null' };
      } else if (isBlob) {
        const end = next + this.statedLength(this.limits.blobLength, 'string');
        if (end + 2 > this.end) return undefined;
        if (this.buffer[end] !== CR || this.buffer[end + 1] !== LF) malformed('end of string');
        frame = blobFrame(marker, this.buffer.slice(next, end));
        next = end + 2;
      } else {
        this.openAggregate(AGGREGATES[marker]);
      }
      this.start = next;
      this.searched = 0;
      const whole = this.settle(frame);
      if (whole) return whole;
    }
    return undefined;
  }

  /** Points `line` at the text after the marker, if all of it has arrived. */
  private findLine(): boolean {
    const { buffer, start, end } = this;
    let at = start + this.searched;
    while (at < end && buffer[at] !== LF) at++;
    this.searched = at - start;
    if (this.searched > this.limits.lineLength) tooLarge('line', this.limits.lineLength);
    if (at === end) return false;
    if (buffer[at - 1] !== CR) malformed('end of line');
    this.line.point(buffer, start + 1, at - 1);
    return true;
  }

  private statedLength(limit: number, what: string): number {
    const length = parseInt64(this.line);
    if (length === undefined || length < 0) malformed(`${what} length`);
    return length > limit ? tooLarge(what, limit) : Number(length);
  }

  private openAggregate(type: OpenAggregate['type']): void {
    if (this.open.length >= this.limits.depth) tooLarge('nesting', this.limits.depth);
    const count = this.statedLength(this.limits.items, type);
    const length = type === 'map' || type === 'attributes' ? count * 2 : count;
    this.open.push({ type, items: [], length, attributes: this.attributes });
    this.attributes = undefined;
  }

  /** Adds a frame to its parent and closes what is then full. Returns the outermost frame once it is whole. */
  private settle(frame: Frame | undefined): Frame | undefined {
    for (;;) {
      const parent = this.open.at(-1);
      if (frame) {
        if (this.attributes) frame.attributes = this.attributes;
        this.attributes = undefined;
        if (!parent) return frame;
        parent.items.push(frame);
      }
      if (!parent || parent.items.length < parent.length) return undefined;
      this.open.pop();
      const { type, items, attributes } = parent;
      this.attributes = type === 'attributes' ? items : attributes;
      frame = type === 'attributes' ? undefined : { type, items };
    }
  }
}

function tooLarge(what: string, limit: number): never {
  throw new FrameError(`Protocol error: ${what} exceeds the limit of ${limit}`);
}
