import type { Slice } from '@russet/bytes';

const CR = 13;
const DOLLAR = 36;
const STAR = 42;
const ZERO = 48;

const MAX_REQUESTS = 32;
export const MAX_BATCHED_ARGUMENTS = 64;
const MAX_ARGUMENTS_IN_ALL = 256;
/** Up to here a length stays a small integer. */
const MAX_DIGITS = 8;

/**
 * The fast path of request decoding: finds the arguments of the next few requests in one pass. It stops at the first
 * that is incomplete, large or in any way odd, and leaves that one to the general decoder.
 */
export class RequestBatch {
  size = 0;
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

  /** Whether a request has the same name, to the letter, and as many arguments as the one before it. */
  repeats(bytes: Uint8Array, request: number): boolean {
    if (request >= this.size || this.argumentCount(request) !== this.argumentCount(request - 1)) return false;
    const { bounds, firsts } = this;
    const start = bounds[firsts[request]];
    const length = bounds[firsts[request] + 1] - start;
    const earlier = bounds[firsts[request - 1]];
    if (bounds[firsts[request - 1] + 1] - earlier !== length) return false;
    for (let i = 0; i < length; i++) if (bytes[start + i] !== bytes[earlier + i]) return false;
    return true;
  }

  scan({ bytes, start, end }: Slice, maxArguments: number, maxBulkLength: number): void {
    const { bounds, firsts } = this;
    let at = start;
    let used = 0;
    let size = 0;
    // One loop reads both kinds of line: the count of a request while none of its arguments remain, otherwise a length.
    for (let remaining = 0; at + 3 < end && bytes[at] === (remaining === 0 ? STAR : DOLLAR); ) {
      const first = at + 1;
      let value = bytes[first] - ZERO;
      if (value < 0 || value > 9) break;
      for (at = first + 1; value > 0 && at + 2 < end && at < first + MAX_DIGITS; at++) {
        const digit = bytes[at] - ZERO;
        if (digit < 0 || digit > 9) break;
        value = value * 10 + digit;
      }
      if (bytes[at] !== CR) break;
      at += 2;
      if (remaining === 0) {
        if (value === 0 || value > MAX_BATCHED_ARGUMENTS || value > maxArguments) break;
        if (used + 2 * value > bounds.length) break;
        remaining = value;
        continue;
      }
      if (value > maxBulkLength || at + value + 2 > end) break;
      bounds[used++] = at;
      bounds[used++] = at + value;
      at += value + 2;
      if (--remaining > 0) continue;
      firsts[++size] = used;
      if (size === MAX_REQUESTS) break;
    }
    this.size = size;
  }
}
