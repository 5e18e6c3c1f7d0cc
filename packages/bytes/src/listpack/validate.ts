import { CorruptDataError } from '../invariant';
import { Slice } from '../slice';
import {
  backlenSize,
  bodySizeAt,
  END,
  INT_64,
  integerAt,
  type ListpackValue,
  legacyBacklenSize,
  sizeAt,
  sizeBefore,
  stored,
  storedSize,
  stringHeadSize,
  writeBacklen,
  writeHead,
} from './element';
import { headerCount, LISTPACK_EMPTY_SIZE, LISTPACK_HEADER_SIZE, listpackSize, UNKNOWN_COUNT } from './read';
import { listpackFrame } from './write';

function corrupt(problem: string): never {
  throw new CorruptDataError(`Invalid listpack: ${problem}`);
}

/** Visits each element of untrusted bytes with its value, in the form that we would store, and its size. */
function walk(bytes: Uint8Array, visit: (value: ListpackValue, size: number, at: number) => void): number {
  const end = bytes.length - 1;
  const text = new Slice();
  let count = 0;
  for (let at = LISTPACK_HEADER_SIZE; at < end; count++) {
    if (bytes[at] > INT_64) corrupt(`unknown encoding at byte ${at}`);
    const body = bodySizeAt(bytes, at);
    const size = body + (bytes[at + body] === 0 ? legacyBacklenSize(body) : backlenSize(body));
    if (at + size > end) corrupt(`the element at byte ${at} runs past the end`);
    if (bytes[at + body] > 0x7f || sizeBefore(bytes, at + size) !== size) {
      corrupt(`the element at byte ${at} has a wrong backlen`);
    }
    const headSize = stringHeadSize(bytes[at]);
    visit(
      headSize === 0 ? integerAt(bytes, at) : stored(text.point(bytes, at + headSize, at + body)),
      size,
      at,
    );
    at += size;
  }
  return count;
}

function rebuild(bytes: Uint8Array, backlenSizeOf: (body: number) => number): Uint8Array {
  // An element gains at most one byte, and only if it has over 16,000.
  const result = new Uint8Array(bytes.length + (bytes.length >> 13));
  let at = LISTPACK_HEADER_SIZE;
  const count = walk(bytes, (value) => {
    let end = writeHead(result, at, value);
    if (typeof value === 'object') end = value.copyTo(result, end);
    at = writeBacklen(result, end, end - at, backlenSizeOf(end - at));
  });
  listpackFrame(result, 0, at + 1, count);
  return result.subarray(0, at + 1);
}

/**
 * Checks untrusted bytes, and returns them as Redis 8.8 would have written them: the same array, unless
 * an element has Redis 7's backlen or a longer encoding than it needs.
 */
export function validateListpack(bytes: Uint8Array): Uint8Array {
  if (bytes.length < LISTPACK_EMPTY_SIZE || listpackSize(bytes, 0) !== bytes.length) {
    corrupt('its header gives another size');
  }
  if (bytes[bytes.length - 1] !== END) corrupt('no end marker');
  let canonical = true;
  const count = walk(bytes, (value, size, at) => {
    canonical &&=
      storedSize(value) === size && (typeof value === 'object' || stringHeadSize(bytes[at]) === 0);
  });
  const stated = headerCount(bytes, 0);
  if (stated !== count && stated !== UNKNOWN_COUNT) corrupt(`it has ${count} elements, not ${stated}`);
  return canonical ? bytes : rebuild(bytes, backlenSize);
}

/** A valid listpack with the backlens that Redis 7 expects: the same array, unless one differs. */
export function toLegacyListpack(bytes: Uint8Array): Uint8Array {
  for (let at = LISTPACK_HEADER_SIZE; bytes[at] !== END; at += sizeAt(bytes, at)) {
    const body = bodySizeAt(bytes, at);
    if (legacyBacklenSize(body) !== backlenSize(body)) return rebuild(bytes, legacyBacklenSize);
  }
  return bytes;
}
