// Large buffers that writers and decoders take turns with. Idle ones then hold little, and busy ones allocate nothing,
// which matters since V8 answers new buffers with full collections.

const MAX_BUFFER_BYTES = 4 * 1024 * 1024;
const MAX_TOTAL_BYTES = 8 * 1024 * 1024;

/** The last was in use most recently, so it is the likeliest to be in the processor's cache. */
const spares: Uint8Array[] = [];
let totalBytes = 0;

export function keepSpare(bytes: Uint8Array): void {
  if (bytes.length > MAX_BUFFER_BYTES || totalBytes + bytes.length > MAX_TOTAL_BYTES) return;
  spares.push(bytes);
  totalBytes += bytes.length;
}

/** One that does not fit is dropped, so that the spares come to suit the traffic. */
export function takeSpare(minLength: number, maxLength: number): Uint8Array | undefined {
  const bytes = spares.pop();
  if (bytes === undefined) return undefined;
  totalBytes -= bytes.length;
  return bytes.length >= minLength && bytes.length <= maxLength ? bytes : undefined;
}
