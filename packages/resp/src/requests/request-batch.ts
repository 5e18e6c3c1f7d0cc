import type { Slice } from '@russet/bytes';

const CR = 13;
const DOLLAR = 36;
const STAR = 42;
const ZERO = 48;

const MAX_REQUESTS = 32;
export const MAX_BATCHED_ARGUMENTS = 64;
const MAX_ARGUMENTS_IN_ALL = 256;
/** Up to here a length with one more digit stays a small integer. */
const MAX_NUMBER = 10_000_000;

/**
 * The fast path of request decoding: finds the arguments of the next few requests in one pass. It stops at the first
 * that is incomplete, large or in any way odd, and leaves that one to the general decoder.
 */
export class RequestBatch {
  size = 0;
  private number = 0;
  /** The start and end of each argument, request after request. */
  private readonly bounds = new Int32Array(2 * MAX_ARGUMENTS_IN_ALL);
  /** Where each request's arguments begin among the bounds, and after the last request where they end. */
  private readonly firsts = new Int32Array(MAX_REQUESTS + 1);

  argumentCount(request: number): number {
    return (this.firsts[request + 1] - this.firsts[request]) >> 1;
  }

  /** Points `into` at an argument in `bytes`, the array that was scanned. */
  argument(bytes: Uint8Array, request: number, index: number, into: Slice): Slice {
    const at = this.firsts[request] + 2 * index;
    return into.point(bytes, this.bounds[at], this.bounds[at + 1]);
  }

  /** Points `args` at all the arguments of a request, and returns the offset after it. */
  fill(bytes: Uint8Array, request: number, args: Slice[]): number {
    const { bounds } = this;
    let at = this.firsts[request];
    for (let i = 0; i < args.length; i++, at += 2) args[i].point(bytes, bounds[at], bounds[at + 1]);
    return bounds[at - 1] + 2;
  }

  /** Adds the requests of another batch in the same array, and says whether there was room for them. */
  append(other: RequestBatch): boolean {
    const { bounds, firsts } = this;
    const used = firsts[this.size];
    const added = other.firsts[other.size];
    if (this.size + other.size > MAX_REQUESTS || used + added > bounds.length) return false;
    for (let i = 0; i < added; i++) bounds[used + i] = other.bounds[i];
    for (let i = 1; i <= other.size; i++) firsts[++this.size] = used + other.firsts[i];
    return true;
  }

  scan({ bytes, start, end }: Slice, maxArguments: number, maxBulkLength: number): void {
    const { bounds, firsts } = this;
    let size = 0;
    for (
      let at = start, used = 0;
      size < MAX_REQUESTS && used + 2 * MAX_BATCHED_ARGUMENTS <= bounds.length;
    ) {
      if (at + 4 > end || bytes[at] !== STAR) break;
      at = this.readNumber(bytes, at + 1, end);
      const count = this.number;
      if (at < 0 || count === 0 || count > MAX_BATCHED_ARGUMENTS || count > maxArguments) break;
      at = this.readArguments(bytes, at, end, used, count, maxBulkLength);
      if (at < 0) break;
      used += 2 * count;
      firsts[++size] = used;
    }
    this.size = size;
  }

  /** Records `count` bulk strings from `slot` on, and returns the offset after them, or -1. */
  private readArguments(
    bytes: Uint8Array,
    at: number,
    end: number,
    slot: number,
    count: number,
    maxLength: number,
  ): number {
    const { bounds } = this;
    for (; count > 0; count--) {
      if (at + 4 > end || bytes[at] !== DOLLAR) return -1;
      const body = this.readNumber(bytes, at + 1, end);
      at = body + this.number + 2;
      if (body < 0 || this.number > maxLength || at > end) return -1;
      bounds[slot++] = body;
      bounds[slot++] = at - 2;
    }
    return at;
  }

  /** Reads a line of digits into `number`, and returns the offset after it, or -1. Three bytes must be left. */
  private readNumber(bytes: Uint8Array, first: number, end: number): number {
    let value = bytes[first] - ZERO;
    if (value < 0 || value > 9) return -1;
    let at = first + 1;
    for (let byte = bytes[at]; byte !== CR; byte = bytes[++at]) {
      if (byte < ZERO || byte > ZERO + 9 || value === 0 || value > MAX_NUMBER || at + 2 >= end) return -1;
      value = value * 10 + byte - ZERO;
    }
    this.number = value;
    return at + 2;
  }
}
