import { CorruptDataError } from '../invariant';
import { NO_BYTES, Slice } from '../slice';
import {
  backlenSize,
  bodySizeAt,
  END,
  INT_64,
  integerAt,
  legacyBacklenSize,
  sizeAt,
  sizeBefore,
  stored,
  storedSize,
  stringHeadSize,
  writeBacklen,
  writeBody,
} from './element';
import { headerCount, LISTPACK_EMPTY_SIZE, LISTPACK_HEADER_SIZE, listpackSize, UNKNOWN_COUNT } from './read';
import { listpackFrame } from './write';

function corrupt(problem: string): never {
  throw new CorruptDataError(`Invalid listpack: ${problem}`);
}

function frameProblem(bytes: Uint8Array, start: number, end: number): string | undefined {
  const size = end - start;
  if (size < LISTPACK_EMPTY_SIZE || listpackSize(bytes, start) !== size)
    return 'its header gives another size';
  return bytes[end - 1] === END ? undefined : 'no end marker';
}

function isCount(bytes: Uint8Array, start: number, count: number): boolean {
  return headerCount(bytes, start) === count || headerCount(bytes, start) === UNKNOWN_COUNT;
}

function hasBacklen(bytes: Uint8Array, at: number, body: number, size: number): boolean {
  return bytes[at + body] <= 0x7f && sizeBefore(bytes, at + size) === size;
}

/** Writes out the elements of untrusted bytes afresh, naming the first fault that it meets. */
function rebuild(bytes: Uint8Array, backlenSizeOf: (body: number) => number): Uint8Array {
  const problem = frameProblem(bytes, 0, bytes.length);
  if (problem !== undefined) corrupt(problem);
  // An element gains at most one byte, and only if it has over 16,000.
  const result = new Uint8Array(bytes.length + (bytes.length >> 13));
  const text = new Slice();
  let written = LISTPACK_HEADER_SIZE;
  let count = 0;
  for (let at = LISTPACK_HEADER_SIZE; at < bytes.length - 1; count++) {
    if (bytes[at] > INT_64) corrupt(`unknown encoding at byte ${at}`);
    const body = bodySizeAt(bytes, at);
    const size = body + (bytes[at + body] === 0 ? legacyBacklenSize(body) : backlenSize(body));
    if (at + size >= bytes.length) corrupt(`the element at byte ${at} runs past the end`);
    if (!hasBacklen(bytes, at, body, size)) corrupt(`the element at byte ${at} has a wrong backlen`);
    const headSize = stringHeadSize(bytes[at]);
    const value = headSize === 0 ? integerAt(bytes, at) : stored(text.point(bytes, at + headSize, at + body));
    const end = writeBody(result, written, value);
    written = writeBacklen(result, end, end - written, backlenSizeOf(end - written));
    at += size;
  }
  if (!isCount(bytes, 0, count)) corrupt(`it has ${count} elements, not ${headerCount(bytes, 0)}`);
  listpackFrame(result, 0, written + 1, count);
  return result.subarray(0, written + 1);
}

const NINE = 57;
const probe = new Slice();

/** The size of the element at `at` if it is exactly what we would write and ends by `limit`, otherwise 0. */
function canonicalSizeAt(bytes: Uint8Array, at: number, limit: number): number {
  if (bytes[at] > INT_64) return 0;
  const body = bodySizeAt(bytes, at);
  const size = body + backlenSize(body);
  if (at + size > limit || !hasBacklen(bytes, at, body, size)) return 0;
  const headSize = stringHeadSize(bytes[at]);
  if (headSize === 0) return storedSize(integerAt(bytes, at)) === size ? size : 0;
  probe.point(bytes, at + headSize, at + body);
  return stored(probe) === probe && storedSize(probe) === size ? size : 0;
}

/** As `canonicalSizeAt`, for an integer of one byte or a short text that is plainly no integer. Any other gives 0. */
function usualSizeAt(bytes: Uint8Array, at: number, limit: number): number {
  const head = bytes[at];
  const body = head < 0x80 ? 1 : head - 0x7f;
  if (head >= 0xc0 || at + body >= limit || bytes[at + body] !== body) return 0;
  const mayBeInteger = body > 1 && bytes[at + 1] <= NINE && bytes[at + body - 1] <= NINE;
  return mayBeInteger ? 0 : body + 1;
}

/** Whether untrusted bytes are a listpack just as Redis 8.8 writes it. Allocates nothing. */
export function isCanonicalListpack(bytes: Uint8Array, start: number, end: number): boolean {
  if (frameProblem(bytes, start, end) !== undefined) return false;
  let at = start + LISTPACK_HEADER_SIZE;
  let count = 0;
  for (let size = 1; size > 0 && at < end - 1; count++) {
    size = usualSizeAt(bytes, at, end - 1) || canonicalSizeAt(bytes, at, end - 1);
    at += size;
  }
  probe.bytes = NO_BYTES;
  return at === end - 1 && isCount(bytes, start, count);
}

/**
 * Checks untrusted bytes, and returns them as Redis 8.8 would have written them: the same array, unless
 * an element has Redis 7's backlen or a longer encoding than it needs.
 */
export function validateListpack(bytes: Uint8Array): Uint8Array {
  return isCanonicalListpack(bytes, 0, bytes.length) ? bytes : rebuild(bytes, backlenSize);
}

/** A valid listpack with the backlens that Redis 7 expects: the same array, unless one differs. */
export function toLegacyListpack(bytes: Uint8Array): Uint8Array {
  for (let at = LISTPACK_HEADER_SIZE; bytes[at] !== END; at += sizeAt(bytes, at)) {
    const body = bodySizeAt(bytes, at);
    if (legacyBacklenSize(body) !== backlenSize(body)) return rebuild(bytes, legacyBacklenSize);
  }
  return bytes;
}
