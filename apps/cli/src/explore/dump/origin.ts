/** Where a file's bytes are: with the browser, or at the address of `russet explore`, which serves ranges of them. */
export type Origin = Blob | { url: string; size: number };

export interface Range {
  start: number;
  end: number;
}

/** Work that can be watched and cancelled. */
export interface Job<Partial = never> {
  readonly signal: AbortSignal;
  /** `done` is from 0 to 1. `partial` gives the result so far, and is called only when that will be shown. */
  report(done: number, partial?: () => Partial): void;
}

/** A file up to this size is loaded whole, and may be put inside a page. */
export const WHOLE_FILE_BYTES = 32 * 2 ** 20;
const CHUNK_BYTES = 2 ** 20;

async function contentsOf(origin: Origin, { start, end }: Range): Promise<Blob | Response> {
  if (origin instanceof Blob) return origin.slice(start, end);
  if (start === end) return new Blob();
  const response = await fetch(origin.url, { headers: { range: `bytes=${start}-${end - 1}` } });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Browsers say little more than "failed". */
function explain(origin: Origin, cause: unknown): never {
  if (!(cause instanceof TypeError || cause instanceof DOMException)) throw cause;
  const reason = origin instanceof Blob ? 'it has been changed or moved' : '`russet explore` has stopped';
  throw new Error(`the file can no longer be read; perhaps ${reason}`, { cause });
}

export function blobOf(origin: Origin, range: Range): Promise<Blob> {
  return contentsOf(origin, range)
    .then((contents) => (contents instanceof Blob ? contents : contents.blob()))
    .catch((cause) => explain(origin, cause));
}

function bytesOf(origin: Origin, range: Range): Promise<Uint8Array> {
  return contentsOf(origin, range)
    .then(async (contents) => new Uint8Array(await contents.arrayBuffer()))
    .catch((cause) => explain(origin, cause));
}

/** Each chunk is being read while the one before it is used. A cancelled job throws before the next, never after the last. */
export async function* chunksOf<Partial>(
  job: Job<Partial>,
  origin: Origin,
  { start, end }: Range = { start: 0, end: origin.size },
  partial?: () => Partial,
): AsyncGenerator<Uint8Array> {
  const readFrom = (at: number) => {
    const reading = bytesOf(origin, { start: Math.min(at, end), end: Math.min(at + CHUNK_BYTES, end) });
    // Its failure is met at its turn, if that comes.
    reading.catch(() => {});
    return reading;
  };
  for (let at = start, next = readFrom(at); at < end; at += CHUNK_BYTES) {
    const chunk = await next;
    job.signal.throwIfAborted();
    next = readFrom(at + CHUNK_BYTES);
    job.report((at - start) / (end - start), partial);
    yield chunk;
  }
}
