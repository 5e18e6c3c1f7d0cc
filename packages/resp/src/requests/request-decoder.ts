import {
  allocating,
  MAX_STRING_LENGTH,
  NO_BYTES,
  parseInt64,
  Slice,
  wordAddressable,
} from '@russet/bytes/internals';
import { keepSpare, takeSpare } from '../spares';
import { MAX_BATCHED_ARGUMENTS, RequestBatch } from './request-batch';
import { splitArguments } from './split-arguments';

const CR = 13;
const LF = 10;
const DOLLAR = 36;
const STAR = 42;

const MAX_LINE = 64 * 1024;
/** A backlog buffer larger than this goes to the spares once it is empty. */
const KEPT_BACKLOG = 32 * 1024;
/** The slices of a longer request are not kept for the next. */
const KEPT_ARGUMENTS = 2048;
const INCOMPLETE = -1;
const NO_BOUNDS = new Uint32Array(0);

export interface RequestLimits {
  maxArguments: number;
  maxBulkLength: number;
  /** Goes before the cause when a limit is passed. */
  label: 'invalid' | 'unauthenticated';
}

export const DEFAULT_REQUEST_LIMITS: Readonly<RequestLimits> = {
  maxArguments: 2 ** 24,
  maxBulkLength: MAX_STRING_LENGTH,
  label: 'invalid',
};

/** The stream cannot be read any further. The message is Redis's. */
export class RequestError extends Error {
  override name = 'RequestError';

  constructor(cause: string) {
    super(`Protocol error: ${cause}`);
  }
}

/**
 * Cuts commands out of a byte stream that may be split anywhere. It reads the caller's buffer
 * in place: `feed`, call `next` as often as wanted, then `detach` before that buffer is reused.
 */
export class RequestDecoder {
  limits: Readonly<RequestLimits> = DEFAULT_REQUEST_LIMITS;
  /** The unread input, which begins with the request in progress. */
  readonly input = new Slice();

  /** Told of each batch of whole requests before the first of them is handed out. */
  onBatch: ((batch: RequestBatch, bytes: Uint8Array) => void) | undefined = undefined;

  /** Told of a whole request with many arguments before an object is made for each. It may throw. */
  onLongRequest: ((argumentCount: number) => void) | undefined = undefined;

  private readonly batch = new RequestBatch();
  private nextInBatch = 0;
  private backlog = NO_BYTES;
  // The request in progress, with offsets from its start, so that more input never means parsing it again.
  private argumentCount = 0;
  private parsedCount = 0;
  private parsedLength = 0;
  private bounds = NO_BOUNDS;
  /** What the last length line said. */
  private lineValue = 0;
  private readonly line = new Slice();
  private readonly pools: Slice[][] = [];
  /** Shared by the requests that are too long for a pool of their own. */
  private readonly longPool: Slice[] = [];

  feed(bytes: Uint8Array, start: number, end: number): void {
    this.nextInBatch = this.batch.size;
    if (this.input.length === 0) this.input.point(bytes, start, end);
    else this.appendToBacklog(bytes, start, end);
  }

  /** Copies what is still unread out of the caller's buffer. */
  detach(): void {
    const { input } = this;
    const { bytes, start, end } = input;
    this.nextInBatch = this.batch.size;
    if (start === end) {
      if (this.backlog.length > KEPT_BACKLOG) this.dropBacklog();
    } else if (bytes !== this.backlog) {
      input.point(this.backlog, 0, 0);
      this.appendToBacklog(bytes, start, end);
    }
  }

  /** The next whole command, valid until the next call of any method. Throws `RequestError`. */
  next(): Slice[] | undefined {
    const { input, batch } = this;
    if (this.nextInBatch === batch.size && !this.scanBatch()) return this.readAnyRequest();
    const args = this.argumentsFor(batch.argumentCount(this.nextInBatch));
    input.start = batch.fill(input.bytes, this.nextInBatch++, args);
    return args;
  }

  /** The whole requests that `next` will hand out first, if there are any. `onBatch` is not told of them. */
  peekBatch(): RequestBatch | undefined {
    const { input, batch, limits } = this;
    if (input.length === 0 || this.parsedLength > 0) return undefined;
    batch.scan(input, limits.maxArguments, limits.maxBulkLength);
    this.nextInBatch = 0;
    return batch.size > 0 ? batch : undefined;
  }

  private scanBatch(): boolean {
    const batch = this.peekBatch();
    if (batch !== undefined) this.onBatch?.(batch, this.input.bytes);
    return batch !== undefined;
  }

  private readAnyRequest(): Slice[] | undefined {
    const { input } = this;
    while (input.start < input.end) {
      const args = input.bytes[input.start] === STAR ? this.readArray() : this.readInline();
      if (args === undefined || args.length > 0) return args;
    }
    return undefined;
  }

  private readArray(): Slice[] | undefined {
    const { bytes, start, end } = this.input;
    const { limits } = this;
    let at = start + this.parsedLength;
    if (at === start) {
      at = this.readLengthLine(at, 'mbulk');
      if (at === INCOMPLETE) return undefined;
      if (!(this.lineValue <= limits.maxArguments)) throw this.badLength('multibulk');
      this.argumentCount = Math.max(0, this.lineValue);
    }
    let parsed = this.parsedCount;
    for (; parsed < this.argumentCount && at < end; parsed++) {
      const body = this.readLengthLine(at, 'bulk');
      if (body === INCOMPLETE) break;
      if (bytes[at] !== DOLLAR)
        throw new RequestError(`expected '$', got '${String.fromCharCode(bytes[at])}'`);
      const length = this.lineValue;
      if (!(length >= 0 && length <= limits.maxBulkLength)) throw this.badLength('bulk');
      if (body + length + 2 > end) break;
      const bounds = 2 * parsed < this.bounds.length ? this.bounds : this.growBounds();
      bounds[2 * parsed] = body - start;
      bounds[2 * parsed + 1] = body + length - start;
      at = body + length + 2;
    }
    if (parsed === this.argumentCount) return this.finishArray(at);
    this.parsedCount = parsed;
    this.parsedLength = at - start;
    return undefined;
  }

  private growBounds(): Uint32Array {
    const larger = allocating(() => new Uint32Array(Math.max(16, this.bounds.length * 2)));
    larger.set(this.bounds);
    this.bounds = larger;
    return larger;
  }

  private finishArray(end: number): Slice[] {
    const { bytes, start } = this.input;
    const { bounds, argumentCount } = this;
    if (argumentCount > MAX_BATCHED_ARGUMENTS) this.onLongRequest?.(argumentCount);
    const args = this.argumentsFor(argumentCount);
    for (let i = 0; i < args.length; i++)
      args[i].point(bytes, start + bounds[2 * i], start + bounds[2 * i + 1]);
    if (argumentCount > KEPT_ARGUMENTS) this.bounds = NO_BOUNDS;
    this.input.start = end;
    this.parsedCount = 0;
    this.parsedLength = 0;
    return args;
  }

  private argumentsFor(count: number): Slice[] {
    return (count < this.pools.length && this.pools[count]) || this.makeArguments(count);
  }

  private makeArguments(count: number): Slice[] {
    const isLong = count > MAX_BATCHED_ARGUMENTS && count <= KEPT_ARGUMENTS;
    const args = isLong ? this.longPool : [];
    while (args.length < count) args.push(new Slice());
    if (isLong) return args.slice(0, count);
    if (count <= MAX_BATCHED_ARGUMENTS) this.pools[count] = args;
    return args;
  }

  /** Reads the number after the marker at `at` into `lineValue`, and returns the offset after its line. */
  private readLengthLine(at: number, kind: string): number {
    const { bytes, end } = this.input;
    let lineEnd = at;
    while (lineEnd < end && bytes[lineEnd] !== CR && lineEnd - at <= MAX_LINE) lineEnd++;
    if (lineEnd - at > MAX_LINE) throw new RequestError(`too big ${kind} count string`);
    if (lineEnd + 1 >= end) return INCOMPLETE;
    const value = Number(parseInt64(this.line.point(bytes, Math.min(at + 1, lineEnd), lineEnd)) ?? Infinity);
    // Clamping keeps the field a small integer, and no limit is that high.
    this.lineValue = Math.max(-1, Math.min(value, 0x7fffffff)) | 0;
    return lineEnd + 2;
  }

  private badLength(kind: string): RequestError {
    const isNumber = this.lineValue >= 0 && this.lineValue < 0x7fffffff;
    return new RequestError(`${isNumber ? this.limits.label : 'invalid'} ${kind} length`);
  }

  private readInline(): Slice[] | undefined {
    const { input } = this;
    const length = input.view().indexOf(LF);
    if ((length < 0 ? input.length : length) > MAX_LINE) throw new RequestError('too big inline request');
    if (length < 0) return undefined;
    const end = input.start + length;
    const hasReturn = length > 0 && input.bytes[end - 1] === CR;
    const args = splitArguments(new Slice(input.bytes, input.start, hasReturn ? end - 1 : end));
    if (args === undefined) throw new RequestError('unbalanced quotes in request');
    if (looksLikeHttp(args)) throw new RequestError('this is not an HTTP server');
    input.start = end + 1;
    return args;
  }

  private appendToBacklog(bytes: Uint8Array, start: number, end: number): void {
    const { input } = this;
    if (input.end + end - start > this.backlog.length || input.bytes !== this.backlog) {
      const { length } = input;
      const needed = length + end - start;
      if (needed * 1.5 > this.backlog.length) this.backlog = roomFor(needed);
      this.backlog.set(input.view());
      input.point(this.backlog, 0, length);
    }
    this.backlog.set(bytes.subarray(start, end), input.end);
    input.end += end - start;
  }

  private dropBacklog(): void {
    keepSpare(this.backlog);
    this.backlog = NO_BYTES;
    this.input.point(NO_BYTES, 0, 0);
    this.line.point(NO_BYTES, 0, 0);
    this.pools.length = 0;
    this.longPool.length = 0;
  }
}

function roomFor(needed: number): Uint8Array {
  const spare = needed * 2 > KEPT_BACKLOG && takeSpare(needed * 1.5, Number.POSITIVE_INFINITY);
  return spare || allocating(() => wordAddressable(needed * 2));
}

/** A web page can make a browser send a request to this port, and the lines of its body would run as commands. */
function looksLikeHttp(words: Slice[]): boolean {
  const isRequestLine = words.length === 3 && /^(\/|https?:).* HTTP\/\d\.\d$/.test(`${words[1]} ${words[2]}`);
  return isRequestLine || (words.length > 0 && (words[0].is('post') || words[0].is('host:')));
}
