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
/** Small enough that the most that LZF can make of one is small too. */
const CHUNK_BYTES = 256 * 1024;
/** A browser may buffer all that it is asked for. */
const REQUEST_BYTES = 16 * 2 ** 20;
const END_BYTES = 256;
const TURN_MILLISECONDS = 50;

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

export function bytesOf(origin: Origin, range: Range): Promise<Uint8Array> {
  return contentsOf(origin, range)
    .then(async (contents) => new Uint8Array(await contents.arrayBuffer()))
    .catch((cause) => explain(origin, cause));
}

/** One that fills its caller's buffer, as new buffers would pile up by the hundred megabytes. Safari's ignores the buffer. */
function readerOf(stream: ReadableStream): ReadableStreamBYOBReader {
  try {
    return stream.getReader({ mode: 'byob' });
  } catch {
    return stream.getReader() as unknown as ReadableStreamBYOBReader;
  }
}

/** Chromium collects a reader that only its own pending read refers to, and then that read never ends. */
const readersInUse = new Set<ReadableStreamBYOBReader>();

async function* read(origin: Origin, { start, end }: Range): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let buffer = new ArrayBuffer(Math.min(CHUNK_BYTES, end - start));
  for (let at = start; at < end; ) {
    const last = Math.min(at + REQUEST_BYTES, end);
    const contents = await contentsOf(origin, { start: at, end: last }).catch((cause) =>
      explain(origin, cause),
    );
    const reader = readerOf(contents instanceof Blob ? contents.stream() : (contents.body as ReadableStream));
    readersInUse.add(reader);
    try {
      while (at < last) {
        const { value } = await reader.read(new Uint8Array(buffer));
        if (!value?.length) throw new TypeError('It ends early');
        buffer = value.buffer;
        at += value.length;
        yield value;
      }
    } catch (cause) {
      explain(origin, cause);
    } finally {
      readersInUse.delete(reader);
      reader.cancel().catch(() => {});
    }
  }
}

/** Lets other events be handled. A timer would be slowed in a hidden tab. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

/** A chunk is valid until the next is asked for. A cancelled job throws before a chunk, never after the last. */
export async function* chunksOf<Partial>(
  job: Job<Partial>,
  origin: Origin,
  range: Range = { start: 0, end: origin.size },
  partial?: () => Partial,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  let done = 0;
  let turnStart = performance.now();
  for await (const chunk of read(origin, range)) {
    if (performance.now() > turnStart + TURN_MILLISECONDS) {
      await nextTask();
      turnStart = performance.now();
    }
    job.signal.throwIfAborted();
    job.report(done / (range.end - range.start), partial);
    done += chunk.length;
    yield chunk;
  }
}

/**
 * Gives a check that the file is still this one, as Firefox reads whatever has its name by now. The ends tell two dumps
 * apart: they hold the time and the checksum.
 */
export async function samenessCheck(origin: Origin): Promise<() => Promise<void>> {
  const { size } = origin;
  const ends = async () =>
    `${await bytesOf(origin, { start: 0, end: Math.min(size, END_BYTES) })} ${await bytesOf(origin, { start: Math.max(0, size - END_BYTES), end: size })}`;
  const first = await ends();
  return async () => {
    if ((await ends()) !== first) explain(origin, new TypeError('Its ends differ'));
  };
}
